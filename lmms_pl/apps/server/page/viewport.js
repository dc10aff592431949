// Moving the map: by dragging, pinching, the wheel, the buttons and the keyboard.

import { byId } from "./dom.js";

const [SMALLEST, LARGEST, ZOOM_STEP, KEY_STEP, DRAGGED, MARGIN] = [0.15, 2, 1.3, 80, 5, 60];
const map = byId("map");
const view = { x: 0, y: 0, scale: 1 }; // the point of the plane that is in the middle
const pointers = new Map();
let travelled = 0;
let boxes = [];
let fitted = false; // and not moved since

function move({ x = view.x, y = view.y, scale = view.scale }, gliding = false) {
  Object.assign(view, { x, y, scale: Math.min(LARGEST, Math.max(SMALLEST, scale)) });
  fitted = false;
  byId("plane").classList.toggle("gliding", gliding);
  byId("plane").style.transform = `scale(${view.scale}) translate(${-x}px, ${-y}px)`;
}

const pan = (right, down, gliding) =>
  move({ x: view.x + right / view.scale, y: view.y + down / view.scale }, gliding);

// The point under the pointer stays where it is.
function zoomAt(factor, { clientX, clientY }) {
  const { x, y, width, height } = map.getBoundingClientRect();
  const [right, down] = [clientX - x - width / 2, clientY - y - height / 2];
  pan(right, down);
  move({ scale: view.scale * factor });
  pan(-right, -down);
}

// Brings a point to the middle of what the panel leaves in view.
export function centreOn({ x, y }) {
  const [own, panel] = [map, byId("panel")].map((part) => part.getBoundingClientRect());
  const covered =
    panel.height && panel.left < own.right ? Math.max(0, own.bottom - innerHeight * 0.45) : 0;
  const scale = Math.max(view.scale, 0.85);
  move({ x, y: y + covered / 2 / scale, scale }, true);
}

// Shows all the boxes or, if they would be smaller than `least`, those around the first.
export function fit(all = boxes, least = SMALLEST, gliding = false) {
  boxes = all;
  const [left, right, top, bottom] = [
    ["x", "width"],
    ["y", "height"],
  ].flatMap(([at, size]) => [
    Math.min(...all.map((box) => box[at] - box[size] / 2)),
    Math.max(...all.map((box) => box[at] + box[size] / 2)),
  ]);
  const [width, height] = [map.clientWidth - MARGIN, map.clientHeight - MARGIN];
  const scale = Math.max(least, Math.min(1, width / (right - left), height / (bottom - top)));
  const middle = (wanted, from, to, reach) =>
    to - from <= 2 * reach ? (from + to) / 2 : Math.min(to - reach, Math.max(from + reach, wanted));
  const x = middle(all[0].x, left, right, width / 2 / scale);
  move({ x, y: middle(all[0].y, top, bottom, height / 2 / scale), scale }, gliding);
  fitted = true;
}

export const fitUnlessMoved = (least) => fitted && fit(boxes, least, true);

map.addEventListener("pointerdown", (event) => {
  pointers.set(event.pointerId, event);
  travelled = 0;
});
addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  const apart = (one, other) =>
    Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
  const other = [...pointers.values()].find((own) => own !== before);
  travelled += apart(event, before);
  if (other) zoomAt(apart(event, other) / (apart(before, other) || 1), other);
  else pan(before.clientX - event.clientX, before.clientY - event.clientY);
  pointers.set(event.pointerId, event);
});
for (const name of ["pointerup", "pointercancel"])
  addEventListener(name, (event) => pointers.delete(event.pointerId));
// A drag that ends on a sense does not choose it.
map.addEventListener(
  "click",
  (event) => event.detail && travelled > DRAGGED && event.stopPropagation(),
  true,
);
map.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    zoomAt(ZOOM_STEP ** -Math.max(-1, Math.min(1, event.deltaY / 100)), event);
  },
  { passive: false },
);

const zoomIn = () => move({ scale: view.scale * ZOOM_STEP }, true);
const zoomOut = () => move({ scale: view.scale / ZOOM_STEP }, true);
const KEYS = {
  ArrowLeft: () => pan(-KEY_STEP, 0, true),
  ArrowRight: () => pan(KEY_STEP, 0, true),
  ArrowUp: () => pan(0, -KEY_STEP, true),
  ArrowDown: () => pan(0, KEY_STEP, true),
  "+": zoomIn,
  "=": zoomIn,
  "-": zoomOut,
};
map.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
byId("zoom-in").addEventListener("click", zoomIn);
byId("zoom-out").addEventListener("click", zoomOut);
byId("zoom-fit").addEventListener("click", () => fit());
