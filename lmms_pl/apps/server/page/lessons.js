// Teaching the server, and tagging again the parts of the text that a lesson may change.

import { post, remove } from "./api.js";
import { keysOf, sentenceOf } from "./blocks.js";
import { spaced } from "./dom.js";
import { tell } from "./notices.js";
import { tagAgain } from "./reader.js";

const SHORTEST_STEM = 3;

export async function correct(use, sense) {
  const { id } = await post("corrections", {
    ...sentenceOf(use.block, use.word),
    sense: sense.key,
  });
  await refresh(use, sense.lemma);
  tell("The correction is saved.", { undo: () => undo(use, id) });
}

// The text is tagged again even if this fails, as when another tab has undone it already.
export async function undo(use, id) {
  await remove(`corrections/${id}`).finally(() => refresh(use, use.word.lemma));
  tell("The correction is undone.");
}

// The chosen word is corrected to the new term, or else the phrase around it that is that term.
export async function addTerm({ block, word }, term) {
  const { sense, lemmas } = await post("terms", term);
  const added = { key: sense, lemma: lemmas[0] };
  await refresh({ block, word }, added.lemma);
  const overlaps = (own) => own.start < word.end && word.start < own.end;
  const found = block.words.find((own) => overlaps(own) && keysOf(own).includes(sense));
  const use = { block, word: found ?? word };
  let message = "The term is saved.";
  try {
    await post("corrections", { ...sentenceOf(block, use.word), sense });
    await refresh(use, added.lemma);
  } catch (error) {
    message += error.status === 422 ? " This word is not a form of it." : ` ${error.message}`;
  }
  tell(message, { undo: () => removeTerm(use, added) });
}

export async function removeTerm(use, sense) {
  await remove("terms", { sense: sense.key }).finally(() => refresh(use, sense.lemma));
  tell("The term is removed, with its corrections.");
}

// A block may change if it has the lemma's stem, or a word that may have one of this word's senses.
function refresh({ block, word }, lemma = word.text) {
  const [first] = spaced(lemma).toLowerCase().split(" ");
  const stem = first.slice(0, Math.max(SHORTEST_STEM, first.length - 2));
  const keys = new Set(keysOf(word));
  const shares = (own) => keysOf(own).some((key) => keys.has(key));
  return tagAgain(
    block,
    (other) => other.text.toLowerCase().includes(stem) || other.words.some(shares),
  );
}
