// Moving the map and picking from it, by mouse, touch and keyboard.

export const ZOOM_STEP = 1.5;
const KEY_STEP = 60;
const LONGEST_CLICK = 6; // pixels that a pointer may travel and still pick

const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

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
    map.zoom(apart(now) / apart(last), other.x, other.y);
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
    map.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    // With a modifier these keys are the browser's: Back, and its own zoom.
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) map.pan(...ARROWS[event.key].map((sign) => sign * KEY_STEP));
    else if (event.key in ZOOM_KEYS) map.zoom(ZOOM_KEYS[event.key]);
    else if (event.key === "0") map.fit();
    else return;
    event.preventDefault();
  });
}
