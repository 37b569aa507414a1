// The list of words beside the map, and what is said above it. Words enter the page only as text.

import { isRepeatClick } from "./gestures.js";
import {
  counted,
  counts,
  dim,
  exact,
  mapped,
  neighborsOf,
  numeral,
  vocabulary,
  words,
} from "./model.js";
import {
  inOtherScript,
  matching,
  nearSpellings,
  partsOf,
  spelledAs,
  stemsOf,
  unstretched,
} from "./search.js";

const LISTED_AT_ONCE = 50;
const COMMONEST_LISTED = 12;
const LONGEST_QUOTED = 60;

export const byId = (id) => document.getElementById(id);

export function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Go to the search box, where typing will replace what it holds. */
export function selectSearch() {
  byId("search").focus();
  byId("search").select();
}

const withCount = (id) => ({ id, detail: counts ? numeral(counts[id]) : "" });

// A listing is {heading, note, rows}, and a row is {id, detail}.

export function openingListing() {
  const ids = [...words.slice(0, COMMONEST_LISTED).keys()];
  const which = counts ? "commonest" : "first";
  const note = mapped < words.length
    ? `The map shows the ${which} ${counted(mapped, "word")}. Pick one, or search for any other.`
    : "Pick a word, or search for one, to see its nearest words.";
  return { heading: "", note, rows: ids.map(withCount) };
}

export function neighborListing(id) {
  const rows = neighborsOf(id).map(({ id, cosine }) => ({ id, detail: cosine.toFixed(3) }));
  const among = id < exact ? "" : `, among the ${counted(words.length, "word")} in this page`;
  const sentences = [
    counts ? `Occurs ${counts[id] === 1 ? "once" : `${numeral(counts[id])} times`}.` : "",
    rows.length
      ? `Nearest by cosine in ${counted(dim, "dimension")}${among}.`
      : "It has no neighbours.",
    id < mapped ? "" : "A rarer word: the map shows it only when needed.",
  ];
  return { heading: words[id], note: sentences.join(" ").trim(), rows };
}

/** The words that match a search, or else those that it may mean or is made of. */
export function searchListing(typed) {
  const listing = (note, ids) => ({ heading: "", note, rows: [...ids].map(withCount) });
  const quoted = `“${typed.slice(0, LONGEST_QUOTED)}${typed.length > LONGEST_QUOTED ? "…" : ""}”`;
  const [spellings, { starting, containing }] = [spelledAs(typed), matching(typed)];
  const matches = new Set([...spellings, ...starting, ...containing]);
  if (spellings.length > 1) {
    return listing(`${quoted} has ${spellings.length} spellings here. Pick one.`, matches);
  }
  if (spellings.length) {
    const verb = matches.size === 1 ? "matches" : "match";
    return listing(`${counted(matches.size, "word")} ${verb}.`, matches);
  }
  const absent = words.length < vocabulary
    ? `${quoted} is not in this page, which has ${numeral(words.length)} of the model’s ` +
      `${numeral(vocabulary)} words.`
    : `${quoted} is not a word in this model.`;
  // The search follows every key, so a word may be unfinished rather than misspelt.
  const offers = {
    "its spelling in the other script": inOtherScript(typed),
    "its stem": stemsOf(typed),
    "words that start with it": starting,
    "its unstretched spelling": unstretched(typed),
    "near spellings": nearSpellings(typed),
    "its parts": partsOf(typed),
    "words that contain it": containing,
  };
  const [offered, kinds] = [new Set(), []];
  for (const [kind, ids] of Object.entries(offers)) {
    if (ids.some((id) => !offered.has(id))) kinds.push(kind);
    for (const id of ids) offered.add(id);
  }
  const advice = kinds.length
    ? `See ${kinds.join(", then ")}:`
    : "It may be spelled otherwise, or too rare in the text.";
  return listing(`${absent} ${advice}`, offered);
}

export class Panel {
  /** `onPick` is called with the id of a word that is picked from the list. */
  constructor(onPick) {
    this.onPick = onPick;
    byId("more").addEventListener("click", () => this.focusRow(this.listMore()));
    byId("list").addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const row = this.buttons.indexOf(event.target) + step;
      if (row < 0) byId("search").focus();
      else this.focusRow(row);
    });
  }

  get buttons() {
    return [...byId("list").querySelectorAll("button")];
  }

  show({ heading, note, rows }) {
    const hadFocus = byId("words").contains(document.activeElement);
    this.rows = rows;
    byId("heading").textContent = heading;
    byId("note").textContent = note;
    byId("list").replaceChildren();
    this.listMore();
    if (hadFocus) this.takeFocus();
    byId("panel").scrollTop = 0;
  }

  /** Add the next rows to the list, and return the place of the first. */
  listMore() {
    const start = byId("list").children.length;
    for (const { id, detail } of this.rows.slice(start, start + LISTED_AT_ONCE)) {
      const button = make("button", "");
      button.append(make("bdi", words[id]), make("span", detail, "quiet"));
      button.addEventListener("click", (event) => isRepeatClick(event) || this.onPick(id));
      byId("list").appendChild(make("li", "")).append(button);
    }
    const listed = byId("list").children.length;
    byId("more").hidden = listed === this.rows.length;
    byId("more").textContent = `Show more (${numeral(listed)} of ${
      numeral(this.rows.length)
    } shown)`;
    return start;
  }

  focusRow(row) {
    this.buttons[row]?.focus();
  }

  takeFocus() {
    if (this.rows.length) this.buttons[0].focus({ preventScroll: true });
    else selectSearch();
  }
}
