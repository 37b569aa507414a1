// Moving the map and picking from it, by mouse, touch and keyboard.

import { isPlainKey } from "./keys.js";

const KEY_STEP = 60;
const LONGEST_CLICK = 6; // pixels that a pointer may travel and still pick

const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** The first click of a double click has already changed what is under the pointer. */
export const isRepeatClick = (event) => event.detail > 1;

export function listenForGestures(map, onPick) {
  const { canvas } = map;
  const pointers = new Map();
  const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  let travelled = 0;
  let isFinger = false;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    isFinger = event.pointerType === "touch";
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, pointOf(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    const [now, last] = [pointOf(event), pointers.get(event.pointerId)];
    if (!last) return map.hover(now);
    travelled = Math.max(travelled, Math.hypot(now.x - last.x, now.y - last.y));
    if (travelled < LONGEST_CLICK) return;
    pointers.set(event.pointerId, now);
    const other = [...pointers.values()].find((point) => point !== now);
    if (!other) return map.pan(now.x - last.x, now.y - last.y);
    const apart = ({ x, y }) => Math.hypot(x - other.x, y - other.y) || 1;
    map.zoomAbout(other, apart(now) / apart(last));
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => pointers.delete(event.pointerId));
  }
  canvas.addEventListener("pointerleave", () => map.hover(undefined));
  canvas.addEventListener("click", (event) => {
    if (travelled >= LONGEST_CLICK || isRepeatClick(event)) return;
    const dot = map.dotAt(pointOf(event), isFinger);
    if (dot) onPick(dot.id);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    map.zoomAbout(pointOf(event), Math.exp(-pixels / (event.ctrlKey ? 100 : 400)));
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    if (!isPlainKey(event) || !(event.key in ARROWS)) return;
    map.pan(...ARROWS[event.key].map((sign) => sign * KEY_STEP));
    event.preventDefault();
  });
}
