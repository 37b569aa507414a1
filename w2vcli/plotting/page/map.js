// The canvas: which part of a layout it shows, and which word is at a point.

import { lossPicture } from "./charts.js";
import { between, isWithin } from "./labels.js";
import { losses, mapped } from "./model.js";
import { paint } from "./picture.js";
import { canLabelAll, hoverShapes, mapPicture } from "./scene.js";

const ON_A_DOT = 4;
const BESIDE_A_LABEL = 5;
const NEAR_A_DOT = 14;
const EDGE = 0.05; // of the width or height: a word that is picked further out is centred
const SETTLING_DELAY = 200; // milliseconds
const ZOOMS = [0.02, 5000];
const FEWEST_AROUND = 16; // Framing leaves about so many mapped words in view, or more.

const mappedIds = Array.from({ length: mapped }, (_, id) => id);

export class WordMap {
  /** `onMove` is called whenever the user pans or zooms. */
  constructor(canvas, onMove) {
    Object.assign(this, { canvas, onMove, marked: [] });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.repaint());
  }

  /**
   * Show a layout, or the loss curve if there is none. The `marked` words are stressed, and joined
   * to the `chosen` one if there is one. A `view` is {x, y, zoom}, where a zoom of 1 fits the whole
   * map, with `isZoomed` if the user chose that zoom. Without a view, the map frames those words on
   * whatever screen it has.
   */
  show({ layout, chosen, marked, view }) {
    const isSameMap = layout && layout === this.layout;
    const before = isSameMap && { picture: this.composed ?? this.earlier, zoom: this.view.zoom };
    Object.assign(this, { layout, chosen, marked, ownView: view });
    this.whole = layout && this.boundsOf(mappedIds, layout.hasAxes);
    this.redraw();
    // On a small map, picking a word leaves the labels where they were.
    if (this.isSmall && before && before.zoom === this.view.zoom) this.earlier = before.picture;
  }

  get size() {
    return { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
  }

  get isSmall() {
    return canLabelAll(mapped, this.size.width, this.size.height);
  }

  boundsOf(ids, withOrigin = false) {
    const [[left, right], [bottom, top]] = [this.layout.xs, this.layout.ys].map((axis) =>
      [Math.min, Math.max].map((pick) =>
        ids.reduce((most, id) => pick(most, axis[id]), withOrigin ? 0 : axis[ids[0]])
      )
    );
    return { x: (left + right) / 2, y: (bottom + top) / 2, across: right - left, up: top - bottom };
  }

  /** The pixels for one unit at which these bounds fit, with a margin for labels. */
  fittingScale({ across, up }, margin = 0.04) {
    const { width, height } = this.size;
    const inner = (side, least) => Math.max(1, side - 2 * Math.max(least, margin * side));
    const scale = Math.min(inner(width, 36) / across, inner(height, 20) / up);
    return Number.isFinite(scale) ? scale : undefined;
  }

  get wholeScale() {
    return this.fittingScale(this.whole) ?? 100;
  }

  get wholeView() {
    return { x: this.whole.x, y: this.whole.y, zoom: 1 };
  }

  get view() {
    if (this.ownView) return this.ownView;
    const ids = this.chosen === undefined ? this.marked : [this.chosen, ...this.marked];
    // A small map that has room for every label stays as it is.
    if (!ids.length || (this.isSmall && ids.every((id) => id < mapped))) return this.wholeView;
    const bounds = this.boundsOf(ids);
    const zoom = (this.fittingScale(bounds, 0.12) ?? Infinity) / this.wholeScale;
    const closest = Math.max(1, Math.sqrt(mapped / FEWEST_AROUND));
    return { x: bounds.x, y: bounds.y, zoom: Math.min(closest, zoom) };
  }

  /** Labels ride along with their dots, which is quick and steady. After a zoom they are placed anew. */
  moveTo(view) {
    if (view.zoom !== this.view.zoom) {
      clearTimeout(this.settling);
      this.settling = setTimeout(() => this.redraw(), SETTLING_DELAY);
    }
    const before = this.composed ?? this.earlier;
    this.ownView = view;
    this.redraw();
    this.earlier = before;
    this.onMove();
  }

  fit() {
    if (!this.layout) return;
    this.moveTo(this.wholeView);
    this.redraw();
  }

  pan(dx, dy) {
    if (!this.layout) return;
    const { view } = this;
    const scale = this.wholeScale * view.zoom;
    this.moveTo({ ...view, x: view.x - dx / scale, y: view.y + dy / scale });
  }

  /** Move the user's own view, without zooming, if the chosen word is out of it or at its edge. */
  reveal(edge = EDGE) {
    if (!this.ownView) return;
    const { ownView, size: { width, height } } = this;
    const [x, y] = [this.layout.xs[this.chosen], this.layout.ys[this.chosen]];
    const offCentre = Math.max(Math.abs(x - ownView.x) / width, Math.abs(y - ownView.y) / height);
    if (offCentre * this.wholeScale * ownView.zoom < 0.5 - edge) return;
    this.moveTo({ ...ownView, x, y });
    this.redraw();
  }

  /** Zoom about the chosen word if that is in view, or else about the middle. */
  zoom(factor) {
    const middle = { x: this.size.width / 2, y: this.size.height / 2 };
    this.zoomAbout(this.picture.dots?.find(({ id }) => id === this.chosen) ?? middle, factor);
  }

  /** Zoom about a point, which stays where it is. */
  zoomAbout({ x, y }, factor) {
    if (!this.layout) return;
    const [dx, dy] = [x - this.size.width / 2, y - this.size.height / 2];
    const { view } = this;
    const zoom = withinZooms(view.zoom * factor);
    const shift = (1 / view.zoom - 1 / zoom) / this.wholeScale;
    this.moveTo({ x: view.x + dx * shift, y: view.y - dy * shift, zoom, isZoomed: true });
  }

  /**
   * The dot of the word at a point. Labels and their dots are drawn over the other dots, so they
   * come first. A finger cannot aim at one small dot in a crowd, so it may miss them by more.
   */
  dotAt(point, isFinger = false) {
    const { dots = [], labels = [] } = this.picture;
    const nearest = (some, reach) =>
      some.filter((dot) => between(dot, point) <= reach)
        .sort((a, b) => between(a, point) - between(b, point))[0];
    const labelled = (reach) => labels.find((label) => isWithin(reach, label, point))?.dot;
    const [dotReach, labelReach] = isFinger ? [NEAR_A_DOT, BESIDE_A_LABEL] : [ON_A_DOT, 0];
    return labelled(0) ?? nearest(labels.map(({ dot }) => dot), dotReach) ??
      labelled(labelReach) ?? nearest(dots, NEAR_A_DOT);
  }

  hover(point) {
    const dot = point && this.dotAt(point);
    if (dot === this.hovered) return;
    this.hovered = dot;
    this.canvas.style.cursor = dot ? "pointer" : "";
    this.repaint();
  }

  get picture() {
    return (this.composed ??= this.compose());
  }

  compose() {
    const { width, height } = this.size;
    if (!this.layout) return lossPicture(losses, width, height);
    const { view, layout: { xs, ys, hasAxes } } = this;
    const scale = this.wholeScale * view.zoom;
    const origin = { x: width / 2 - view.x * scale, y: height / 2 + view.y * scale };
    const dotOf = (id) => ({ id, x: origin.x + xs[id] * scale, y: origin.y - ys[id] * scale });
    const stressed = new Set([this.chosen, ...this.marked]);
    return mapPicture({
      width,
      height,
      plain: mappedIds.filter((id) => !stressed.has(id)).map(dotOf),
      marked: this.marked.map(dotOf),
      chosen: this.chosen === undefined ? undefined : dotOf(this.chosen),
      axes: hasAxes ? { origin, scale } : undefined,
      earlier: this.earlier,
    });
  }

  redraw() {
    this.composed = this.earlier = this.hovered = undefined;
    this.repaint();
  }

  repaint() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      if (!this.size.width || !this.size.height) return;
      const { picture, hovered } = this;
      const shapes = [...picture.shapes, ...(hovered ? hoverShapes(picture, hovered) : [])];
      paint(this.canvas, { ...picture, shapes }, devicePixelRatio);
    });
  }
}

export const withinZooms = (zoom) => Math.min(ZOOMS[1], Math.max(ZOOMS[0], zoom));
