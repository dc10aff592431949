// Teaching the server, and tagging again the parts of the text that a lesson may change.

import { post, remove } from "./api.js";
import { sentenceOf } from "./blocks.js";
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

export async function undo(use, id) {
  await remove(`corrections/${id}`);
  await refresh(use, use.word.lemma);
  tell("The correction is undone.");
}

// The chosen word is corrected to the new term, unless the user has typed quite another word.
export async function addTerm(use, term) {
  const { sense, lemmas } = await post("terms", term);
  const place = sentenceOf(use.block, use.word);
  if (lemmas[0].includes(" ") && lemmas[0] !== use.word.lemma?.replaceAll("_", " "))
    place.span = lemmas[0];
  const used = await post("corrections", { ...place, sense }).catch(() => null);
  await refresh(use, lemmas[0]);
  const message = used
    ? "The term is saved."
    : "The term is saved, but this word is not a form of it.";
  tell(message, { undo: () => removeTerm(use, { key: sense, lemma: lemmas[0] }) });
}

export async function removeTerm(use, sense) {
  await remove("terms", { sense: sense.key });
  await refresh(use, sense.lemma);
  tell("The term is removed, with its corrections.");
}

// A block may change if it has the lemma's stem, or a word that may have one of this word's senses.
function refresh({ block, word }, lemma) {
  const [first] = spaced(lemma).toLowerCase().split(" ");
  const stem = first.slice(0, Math.max(SHORTEST_STEM, first.length - 2));
  const keysOf = (own) => [own, ...(own.others ?? [])].map((share) => share.key);
  const keys = new Set(keysOf(word));
  const shares = (own) => keysOf(own).some((key) => keys.has(key));
  return tagAgain(
    block,
    (other) => other.text.toLowerCase().includes(stem) || other.words.some(shares),
  );
}
