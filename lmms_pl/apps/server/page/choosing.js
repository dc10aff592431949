// Which word of the text is chosen, by pointer or by keyboard.

import { keysOf } from "./blocks.js";
import { byId } from "./dom.js";
import { shownBy } from "./marks.js";
import { closePanel, onPanelClosed } from "./panel.js";
import { showWord } from "./word.js";

const text = byId("text");
let chosen = null;

function choose(mark) {
  if (!mark) return;
  showWord(shownBy.get(mark));
  keep(mark);
  mark.focus({ preventScroll: true });
  mark.scrollIntoView({ block: "nearest" });
}

function keep(mark) {
  chosen?.classList.remove("chosen");
  chosen = mark;
  mark.classList.add("chosen");
  onPanelClosed(() => {
    mark.classList.remove("chosen");
    chosen = null;
    mark.focus({ preventScroll: true });
  });
}

// After blocks are drawn again, the choice passes to the mark that stands where the old one did.
function chooseAgain() {
  if (!chosen || chosen.isConnected) return;
  const { block, word } = shownBy.get(chosen);
  const isThere = (own) => own.start < word.end && word.start < own.end;
  const mark = [...block.paragraph.children].find((own) => isThere(shownBy.get(own).word));
  if (!mark) return closePanel();
  const state = (own) => JSON.stringify([own.end, own.correction, keysOf(own)]);
  if (state(shownBy.get(mark).word) !== state(word)) showWord(shownBy.get(mark));
  keep(mark);
  if (document.activeElement === document.body) mark.focus({ preventScroll: true });
}

// The next mark in a direction that passes a test, from the chosen one or else the first in view.
function following(step, passes = () => true) {
  const marks = [...text.querySelectorAll("mark")];
  const inView = (own) =>
    own.getBoundingClientRect().bottom > byId("source").getBoundingClientRect().bottom;
  const from = chosen ?? document.activeElement.closest("#text mark");
  const first = () =>
    [...text.children].find((own) => inView(own) && own.firstElementChild)?.firstElementChild;
  const place = from ? marks.indexOf(from) : marks.indexOf(first()) - step;
  return step > 0 ? marks.slice(place + 1).find(passes) : marks.slice(0, place).findLast(passes);
}

const KEYS = {
  arrowright: () => choose(following(1)),
  arrowleft: () => choose(following(-1)),
  d: () => choose(following(1, (mark) => mark.matches(".doubt"))),
  enter: () => {
    if (!chosen) choose(document.activeElement.closest("mark") ?? following(1));
    byId("panel").focus();
  },
};

text.addEventListener("redrawn", chooseAgain);
text.addEventListener("click", (event) => choose(event.target.closest("mark")));
document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const taken = key === "enter" ? !text.contains(event.target) : event.target.closest("form");
  if (byId("reader").hidden || taken || event.altKey || event.ctrlKey || event.metaKey) return;
  if (Object.hasOwn(KEYS, key)) {
    event.preventDefault();
    KEYS[key]();
  }
});
