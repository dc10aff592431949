// The panel for a word of the text: its senses, or the nearest ones if the dictionary lacks it.

import { get, post } from "./api.js";
import { sentenceOf } from "./blocks.js";
import { button, element, percent } from "./dom.js";
import { correct, removeTerm, undo } from "./lessons.js";
import { openPanel } from "./panel.js";
import { addressOf, described, distinct, senseCard } from "./senses.js";
import { termForm } from "./term-form.js";

const SHOWN_AT_FIRST = 5;
const WORTH_A_REMARK = 0.25; // the chance that no sense fits

const remark = (...parts) => element("p", { className: "remark" }, ...parts);

export function showWord(use) {
  const { text, key, lemma } = use.word;
  if (!key) return openPanel(text, "not in the dictionary", unknownWord(use));
  const onMap = element("a", { href: addressOf(lemma, key) }, "See it on the map");
  return openPanel(text, onMap, knownWord(use));
}

async function nearestSenses({ block, word }) {
  const { senses } = await post("match", { ...sentenceOf(block, word), k: 6 * SHOWN_AT_FIRST });
  return distinct(senses).slice(0, SHOWN_AT_FIRST);
}

async function unknownWord(use) {
  const nearest = await nearestSenses(use);
  const cardOf = (sense) =>
    senseCard(sense, { measure: [sense.similarity, sense.similarity.toFixed(2)], named: true });
  return [
    remark("These senses are nearest to how it is used here."),
    element("ol", {}, nearest.map(cardOf)),
    termForm(use, async () => nearest),
  ];
}

async function knownWord(use) {
  const { word } = use;
  const shares = [word, ...word.others];
  const senses = await described(shares.map((share) => share.key));
  const { terms } = senses.every((sense) => sense.offset) ? { terms: [] } : await get("terms");
  const cards = senses.map((sense, place) => {
    const { confidence } = shares[place];
    const label = place ? "Use this" : "Confirm";
    const action =
      (place || !word.correction) &&
      button(label, () => correct(use, sense), { ariaLabel: `${label}: ${sense.gloss}` });
    const card = senseCard(sense, {
      measure: [confidence, percent(confidence)],
      action,
      open: !place,
      named: sense.lemma !== senses[0].lemma,
    });
    if (terms.some((term) => term.sense === sense.key)) {
      card.append(
        element(
          "p",
          {},
          button("Remove this term", () => removeTerm(use, sense), { className: "link" }),
        ),
      );
    }
    return card;
  });
  const list = element("ol", {}, cards.slice(0, SHOWN_AT_FIRST));
  const showAll = () => {
    list.append(...cards.slice(SHOWN_AT_FIRST));
    more.remove();
    cards[SHOWN_AT_FIRST].querySelector("button").focus();
  };
  const more = element(
    "p",
    {},
    button(`Show all ${cards.length} senses`, showAll, { className: "link" }),
  );
  return [
    word.correction &&
      remark(
        "You chose this sense.",
        button("Undo", () => undo(use, word.correction)),
      ),
    word.none_fits >= WORTH_A_REMARK &&
      remark(`There is a ${percent(word.none_fits)} chance that none of these fits.`),
    list,
    cards.length > SHOWN_AT_FIRST && more,
    termForm(use, () => nearestSenses(use)),
  ];
}
