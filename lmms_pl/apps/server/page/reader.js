// The text that is open, and its tagging.

import { get } from "./api.js";
import { blocksOf } from "./blocks.js";
import { byId } from "./dom.js";
import { drawLegend, fadeOthers } from "./legend.js";
import { drawMarks, drawText } from "./marks.js";
import { Tagging } from "./tagging.js";

let open = null;

// The text's `name`, `documents` and `notes`, with its `tagging`.
export const openText = () => open;

export const tagAgain = async (first, touched) => open?.tagging.again(first, touched);

export async function read(text) {
  const { max_characters: most } = await get("health");
  const blocks = text.documents.flatMap((document) => [...blocksOf(document, most)]);
  closeText();
  byId("source").textContent = text.name ?? "Your text";
  byId("edit").hidden = Boolean(text.name);
  byId("left-out").hidden = !text.notes.length;
  byId("left-out").textContent =
    `Left out: ${text.notes.slice(0, 5).join(" ")}${text.notes.length > 5 ? " …" : ""}`;
  drawText(blocks);
  drawLegend(blocks);
  open = { ...text, tagging: new Tagging(blocks, most, (tagged) => redraw(blocks, tagged)) };
  open.tagging.run();
}

export function closeText() {
  open?.tagging.stop();
  open = null;
}

function redraw(blocks, tagged) {
  if (blocks !== open?.tagging.blocks) return;
  drawLegend(blocks);
  for (const block of tagged) {
    drawMarks(block);
    fadeOthers(block.paragraph);
  }
  byId("text").dispatchEvent(new Event("redrawn"));
}
