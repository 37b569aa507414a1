// A picture is its width, its height and a list of shapes. It is painted on a canvas or written as
// SVG, so that what is saved or printed is what was on the screen. Colours are named in style.css.

const FONT = 'Arial, Helvetica, "Noto Sans Thai", "Leelawadee UI", Thonburi, ' +
  '"Noto Sans Bengali", "Nirmala UI", sans-serif';
const HALO = 3;
const PNG_WIDTH = 3000;
const CANVAS_ALIGNMENT = { start: "left", middle: "center", end: "right" };

export const line = (points, colour, width = 1) => ({ kind: "line", points, colour, width });

export const dots = (points, colour, radius) => ({ kind: "dots", points, colour, radius });

/** Text whose middle is at `y`. The style has `size` and `colour`, and may have `bold`. */
export const caption = (text, x, y, anchor, style) => {
  const baseline = y + 0.35 * style.size;
  return { kind: "text", text, x, y: baseline, anchor, ...style };
};

const fontOf = ({ size, bold }) => `${bold ? "bold " : ""}${size}px ${FONT}`;
const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, style) {
  ruler.font = fontOf(style);
  return ruler.measureText(text).width;
}

/** The colours that apply to an element. Those of #printed are always the ones for white paper. */
function paletteOf(element) {
  const style = getComputedStyle(element);
  return (name) => style.getPropertyValue(`--${name}`).trim();
}

const paperPalette = () => paletteOf(document.getElementById("printed"));

export function paint(canvas, picture, pixelRatio, palette = paletteOf(canvas)) {
  canvas.width = Math.round(picture.width * pixelRatio);
  canvas.height = Math.round(picture.height * pixelRatio);
  const context = canvas.getContext("2d");
  context.fillStyle = palette("paper");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(pixelRatio, pixelRatio);
  context.lineJoin = "round";
  for (const shape of picture.shapes) {
    context.fillStyle = context.strokeStyle = palette(shape.colour);
    if (shape.kind === "line") {
      context.beginPath();
      for (const { x, y } of shape.points) context.lineTo(x, y);
      context.lineWidth = shape.width;
      context.stroke();
    } else if (shape.kind === "dots") {
      paintDots(context, shape);
    } else {
      context.font = fontOf(shape);
      context.textAlign = CANVAS_ALIGNMENT[shape.anchor];
      context.strokeStyle = palette("paper");
      context.lineWidth = shape.halo ?? HALO;
      context.strokeText(shape.text, shape.x, shape.y);
      context.fillText(shape.text, shape.x, shape.y);
    }
  }
}

function paintDots(context, { points, radius }) {
  // Squares are much quicker than discs, and look the same in such a crowd.
  const crowded = points.length > 5000;
  for (const { x, y } of points) {
    if (crowded) {
      context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    } else {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

function svgElement(tag, attributes, children = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
  }
  for (const child of children) element.append(child);
  return element;
}

function svgShape(shape, palette) {
  const colour = palette(shape.colour);
  if (shape.kind === "line") {
    const points = shape.points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
    const stroke = { stroke: colour, "stroke-width": shape.width, "stroke-linejoin": "round" };
    return svgElement("polyline", { points, fill: "none", ...stroke });
  }
  if (shape.kind === "dots") {
    const circle = ({ x, y }) => svgElement("circle", { cx: x, cy: y, r: shape.radius });
    return svgElement("g", { fill: colour }, shape.points.map(circle));
  }
  const font = { "font-size": shape.size, "font-weight": shape.bold ? "bold" : "normal" };
  const place = { x: shape.x, y: shape.y, "text-anchor": shape.anchor };
  const text = (paint) => svgElement("text", { ...place, ...paint }, [shape.text]);
  // The halo is a copy beneath. A program that lacks paint-order would put a stroke over the text.
  const stroke = { stroke: palette("paper"), "stroke-width": HALO, "stroke-linejoin": "round" };
  const halo = text({ fill: "none", ...stroke, "aria-hidden": true });
  return svgElement("g", font, [halo, text({ fill: colour })]);
}

/** An SVG element: on white, or in the page's own colours if it is to be shown `onScreen`. */
export function asSvg({ width, height, shapes }, { onScreen = false } = {}) {
  const palette = onScreen ? (name) => `var(--${name})` : paperPalette();
  const paper = onScreen ? [] : [svgElement("rect", { width, height, fill: palette("paper") })];
  const frame = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT };
  const drawn = shapes.map((shape) => svgShape(shape, palette));
  return svgElement("svg", frame, [...paper, ...drawn]);
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveSvg(picture, name) {
  const text = new XMLSerializer().serializeToString(asSvg(picture));
  download(new Blob([text], { type: "image/svg+xml" }), `${name}.svg`);
}

export function savePng(picture, name) {
  const canvas = document.createElement("canvas");
  paint(canvas, picture, PNG_WIDTH / Math.max(picture.width, picture.height), paperPalette());
  canvas.toBlob((blob) => download(blob, `${name}.png`));
}
