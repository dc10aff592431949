// The kinds of meaning in the text, with their counts. Choosing one fades the others.

import { coloured, kindOf, nameOf } from "./colours.js";
import { button, byId, element } from "./dom.js";

let picked = null;

export function drawLegend(blocks) {
  const counts = new Map();
  for (const block of blocks) {
    for (const kind of block.words.map(kindOf)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  if (!counts.has(picked)) picked = null;
  const focused = document.activeElement.closest("#legend button")?.value;
  const chips = [...counts].sort((one, other) => other[1] - one[1]).map(chipOf);
  byId("legend").replaceChildren(...chips);
  if (!chips.length && blocks.every((block) => block.tagged)) {
    byId("legend").append("No word of this text has a sense in the dictionary.");
  }
  chips.find((chip) => chip.value === focused)?.focus();
}

export function fadeOthers(container) {
  for (const mark of container.querySelectorAll("mark[data-kind]")) {
    mark.classList.toggle("dimmed", picked !== null && mark.dataset.kind !== picked);
  }
}

function chipOf([kind, count]) {
  const pick = () => {
    picked = picked === kind ? null : kind;
    for (const chip of byId("legend").children) chip.ariaPressed = chip.value === picked;
    fadeOthers(byId("text"));
  };
  const label = [nameOf(kind), element("span", {}, count.toLocaleString())];
  return coloured(button(label, pick, { value: kind, ariaPressed: kind === picked }), kind);
}
