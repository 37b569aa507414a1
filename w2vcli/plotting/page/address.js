// What is shown, in the address, as in map.html#word=rice&map=3fa9c2&layout=pca&view=0.25,-0.1,4

import { withinZooms } from "./map.js";

// After a view's numbers: the zoom came from framing a word, and the user did not choose it.
const FRAMED = "framed";
// What a sentence may put after a link. A whole link never ends in a word or a search.
const AFTER_A_LINK = /(?<=layout=.*)(?:[.,;:!?)\]'"]|%[0-9A-F]{2})+$/;

/** {word, search, map, layout, show, view}, each undefined where the address does not give it. */
export function readAddress() {
  const hash = location.hash.slice(1);
  const endsInText = /(?:^|&)(?:word|search)=[^&]*$/.test(hash);
  const fields = Object.fromEntries(
    new URLSearchParams(endsInText ? hash : hash.replace(AFTER_A_LINK, "")),
  );
  const parts = (fields.view ?? "").split(",");
  const [x, y, zoom] = parts.map(Number);
  const isView = [x, y, zoom].every((value) => Math.abs(value) < 1e39) && zoom > 0;
  const isZoomed = zoom !== 1 && parts[3] !== FRAMED;
  return { ...fields, view: isView ? { x, y, zoom: withinZooms(zoom), isZoomed } : undefined };
}

/** Put those fields into the address: as a new step, which Back undoes, or in place of the last. */
export function writeAddress({ view, ...fields }, isNewStep) {
  const given = Object.entries(fields).filter(([, value]) => value);
  const numbers = view && [view.x, view.y, view.zoom].map((value) => +value.toPrecision(7));
  if (view && !view.isZoomed && view.zoom !== 1) numbers.push(FRAMED);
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
