// One sense as the panel shows it: a bar and its gloss, which opens on all else that is known.

import { get, post } from "./api.js";
import { coloured, kindOf, nameOf } from "./colours.js";
import { element, spaced } from "./dom.js";

const MOST_EXAMPLES = 3;
const NEAREST = 5;

export const described = async (senses) => (await post("describe", { senses })).senses;

// The address at which the page shows a word on the map, with one of its senses chosen.
export const addressOf = (word, sense = "") =>
  `#${new URLSearchParams({ word: spaced(word), sense })}`;

// The first of each synset and of each word, since a synset's senses all lie together.
export function distinct(senses, besides = []) {
  const seen = new Set(besides);
  return senses.filter(
    ({ synset, lemma }) => !seen.has(synset) && !seen.has(lemma) && seen.add(synset).add(lemma),
  );
}

export async function nearestTo(sense) {
  const { senses } = await get("neighbours", { sense: sense.key, k: 6 * NEAREST });
  return distinct(senses, [sense.synset, sense.lemma]).slice(0, NEAREST);
}

// `measure` is a share from 0 to 1 with its label, and `action` a button. Either may be left out.
export function senseCard(sense, { measure, action, open = false, named = false }) {
  const chip = element("span", { className: "chip" }, nameOf(kindOf(sense)));
  const gloss = element(
    "summary",
    {},
    named && `${spaced(sense.lemma)}: `,
    sense.gloss || sense.key,
  );
  const details = element("details", { open }, gloss);
  details.addEventListener("toggle", () => details.append(factsOf(sense)), { once: true });
  const top = element("div", { className: "measure" }, measure ? barOf(...measure) : [], chip);
  return coloured(element("li", { className: "sense" }, top, action, details), kindOf(sense));
}

function barOf(share, label) {
  const filled = element("span");
  filled.style.width = `${100 * Math.max(0, share)}%`;
  return [element("span", { className: "bar" }, filled), element("strong", {}, label)];
}

function factsOf(sense) {
  const linkTo = (own) =>
    element("a", { href: addressOf(own.lemma, own.key), title: own.gloss }, spaced(own.lemma));
  const synonyms = sense.synonyms.map((word) =>
    element("a", { href: addressOf(word, sense.synset) }, spaced(word)),
  );
  const rows = [
    synonyms.length && row("Synonyms", synonyms),
    sense.hypernyms.length &&
      row(
        "A kind of",
        described(sense.hypernyms).then((own) => own.map(linkTo)),
      ),
    row(
      "Nearest",
      nearestTo(sense).then((own) => own.map(linkTo)),
    ),
  ];
  const names = new Set([sense.synset, sense.key, sense.ili].filter(Boolean));
  return element(
    "div",
    { className: "facts" },
    sense.examples.slice(0, MOST_EXAMPLES).map((example) => element("q", {}, example)),
    element("dl", {}, rows.flat()),
    element("code", {}, [...names].join(" · ")),
  );
}

function row(name, links) {
  const cell = element("dd", {}, "…");
  Promise.resolve(links).then((own) =>
    cell.replaceChildren(...own.flatMap((link) => [", ", link]).slice(1)),
  );
  return [element("dt", {}, name), cell];
}
