// Draws blocks of text, with a mark on each word that can be chosen.

import { placeOf } from "./blocks.js";
import { coloured, kindOf } from "./colours.js";
import { byId, element } from "./dom.js";

const SURE = 0.5;

// Each mark's block and word, and each paragraph's block. A word with no sense has no `key`.
export const shownBy = new WeakMap();

export function drawText(blocks) {
  const paragraphs = document.createDocumentFragment();
  let earlier = "";
  for (const block of blocks) {
    block.paragraph = element("p", { className: "waiting", dir: "auto" }, block.text);
    block.paragraph.addEventListener("contentvisibilityautostatechange", (event) => {
      block.inView = !event.skipped;
    });
    const place = placeOf(block);
    if (place && place !== earlier) block.paragraph.dataset.place = place;
    earlier = place;
    paragraphs.append(block.paragraph);
  }
  byId("text").replaceChildren(paragraphs);
}

export function drawMarks(block) {
  const characters = [...block.text];
  const between = (start, end) => characters.slice(start, end).join("");
  const unknown = block.unknown.map(([start, end]) => ({ start, end, text: between(start, end) }));
  const parts = [];
  let done = 0;
  for (const word of [...block.words, ...unknown].sort((one, other) => one.start - other.start)) {
    const mark = markOf(word, between(word.start, word.end));
    shownBy.set(mark, { block, word });
    parts.push(between(done, word.start), mark);
    done = word.end;
  }
  block.paragraph.className = "";
  block.paragraph.replaceChildren(...parts, between(done));
}

function markOf(word, text) {
  const mark = element("mark", { role: "button", tabIndex: -1, title: word.gloss ?? "" }, text);
  if (!word.key) return Object.assign(mark, { className: "unknown" });
  if (word.correction) mark.className = "corrected";
  else if (word.confidence < SURE) mark.className = "doubt";
  mark.dataset.kind = kindOf(word);
  return coloured(mark, kindOf(word));
}
