// The words and numbers that explorer.py put into the page. A word's id is its place in `words`.

const packed = JSON.parse(document.getElementById("data").textContent);

function unpack(base64, NumberArray) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new NumberArray(bytes.buffer);
}

/**
 * `words` are most frequent first. The first `mapped` are always on the map, and the first `exact`
 * have the same neighbours in the page as among all the `vocabulary` words of the model.
 */
export const { title, vocabulary, dim, mapped, exact, words, counts, losses, mapId } = packed;

/** What lookup_tables.py gives the search. */
export const { respellings, chineseSpellings, endings, verbForms } = packed;

export const layouts = new Map(
  Object.entries(packed.layouts).map(([name, layout]) => {
    const points = unpack(layout.points, Float32Array);
    const [xs, ys] = [points.subarray(0, words.length), points.subarray(words.length)];
    return [name, { title: layout.title, xs, ys, hasAxes: name === "vectors" }];
  }),
);

const neighborIds = unpack(packed.neighbors, Uint16Array);
const thousandths = unpack(packed.thousandths, Int16Array);
const zeroVectors = new Set(packed.zeros);

/** A word's nearest words and their cosines, nearest first. */
export function neighborsOf(id) {
  const each = neighborIds.length / words.length;
  return Array.from({ length: zeroVectors.has(id) ? 0 : each }, (_, rank) => ({
    id: neighborIds[id * each + rank],
    cosine: thousandths[id * each + rank] / 1000,
  }));
}

export const numeral = (value) => value.toLocaleString("en");

/** "1 word", "2 words". */
export const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
