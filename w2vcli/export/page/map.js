"use strict";

const LABEL_HEIGHT = 22; // Room for the marks above and below Thai and Bengali letters.
const LONGEST_LABEL = 30;
const MOST_LABELS = 400;
const CELL = 6;
const PICK_RADIUS = 12;

/** The canvas: a dot for each word, and a label wherever there is room for one. */
class WordMap {
  constructor(canvas, toolbar, words, onPick) {
    this.toolbar = toolbar;
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.words = words;
    this.onPick = onPick;
    this.texts = [];
    this.labels = [];
    this.view = { x: 0, y: 0, zoom: 1 };
    this.chosen = this.hovered = -1;
    this.marked = [];
    this.family = getComputedStyle(canvas).fontFamily;
    this.listen();
  }

  setLayout([xs, ys]) {
    this.xs = xs;
    this.ys = ys;
    this.extent = [xs, ys].map((axis) => 2 * axis.reduce((a, b) => Math.max(a, b), 0.05));
    this.fit();
  }

  /** Stress the `marked` words, and join them to the `chosen` one if there is one. */
  mark(chosen, marked) {
    this.chosen = chosen;
    this.marked = marked;
    this.redraw();
  }

  fit() {
    this.view = { x: 0, y: 0, zoom: 1 };
    this.redraw();
  }

  /** Centre on a word, close enough to read the nearer of its marked neighbours. */
  flyTo(id) {
    const [x, y] = [this.xs[id], this.ys[id]];
    const distances = this.marked.map((other) => Math.hypot(this.xs[other] - x, this.ys[other] - y));
    const median = distances.sort((a, b) => a - b)[distances.length >> 1] || 0.02;
    const zoom = Math.min(40, 0.11 / median);
    this.view = zoom > 1.5 ? { x, y, zoom } : { x: 0, y: 0, zoom: 1 };
    this.redraw();
  }

  /** Pixels for one unit of the layout. */
  get scale() {
    const { clientWidth, clientHeight } = this.canvas;
    const fitting = Math.min((clientWidth - 120) / this.extent[0], (clientHeight - 100) / this.extent[1]);
    return Math.max(1, fitting) * this.view.zoom;
  }

  pan(dx, dy) {
    this.view.x -= dx / this.scale;
    this.view.y += dy / this.scale;
    this.redraw();
  }

  /** Zoom about a point, which stays where it is. */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const [dx, dy] = [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2];
    this.pan(-dx, -dy);
    this.view.zoom = Math.min(2000, Math.max(0.5, this.view.zoom * factor));
    this.pan(dx, dy);
  }

  /** The word whose label, or else whose dot, is at a point; -1 if none is. */
  pick(x, y) {
    const under = (box) => x >= box.x && x <= box.x + box.width && Math.abs(y - box.y) <= LABEL_HEIGHT / 2;
    const label = this.labels.find(under);
    if (label) return label.id;
    let [best, least] = [-1, PICK_RADIUS];
    this.screenX?.forEach((dotX, id) => {
      const distance = Math.hypot(dotX - x, this.screenY[id] - y);
      if (distance < least) [best, least] = [id, distance];
    });
    return best;
  }

  listen() {
    const canvas = this.canvas;
    const pointers = new Map();
    let travelled = 0;
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      if (!pointers.size) travelled = 0;
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      if (!pointers.has(pointerId)) return this.hover(this.pick(x, y));
      const [lastX, lastY] = pointers.get(pointerId);
      pointers.set(pointerId, [x, y]);
      travelled += Math.hypot(x - lastX, y - lastY);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      if (!other) return this.pan(x - lastX, y - lastY);
      const apart = (a, b) => Math.hypot(a - other[0], b - other[1]) || 1;
      this.zoom(apart(x, y) / apart(lastX, lastY), ...other);
    });
    canvas.addEventListener("pointerup", (event) => {
      const wasDown = pointers.delete(event.pointerId);
      if (wasDown && travelled < 5) this.onPick(this.pick(event.offsetX, event.offsetY));
    });
    canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("pointerleave", () => this.hover(-1));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY);
    }, { passive: false });
    canvas.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[key];
      const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[key];
      if (step) this.pan(...step);
      if (factor) this.zoom(factor);
    });
  }

  hover(id) {
    if (id === this.hovered) return;
    this.hovered = id;
    this.canvas.style.cursor = id < 0 ? "" : "pointer";
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { canvas, context, view, scale } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const style = getComputedStyle(canvas);
    const [paper, ink, quiet, dot, near, chosen] = ["paper", "ink", "quiet", "dot", "near", "chosen"]
      .map((name) => style.getPropertyValue(`--${name}`));
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    const xs = (this.screenX = this.xs.map((x) => width / 2 + (x - view.x) * scale));
    const ys = (this.screenY = this.ys.map((y) => height / 2 - (y - view.y) * scale));
    const isVisible = (id) => xs[id] >= 0 && xs[id] < width && ys[id] >= 0 && ys[id] < height;
    const visible = [...xs.keys()].filter(isVisible);
    const stressed = new Set([this.chosen, ...this.marked].filter(isVisible));

    context.fillStyle = dot;
    // Squares on whole pixels need no smoothing, which keeps a crowded frame quick.
    if (visible.length < 1500) visible.forEach((id) => this.disc(id, 2.5));
    else visible.forEach((id) => context.fillRect(Math.round(xs[id]) - 1, Math.round(ys[id]) - 1, 2, 2));
    if (this.chosen >= 0) this.drawLinks(near);
    const colourOf = (id) => (id === this.chosen ? chosen : near);
    for (const id of stressed) {
      context.fillStyle = colourOf(id);
      this.disc(id, 4);
    }

    this.labels = this.placeLabels(stressed, visible, width, height);
    Object.assign(context, { textBaseline: "middle", strokeStyle: paper, lineWidth: 3, lineJoin: "round" });
    for (const label of this.labels) {
      const plain = stressed.size ? quiet : ink;
      this.write(label, label.bold ? colourOf(label.id) : label.id === this.hovered ? near : plain);
    }
    if (this.hovered >= 0 && !this.labels.some(({ id }) => id === this.hovered)) {
      context.lineWidth = 10;
      this.write({ id: this.hovered, x: xs[this.hovered] + 8, y: ys[this.hovered], bold: true }, ink);
    }
  }

  disc(id, radius) {
    this.context.beginPath();
    this.context.arc(this.screenX[id], this.screenY[id], radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  drawLinks(colour) {
    const { context, screenX, screenY, chosen } = this;
    context.beginPath();
    for (const id of this.marked) {
      context.moveTo(screenX[chosen], screenY[chosen]);
      context.lineTo(screenX[id], screenY[id]);
    }
    Object.assign(context, { strokeStyle: colour, globalAlpha: 0.3 });
    context.stroke();
    context.globalAlpha = 1;
  }

  /** Label the stressed words and then the most frequent, on a grid that keeps labels apart. */
  placeLabels(stressed, visible, width, height) {
    const columns = Math.ceil(width / CELL);
    const taken = new Uint8Array(columns * Math.ceil(height / CELL));
    const cellOf = (x, y) => Math.floor(y / CELL) * columns + Math.floor(x / CELL);
    const [toolbarLeft, toolbarBottom] = [this.toolbar.offsetLeft, this.toolbar.offsetTop + this.toolbar.offsetHeight];
    const claim = (x, y, length) => {
      const [top, bottom] = [y - LABEL_HEIGHT / 2, y + LABEL_HEIGHT / 2];
      if (x < 0 || x + length >= width || top < 0 || bottom >= height) return false;
      if (x + length > toolbarLeft && top < toolbarBottom) return false;
      // A cell of space after each label, or two Thai words would read as one.
      const span = cellOf(x + length, y) - cellOf(x, y) + 2;
      const starts = [];
      for (let cell = cellOf(x, top); cell <= cellOf(x, bottom); cell += columns) {
        for (let i = cell; i < cell + span; i++) if (taken[i]) return false;
        starts.push(cell);
      }
      starts.forEach((cell) => taken.fill(1, cell, cell + span));
      return true;
    };
    const labels = [];
    for (const id of [...stressed, ...visible.filter((id) => !stressed.has(id))]) {
      const [dotX, dotY, bold] = [this.screenX[id], this.screenY[id], stressed.has(id)];
      // In a crowd a label has one place to try, and most words are passed over unmeasured.
      const crowded = !bold && visible.length > MOST_LABELS / 2;
      if (crowded && taken[cellOf(dotX + 6, dotY)]) continue;
      const length = this.text(id).width * (bold ? 1.2 : 1);
      const places = [[6, 0], [-12 - length, 0], [-length / 2, -17], [-length / 2, 17], [6, -26], [6, 26], [-6 - length, -26], [-6 - length, 26]];
      const place = places.slice(0, crowded ? 1 : bold ? 8 : 4).find(([dx, dy]) => claim(dotX + dx, dotY + dy, length));
      if (place) labels.push({ id, x: dotX + place[0], y: dotY + place[1], width: length, bold });
      // Once the first has its label, no other may cover the dot of a stressed word.
      if (labels.length === 1) stressed.forEach((dot) => (taken[cellOf(this.screenX[dot], this.screenY[dot])] = 1));
      if (labels.length === MOST_LABELS) break;
    }
    return labels;
  }

  /** A word's label and its width. A long word is cut between letters, never before a mark. */
  text(id) {
    if (!this.texts[id]) {
      let label = this.words[id];
      if (label.length > LONGEST_LABEL) {
        label = label.slice(0, new Intl.Segmenter().segment(label).containing(LONGEST_LABEL).index) + "…";
      }
      this.context.font = `14px ${this.family}`;
      this.texts[id] = { label, width: this.context.measureText(label).width };
    }
    return this.texts[id];
  }

  write({ id, x, y, bold }, colour) {
    const { label } = this.text(id);
    this.context.font = `${bold ? "bold 15px" : "14px"} ${this.family}`;
    this.context.fillStyle = colour;
    this.context.strokeText(label, x, y);
    this.context.fillText(label, x, y);
  }
}
