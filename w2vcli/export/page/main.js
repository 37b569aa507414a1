// Joins the map, the panel and the address, and starts the page.

import { readAddress, writeAddress } from "./address.js";
import { lossPicture, lossSummary } from "./charts.js";
import { listenForGestures, ZOOM_STEP } from "./gestures.js";
import { WordMap } from "./map.js";
import { counted, dim, layouts, losses, title, vocabulary, words } from "./model.js";
import { byId, make, neighborListing, openingListing, Panel, searchListing } from "./panel.js";
import { asSvg, savePng, saveSvg } from "./picture.js";
import { spelledAs } from "./search.js";

const LOSS = "loss";
const MAP_HELP = "Map of the words. Arrow keys move it; plus and minus zoom.";
const MOST_MARKED = 20;
// Safari refuses more than 100 changes of the address in 10 seconds.
const ADDRESS_DELAY = 150;

const tabs = new Map([...layouts].map(([name, layout]) => [name, layout.title]));
if (losses.length) tabs.set(LOSS, "Loss");
const [firstLayout] = tabs.keys();

/** `chosen` is a word's id. While there is a `query`, its matches stand in that word's place. */
const state = { layout: firstLayout, chosen: undefined, query: "" };
let addressTimer;

const panel = new Panel(choose);
const map = new WordMap(byId("map"), () => {
  addressTimer ??= setTimeout(() => record(false), ADDRESS_DELAY);
});

function record(isNewStep) {
  clearTimeout(addressTimer);
  addressTimer = undefined;
  const view = state.query ? undefined : map.ownView;
  writeAddress({ word: words[state.chosen], layout: state.layout, view }, isNewStep);
}

function render(view) {
  const { layout, query } = state;
  const chosen = query ? undefined : state.chosen;
  const isOpening = !query && chosen === undefined;
  const wordListing = () => (isOpening ? openingListing() : neighborListing(chosen));
  const listing = query ? searchListing(query) : wordListing();
  const marked = isOpening ? [] : listing.rows.slice(0, MOST_MARKED).map(({ id }) => id);
  document.body.className = query ? "searching" : isOpening ? "opening" : "";
  panel.show(listing);
  map.show({ layout: layouts.get(layout), chosen, marked, view });
  for (const tab of byId("layouts").children) {
    tab.setAttribute("aria-pressed", tab.value === layout);
  }
  for (const id of ["zoom-in", "zoom-out", "fit"]) byId(id).disabled = layout === LOSS;
  byId("map").setAttribute("aria-label", layout === LOSS ? lossSummary(losses) : MAP_HELP);
  document.title = chosen === undefined ? title : `${words[chosen]} · ${title}`;
}

/** Make a change that Back undoes. */
function go(change) {
  if (addressTimer) record(false);
  Object.assign(state, change);
  byId("search").value = state.query;
  render();
  record(true);
}

function choose(chosen) {
  go({ chosen, query: "", layout: state.layout === LOSS ? firstLayout : state.layout });
}

function followAddress() {
  clearTimeout(addressTimer);
  addressTimer = undefined;
  const { word, layout, view } = readAddress();
  // An exact spelling needs no search index, so the page opens sooner.
  const id = words.indexOf(word);
  const found = id >= 0 ? [id] : word ? spelledAs(word) : [];
  state.layout = tabs.has(layout) ? layout : firstLayout;
  state.chosen = found.length === 1 ? found[0] : undefined;
  state.query = byId("search").value = found.length === 1 ? "" : word ?? "";
  render(view);
}

function listenToSearch(search) {
  search.addEventListener("input", () => {
    if (addressTimer) record(false);
    state.query = search.value.trim();
    render(state.query ? undefined : readAddress().view);
  });
  search.addEventListener("keydown", (event) => {
    // These keys also pick and confirm a Chinese or Korean syllable that is being composed.
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowDown") return panel.focusRow(0);
    const found = spelledAs(state.query);
    if (found.length !== 1) return;
    choose(found[0]);
    panel.takeFocus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) {
      event.preventDefault();
      if (state.query || state.chosen !== undefined) {
        go({ query: "", chosen: state.query ? state.chosen : undefined });
      }
    } else if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
}

function pictureName() {
  const subject = state.layout === LOSS ? LOSS : words[map.chosen]?.slice(0, 40) ?? "map";
  return `${title.replace(/\.\w+$/, "")}-${subject}`.replace(/[^\p{L}\p{M}\p{N}-]+/gu, "_");
}

function listenToToolbar() {
  for (const [layout, text] of tabs) {
    const tab = Object.assign(make("button", text), { value: layout });
    byId("layouts").appendChild(tab).addEventListener("click", () => go({ layout }));
  }
  const actions = {
    "zoom-in": () => map.zoom(ZOOM_STEP),
    "zoom-out": () => map.zoom(1 / ZOOM_STEP),
    "fit": () => map.fit(),
    "save-svg": () => saveSvg(map.picture, pictureName()),
    "save-png": () => savePng(map.picture, pictureName()),
    "loss": () => go({ layout: LOSS }),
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
listenToToolbar();
listenToSearch(byId("search"));
listenForGestures(map, choose);
addEventListener("popstate", followAddress);
addEventListener("beforeprint", () => byId("printed").replaceChildren(asSvg(map.picture)));
followAddress();
