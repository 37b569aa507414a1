// What is shown, in the address, as in map.html#word=rice&layout=pca&view=0.25,-0.1,4

import { withinZooms } from "./map.js";

/** {word, search, layout, show, view}, each undefined where the address does not give it. */
export function readAddress() {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const [x, y, zoom] = (fields.view ?? "").split(",").map(Number);
  const isView = [x, y, zoom].every((value) => Math.abs(value) < 1e39) && zoom > 0;
  const view = isView ? { x, y, zoom: withinZooms(zoom), isZoomed: zoom !== 1 } : undefined;
  return { ...fields, view };
}

/** Put those fields into the address: as a new step, which Back undoes, or in place of the last. */
export function writeAddress({ view, ...fields }, isNewStep) {
  const given = Object.entries(fields).filter(([, value]) => value);
  const numbers = view && [view.x, view.y, view.zoom].map((value) => +value.toPrecision(7));
  const place = numbers ? `&view=${numbers.join().replaceAll("+", "")}` : "";
  const hash = `#${new URLSearchParams(given)}${place}`;
  if (hash !== location.hash) history[isNewStep ? "pushState" : "replaceState"](null, "", hash);
}

/** The address to pass on. A file's folders mean nothing elsewhere, and may name their owner. */
export const linkToShare = () =>
  location.protocol === "file:"
    ? location.pathname.split("/").at(-1) + location.hash
    : location.href;

/** The ending of a link to a view, or undefined if the text is no such link. */
export const endingOfLink = (text) => text.match(/#(?:\S*&)?layout=\S+$/)?.[0];
