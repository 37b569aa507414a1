// The keys that work anywhere outside the search box, on any keyboard layout.

const BY_LETTER = { "/": "search", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", "0": "fit" };
const BY_PLACE = { Slash: "search", Equal: "zoom-in", Minus: "zoom-out", Digit0: "fit" };

/** With a modifier a key is the browser's, as for Back and for its own zoom. */
export const isPlainKey = (event) => !(event.altKey || event.ctrlKey || event.metaKey);

/**
 * The id of the control that a key stands for. A Thai layout has letters on these keys, so a key
 * that types none of the signs counts by its place.
 */
export const shortcutOf = (event) =>
  isPlainKey(event) ? BY_LETTER[event.key] ?? BY_PLACE[event.code] : undefined;
