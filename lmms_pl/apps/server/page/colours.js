// A hue for each supersense. Kindred meanings have nearby hues, whatever their part of speech.

const NOUNS = {
  body: 10,
  person: 30,
  group: 50,
  act: 70,
  process: 75,
  event: 85,
  possession: 100,
  quantity: 110,
  food: 120,
  animal: 135,
  plant: 150,
  substance: 165,
  object: 175,
  phenomenon: 190,
  location: 200,
  time: 215,
  shape: 230,
  artifact: 250,
  relation: 270,
  communication: 285,
  cognition: 300,
  motive: 310,
  attribute: 320,
  state: 335,
  feeling: 355,
};
const VERBS = {
  body: 5,
  competition: 20,
  social: 40,
  motion: 60,
  change: 80,
  possession: 95,
  consumption: 125,
  weather: 185,
  contact: 225,
  creation: 260,
  communication: 280,
  cognition: 295,
  perception: 315,
  stative: 340,
  emotion: 0,
};

// What kind of meaning a sense has. One with no supersense is the user's own.
export const kindOf = (sense) => sense.supersense ?? "own sense";

export function nameOf(kind) {
  const [pos, topic] = kind.split(".");
  if (pos === "adj")
    return { all: "adjective", pert: "adjective · relational", ppl: "participle" }[topic];
  if (pos === "adv") return "adverb";
  return topic ? `${pos} · ${topic === "Tops" ? "general" : topic}` : kind;
}

export function coloured(node, kind) {
  const [pos, topic] = kind.split(".");
  const hue = { noun: NOUNS, verb: VERBS }[pos]?.[topic];
  node.style.setProperty("--hue", hue ?? (pos === "adv" ? 80 : 265));
  node.style.setProperty("--chroma", hue === undefined && topic ? 0.25 : 1);
  return node;
}
