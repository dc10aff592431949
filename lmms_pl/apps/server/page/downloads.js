// Saving what is on the page as a file. The server writes it, and tags nothing again.

import { send } from "./api.js";
import { byId, element } from "./dom.js";
import { openText } from "./reader.js";

const ENDINGS = { csv: "senses.csv", jsonl: "senses.jsonl", vocabulary: "vocabulary.csv" };
const menu = byId("download");

function sentencesOf({ offset, sentences, words }) {
  const moved = ({ start, end, key, lemma, confidence, supersense_confidence, none_fits }) => {
    return {
      start: start + offset,
      end: end + offset,
      key,
      lemma,
      confidence,
      supersense_confidence,
      none_fits,
    };
  };
  return sentences.map(([start, end]) => {
    const own = words.filter((word) => start <= word.start && word.start < end);
    return { start: start + offset, end: end + offset, words: own.map(moved) };
  });
}

async function download(format) {
  const { name, documents, tagging } = openText();
  if (!tagging.finished) throw new Error("The text is not all tagged yet. Download it when it is.");
  const blocks = Map.groupBy(tagging.blocks, (block) => block.document);
  const tagged = documents.map((own) => ({
    ...own,
    sentences: (blocks.get(own) ?? []).flatMap(sentencesOf),
  }));
  const response = await send("POST", "export", {
    json: { format, source: name ?? "-", documents: tagged },
  });
  const href = URL.createObjectURL(await response.blob());
  element("a", {
    href,
    download: `${name?.replace(/\.[^.]*$/, "") ?? "text"}-${ENDINGS[format]}`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

document.addEventListener("click", ({ target }) => {
  if (!target.closest("#download summary")) menu.open = false;
  if (target.matches("#download button")) download(target.dataset.format);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") menu.open = false;
});
