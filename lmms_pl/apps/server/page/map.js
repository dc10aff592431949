// A word's senses on a map, each with its neighbours. Choosing a neighbour brings in its own.

import { get } from "./api.js";
import { coloured, kindOf } from "./colours.js";
import { button, byId, element, spaced } from "./dom.js";
import { onPanelClosed, openPanel } from "./panel.js";
import { roomNear } from "./placing.js";
import { addressOf, nearestTo, senseCard } from "./senses.js";
import { centreOn, fit, fitUnlessMoved } from "./viewport.js";

const SUGGESTED = ["bank", "crane", "light", "play"];
const NEIGHBOURS_AT_FIRST = 3;
const [SPREAD, OWN_GAP, GAP, READABLE] = [95, 66, 9, 0.7];

// The map that is shown: its nodes by their synsets, the boxes that they take, and their links.
let shown = null;

export async function lookUp(word, wanted) {
  const map = { nodes: new Map(), boxes: [], links: new Set() };
  shown = map;
  byId("word").value = word;
  for (const id of ["nodes", "links", "sense-list"]) byId(id).replaceChildren();
  if (!word.trim()) return suggest("Look up a word to see its senses. Try");
  byId("map-message").replaceChildren("Looking it up…");
  const { senses } = await get("map", { word }).catch((error) => ({ senses: error }));
  if (shown !== map) return;
  if (senses instanceof Error) return byId("map-message").replaceChildren(senses.message);
  if (!senses.length) return suggest(`The dictionary does not have “${word}”. Try`);
  byId("map-message").replaceChildren();

  const nodes = senses.map((sense, place) =>
    addOwn(sense, place + 1, SPREAD * Math.sqrt(senses.length)),
  );
  fit(map.boxes, READABLE);
  const chosen = nodes.find(({ sense }) => [sense.key, sense.synset].includes(wanted));
  if (chosen) choose(chosen);
  for (const node of nodes) if (shown === map) await addNeighbours(node, NEIGHBOURS_AT_FIRST);
  if (shown === map && !byId("explorer").hidden) fitUnlessMoved(READABLE);
}

function suggest(message) {
  const links = SUGGESTED.map((word) => element("a", { href: addressOf(word) }, word));
  byId("map-message").replaceChildren(element("p", {}, message), ...links);
  byId("word").focus();
}

function addOwn(sense, number, radius) {
  const label = [
    element("strong", {}, `${spaced(sense.lemma)} ${number}`),
    element("span", {}, sense.gloss),
  ];
  const node = add(
    sense,
    label,
    "node own",
    { x: 1.25 * radius * sense.x, y: 0.85 * radius * sense.y },
    OWN_GAP,
  );
  const chip = coloured(element("span", { className: "chip" }, `${number}`), kindOf(sense));
  byId("sense-list").append(
    element(
      "li",
      {},
      button([chip, element("span", {}, sense.gloss || sense.key)], () => choose(node)),
    ),
  );
  return node;
}

function add(sense, label, className, near, gap) {
  const control = coloured(
    button(label, () => choose(node), { className, title: sense.gloss }),
    kindOf(sense),
  );
  byId("nodes").append(control);
  const box = roomNear(
    near,
    { width: control.offsetWidth, height: control.offsetHeight },
    shown.boxes,
    gap,
  );
  const node = { sense, control, box };
  Object.assign(control.style, { left: `${box.x}px`, top: `${box.y}px` });
  control.addEventListener("focus", () => control.matches(":focus-visible") && centreOn(box));
  shown.boxes.push(box);
  shown.nodes.set(sense.synset, node);
  return node;
}

async function addNeighbours(node, count) {
  const map = shown;
  node.nearest ??= await nearestTo(node.sense);
  if (shown !== map || byId("explorer").hidden) return;
  for (const sense of node.nearest.slice(0, count)) {
    const other =
      map.nodes.get(sense.synset) ?? add(sense, spaced(sense.lemma), "node", node.box, GAP);
    const name = [sense.synset, node.sense.synset].sort().join();
    if (!map.links.has(name)) link(node, other);
    map.links.add(name);
  }
}

function link(one, other) {
  const line = document.createElementNS(byId("links").namespaceURI, "line");
  const ends = { x1: one.box.x, y1: one.box.y, x2: other.box.x, y2: other.box.y };
  for (const [name, value] of Object.entries(ends)) line.setAttribute(name, value);
  byId("links").append(coloured(line, kindOf(one.sense)));
}

function choose(node) {
  const { sense, control, box } = node;
  const card = element("ol", {}, senseCard(sense, { open: true }));
  const itsOwn =
    !control.matches(".own") &&
    element("a", { href: addressOf(sense.lemma, sense.key) }, "all its senses");
  byId("nodes").querySelector(".chosen")?.classList.remove("chosen");
  control.classList.add("chosen");
  openPanel(spaced(sense.lemma), itsOwn, Promise.resolve([card]));
  onPanelClosed(() => control.classList.remove("chosen"));
  byId("map").scrollIntoView({ block: "end" });
  centreOn(box);
  addNeighbours(node);
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const [word, before] = [byId("word").value.trim(), location.hash];
  location.hash = addressOf(word);
  if (location.hash === before) lookUp(word);
});
