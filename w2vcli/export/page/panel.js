// The side panel: search, neighbours and the loss curve. Words enter the page only as text.

const MOST_MATCHES = 50;

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const mapped = data.neighbors.length;
const map = new WordMap(element("map"), element("toolbar"), data.words, (id) => (id < 0 ? search() : choose(id)));
const number = (value) => value.toLocaleString("en");

/** Spellings that look alike search alike: case, widths, and the ways to type Thai vowels. */
const fold = (word) =>
  word.normalize("NFKD").toLowerCase()
    .replaceAll("\u0e40\u0e40", "\u0e41")
    .replace(/\u0e4d([\u0e48-\u0e4b])/g, "$1\u0e4d")
    .replace(/([\u0e47-\u0e4c])\1+/g, "$1");
const folded = data.words.slice(0, mapped).map(fold);

function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function showList(heading, note, ids, details) {
  element("heading").textContent = heading;
  element("note").textContent = note;
  element("list").replaceChildren(...ids.map((id, rank) => {
    const button = make("button", "");
    button.append(make("bdi", data.words[id]), make("span", details[rank], "quiet"));
    button.disabled = id >= mapped;
    button.addEventListener("click", () => visit(id));
    const item = make("li", "");
    item.append(button);
    return item;
  }));
}

function choose(id) {
  const neighbors = data.neighbors[id];
  const onMap = neighbors.filter((other) => other < mapped);
  const note = [
    data.counts ? `Count: ${number(data.counts[id])}.` : "",
    neighbors.length ? `Nearest by cosine in all ${data.dim} dimensions.` : "It has no neighbours.",
    onMap.length < neighbors.length ? "Those in grey are not on the map." : "",
  ];
  showList(data.words[id], note.join(" "), neighbors, data.scores[id].map((score) => score.toFixed(3)));
  map.mark(id, onMap);
}

function visit(id) {
  choose(id);
  map.flyTo(id);
}

/** List the matches: the exact word, then those that start with the text, then the rest. */
function search() {
  const typed = element("search").value.trim();
  if (!typed) {
    showList("", "Click a word for its nearest words. Scroll to zoom, and drag to move.", [], []);
    map.mark(-1, []);
    return [];
  }
  const text = fold(typed);
  const rank = (id) => [data.words[id] === typed, folded[id] === text, folded[id].startsWith(text), true].indexOf(true);
  const matches = [...folded.keys()].filter((id) => folded[id].includes(text)).sort((a, b) => rank(a) - rank(b));
  const shown = matches.slice(0, MOST_MATCHES);
  const note = matches.length
    ? `Words that match: ${number(matches.length)}.`
    : `No word on the map matches.${mapped < data.vocabulary ? " A larger --top maps more words." : ""}`;
  showList("", note, shown, shown.map((id) => (data.counts ? number(data.counts[id]) : "")));
  map.mark(-1, shown);
  return shown;
}

function showLoss(losses) {
  if (!losses.length) return;
  const [low, high] = [Math.min, Math.max].map((extreme) => losses.reduce((a, b) => extreme(a, b)));
  const line = losses.length > 1 ? losses : [losses[0], losses[0]];
  const points = line.map((loss, epoch) => [(100 * epoch) / (line.length - 1), 95 - (90 * (loss - low)) / (high - low || 1)]);
  element("loss-line").setAttribute("points", points.join(" "));
  element("loss-caption").textContent = losses.length > 1
    ? `Loss: ${losses[0].toFixed(3)} to ${losses.at(-1).toFixed(3)} in ${number(losses.length)} epochs`
    : `Loss: ${losses[0].toFixed(3)} in one epoch`;
  element("loss").hidden = false;
}

for (const [name, layout] of Object.entries(data.layouts)) {
  const button = make("button", name);
  button.addEventListener("click", () => {
    for (const other of element("layouts").children) other.setAttribute("aria-pressed", other === button);
    map.setLayout(layout);
  });
  element("layouts").append(button);
}
element("layouts").firstElementChild.click();
element("zoom-in").addEventListener("click", () => map.zoom(1.5));
element("zoom-out").addEventListener("click", () => map.zoom(1 / 1.5));
element("fit").addEventListener("click", () => map.fit());
element("search").addEventListener("input", search);
element("search").addEventListener("keydown", (event) => {
  // Enter also confirms a Chinese or Korean syllable that is still being composed.
  if (event.key !== "Enter" || event.isComposing) return;
  const [best] = search();
  if (best !== undefined) visit(best);
});

document.title = element("title").textContent = data.title;
element("summary").textContent =
  `${number(mapped)}${mapped < data.vocabulary ? ` of ${number(data.vocabulary)}` : ""} words, ${data.dim} dimensions`;
showLoss(data.losses);
search();
