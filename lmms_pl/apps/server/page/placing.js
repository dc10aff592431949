// Finding room on the map. What has been placed never moves, so the map stays still as it grows.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPIRAL_STEP = 7;

// The free box of this size that is nearest to a point, with `gap` between it and all that are taken.
export function roomNear({ x, y }, { width, height }, taken, gap) {
  for (let step = 0; ; step++) {
    const [radius, angle] = [SPIRAL_STEP * Math.sqrt(step), step * GOLDEN_ANGLE];
    const box = { x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle), width, height };
    const isClear = (other) =>
      Math.abs(box.x - other.x) >= (width + other.width) / 2 + gap ||
      Math.abs(box.y - other.y) >= (height + other.height) / 2 + gap;
    if (taken.every(isClear)) return box;
  }
}
