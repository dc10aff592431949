"use strict";
const main = document.querySelector("main");
const panel = document.querySelector("aside");
const words = [...main.querySelectorAll("mark")];
const senses = [...document.getElementById("senses").content.children];
let chosen = null;

function describe(choice) {
  const [number, percent] = choice.split(":");
  const sense = senses[number].cloneNode(true);
  const odds = document.createElement("span");
  odds.className = "odds";
  odds.textContent = `${percent}%`;
  sense.prepend(odds);
  return sense;
}

function choose(word) {
  if (!word) return;
  chosen?.classList.remove("chosen");
  chosen = word;
  word.classList.add("chosen");
  document.getElementById("choices").replaceChildren(...word.dataset.senses.split(" ").map(describe));
  panel.hidden = false;
  word.scrollIntoView({ block: "nearest" });
}

function close() {
  chosen?.classList.remove("chosen");
  chosen = null;
  panel.hidden = true;
  main.focus({ preventScroll: true });
}

// The place of the chosen word or, if the reader has scrolled away, just before the first in view.
function place() {
  const box = chosen?.getBoundingClientRect();
  if (box && box.bottom > 0 && box.top < innerHeight) return words.indexOf(chosen);
  const inView = (block) => block.getBoundingClientRect().bottom > 0 && block.querySelector("mark");
  const block = [...main.children].find(inView);
  return block ? words.indexOf(block.querySelector("mark")) - 1 : words.length;
}

const actions = {
  next: () => choose(words[place() + 1]),
  previous: () => choose(words[Math.max(0, place() - 1)]),
  doubt: () => choose(words.slice(place() + 1).find((word) => word.classList.contains("unsure"))),
  close,
};
const keys = { ArrowRight: "next", ArrowLeft: "previous", d: "doubt", D: "doubt", Escape: "close" };

main.addEventListener("click", (event) => choose(event.target.closest("mark")));
for (const [name, action] of Object.entries(actions)) {
  document.getElementById(name).addEventListener("click", action);
}
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
  if (event.key === "Enter" && event.target === main) actions.next();
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    actions[keys[event.key]]();
  }
});

const contents = document.querySelector("select");
const headings = [...main.querySelectorAll("h2, h3")];
headings.forEach((heading, number) => contents.add(new Option(heading.textContent, number)));
contents.hidden = headings.length < 3;
contents.addEventListener("change", () => headings[contents.value]?.scrollIntoView());
