// Joins the map, the panel and the address, and starts the page.

import { endingOfLink, linkToShare, readAddress, writeAddress } from "./address.js";
import { lossPicture, lossSummary } from "./charts.js";
import { listenForGestures } from "./gestures.js";
import { shortcutOf } from "./keys.js";
import { WordMap } from "./map.js";
import { counted, dim, layouts, losses, mapId, title, vocabulary, words } from "./model.js";
import {
  byId,
  make,
  neighborListing,
  openingListing,
  Panel,
  searchListing,
  selectSearch,
} from "./panel.js";
import { asSvg, savePng, saveSvg } from "./picture.js";
import { spelledAs } from "./search.js";

const LOSS = "loss";
const MAP_HELP = "Map of the words. Arrow keys move it; plus and minus zoom.";
const OTHER_MAP = "This link was made for another map, so its view is left out.";
const MOST_MARKED = 20;
const ZOOM_STEP = 1.5;
// Safari refuses more than 100 changes of the address in 10 seconds.
const ADDRESS_DELAY = 150;

const tabs = new Map([...layouts].map(([name, layout]) => [name, layout.title]));
if (losses.length) tabs.set(LOSS, "Loss");
const [firstLayout] = tabs.keys();

/**
 * `chosen` is a word's id, and `view` is where the user has moved the `layout` to. A `query` covers
 * the word and the view with its matches, and `showsLoss` covers the map. What is covered is kept.
 */
const state = {
  layout: firstLayout,
  view: undefined,
  chosen: undefined,
  query: "",
  showsLoss: false,
};
let addressTimer;

const panel = new Panel(choose);
const map = new WordMap(byId("map"), () => {
  if (!state.query) state.view = map.ownView;
  recordSoon();
});
// A canvas has no elements, so this is how tests see what is drawn.
globalThis.wordMap = map;

function record(isNewStep) {
  clearTimeout(addressTimer);
  addressTimer = undefined;
  const { chosen, query, layout, showsLoss, view } = state;
  const show = showsLoss && LOSS;
  writeAddress({ word: words[chosen], search: query, map: mapId, layout, show, view }, isNewStep);
}

function recordSoon() {
  addressTimer ??= setTimeout(() => record(false), ADDRESS_DELAY);
}

/** `remark` is said above the list, until something changes. */
function render(remark = "") {
  const { layout, query, showsLoss } = state;
  const { chosen, view } = query ? {} : state;
  const isOpening = !query && chosen === undefined;
  const wordListing = () => (isOpening ? openingListing() : neighborListing(chosen));
  const listing = query ? searchListing(query) : wordListing();
  const marked = isOpening ? [] : listing.rows.slice(0, MOST_MARKED).map(({ id }) => id);
  document.body.className = query ? "searching" : isOpening ? "opening" : "";
  // Setting the box while the user types would end a syllable that is being composed.
  if (byId("search").value.trim() !== query) byId("search").value = query;
  panel.show({ ...listing, note: `${remark} ${listing.note}`.trim() });
  byId("clear").hidden = isOpening;
  map.show({ layout: showsLoss ? undefined : layouts.get(layout), chosen, marked, view });
  for (const tab of byId("layouts").children) {
    tab.setAttribute("aria-pressed", tab.value === (showsLoss ? LOSS : layout));
  }
  for (const id of ["zoom-in", "zoom-out", "fit"]) byId(id).disabled = showsLoss;
  byId("map").setAttribute("aria-label", showsLoss ? lossSummary(losses) : MAP_HELP);
  document.title = chosen === undefined ? title : `${words[chosen]} · ${title}`;
}

/** Make a change, usually as a step that Back undoes. */
function go(change, isNewStep = true) {
  if (addressTimer) record(false);
  Object.assign(state, change);
  render();
  record(isNewStep);
}

/** The view, if the user chose its zoom. Any other gives way to a frame around the next word. */
const ifZoomed = (view) => (view?.isZoomed ? view : undefined);

function choose(chosen) {
  const view = ifZoomed(map.ownView) ?? ifZoomed(state.view);
  // A word takes the place of the search that found it, so Back leads to the word before.
  go({ chosen, view, query: "", showsLoss: false }, !state.query);
  map.reveal();
}

function clear() {
  if (state.query) go({ query: "" });
  else if (state.chosen !== undefined) go({ chosen: undefined, view: ifZoomed(state.view) });
}

function showTab(tab) {
  if (tab === LOSS) go({ showsLoss: true });
  else go({ showsLoss: false, layout: tab, view: tab === state.layout ? state.view : undefined });
}

function followAddress() {
  clearTimeout(addressTimer);
  addressTimer = undefined;
  const { word, search, map: madeFor = mapId, layout, show, view } = readAddress();
  // An exact spelling needs no search index, so the page opens sooner.
  const id = words.indexOf(word);
  const found = id >= 0 ? [id] : word ? spelledAs(word) : [];
  Object.assign(state, {
    layout: layouts.has(layout) ? layout : firstLayout,
    view: madeFor === mapId ? view : undefined,
    chosen: found.length === 1 ? found[0] : undefined,
    query: search ?? (found.length === 1 ? "" : word ?? ""),
    showsLoss: show === LOSS && tabs.has(LOSS),
  });
  render(madeFor === mapId ? "" : OTHER_MAP);
}

/** A link's view may come from a wider screen, on which its word was in sight. */
function followLink() {
  followAddress();
  if (state.chosen !== undefined && !state.query && !state.showsLoss) map.reveal(0);
}

function listenToSearch(search) {
  search.addEventListener("input", () => {
    const query = search.value.trim();
    const ending = endingOfLink(query);
    if (ending) {
      history.pushState(null, "", ending);
      followLink();
    } else if (state.query) {
      // A whole search is one step for Back, even if it ends with all of it deleted.
      state.query = query;
      render();
      recordSoon();
    } else {
      go({ query });
    }
  });
  search.addEventListener("keydown", (event) => {
    // These keys also pick and confirm a Chinese or Korean syllable that is being composed.
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    // Only the word that was typed opens. Any other stays an offer, below the note that says so.
    const spellings = state.query ? spelledAs(state.query) : [];
    if (event.key === "Enter" && spellings.length === 1) choose(spellings[0]);
    panel.takeFocus();
  });
}

function listenToKeys(search) {
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || byId("sharing").open) return;
    const shortcut = shortcutOf(event);
    if (event.key === "Escape") clear();
    else if (event.target === search) {
      // A search that found nothing stays selected in the box, and "/" asks for just that.
      const isSelected = search.selectionEnd - search.selectionStart === search.value.length;
      if (!(event.key === "/" && state.query && isSelected)) return;
    } else if (shortcut === "search") selectSearch();
    else if (shortcut) byId(shortcut).click();
    else return;
    event.preventDefault();
  });
}

async function copyLink() {
  record(false);
  byId("link").value = linkToShare();
  byId("copied").textContent = "Copy this link to the view:";
  byId("with-file").hidden = location.protocol !== "file:";
  byId("sharing").showModal();
  byId("link").select();
  try {
    await navigator.clipboard.writeText(byId("link").value);
    byId("copied").textContent = "The link to this view is copied.";
  } catch {
    // The browser keeps the clipboard from this page, so the user copies the selected link.
  }
}

function pictureName() {
  const subject = state.showsLoss ? LOSS : words[map.chosen]?.slice(0, 40) ?? "map";
  return `${title.replace(/\.\w+$/, "")}-${subject}`.replace(/[^\p{L}\p{M}\p{N}-]+/gu, "_");
}

function listenToButtons() {
  for (const [value, text] of tabs) {
    const tab = Object.assign(make("button", text), { value });
    byId("layouts").appendChild(tab).addEventListener("click", () => showTab(value));
  }
  const actions = {
    "zoom-in": () => map.zoom(ZOOM_STEP),
    "zoom-out": () => map.zoom(1 / ZOOM_STEP),
    "fit": () => map.fit(),
    "save-svg": () => saveSvg(map.picture, pictureName()),
    "save-png": () => savePng(map.picture, pictureName()),
    "copy-link": copyLink,
    "clear": clear,
    "loss": () => showTab(LOSS),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
}

byId("title").textContent = title;
byId("summary").textContent = `${counted(vocabulary, "word")}, ${counted(dim, "dimension")}`;
if (losses.length) {
  byId("loss").append(asSvg(lossPicture(losses, 280, 160), { onScreen: true }));
  byId("loss").setAttribute("aria-label", lossSummary(losses));
  byId("loss").hidden = false;
}
listenToButtons();
listenToSearch(byId("search"));
listenToKeys(byId("search"));
listenForGestures(map, choose);
addEventListener("popstate", followAddress);
addEventListener("beforeprint", () => byId("printed").replaceChildren(asSvg(map.picture)));
followLink();
