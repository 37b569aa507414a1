// The view in the address, as in map.html#word=rice&layout=pca&view=0.25,-0.1,4

import { withinZooms } from "./map.js";

/** {word, layout, view}, each undefined where the address does not give it. */
export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [x, y, zoom] = (fields.get("view") ?? "").split(",").map(Number);
  const isView = [x, y, zoom].every((value) => Math.abs(value) < 1e39) && zoom > 0;
  return {
    word: fields.get("word") ?? undefined,
    layout: fields.get("layout") ?? undefined,
    view: isView ? { x, y, zoom: withinZooms(zoom) } : undefined,
  };
}

/** Put a view into the address: as a new step, which Back undoes, or in place of the last. */
export function writeAddress({ word, layout, view }, isNewStep) {
  const fields = { word, layout };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const numbers = view && [view.x, view.y, view.zoom].map((value) => +value.toPrecision(7));
  const place = numbers ? `&view=${numbers.join().replaceAll("+", "")}` : "";
  const hash = `#${new URLSearchParams(given)}${place}`;
  if (hash !== location.hash) history[isNewStep ? "pushState" : "replaceState"](null, "", hash);
}
