// Scales: the loss curve, and the axes of a model that is drawn as it is.

import { overlap } from "./labels.js";
import { caption, dots, line, textWidth } from "./picture.js";

/** A round step that cuts `span` into at most `most` parts. */
function tickStep(span, most) {
  const power = 10 ** Math.floor(Math.log10(span / most));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= span / most * 0.999);
}

/** The multiples of `step` from `low` to `high`, each with its text. */
function ticks(low, high, step) {
  const [first, last] = [Math.ceil(low / step - 1e-6), Math.floor(high / step + 1e-6)];
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-6));
  return Array.from({ length: last - first + 1 }, (_, i) => {
    const value = (first + i) * step;
    const text = decimals > 6 || step > 1e6 ? value.toPrecision(3) : value.toFixed(decimals);
    return { value, text: text.replace("-", "−") };
  });
}

/** The loss of each epoch. The lettering grows with the picture. */
export function lossPicture(losses, width, height) {
  const size = Math.max(11, Math.min(26, width / 28, height / 20));
  const style = { size, colour: "ink" };
  // The scale starts at zero, or a curve that levels off would seem to reach it.
  const [least, most] = [Math.min, Math.max].map((pick) => losses.reduce((a, b) => pick(a, b), 0));
  const step = tickStep(most - least || 1, Math.min(8, height / size / 3));
  const low = Math.floor(least / step) * step;
  const high = Math.max(low + step, Math.ceil(most / step) * step);
  const levels = ticks(low, high, step);
  const left = 1.5 * size + Math.max(...levels.map(({ text }) => textWidth(text, style)));
  const [right, top, bottom] = [width - 1.5 * size, 2.8 * size, height - 3.2 * size];
  const xOf = (epoch) => left + (right - left) * epoch / losses.length;
  const yOf = (loss) => bottom - (bottom - top) * (loss - low) / (high - low);
  const epochStep = Math.max(1, tickStep(losses.length, Math.min(10, width / size / 5)));
  const curve = losses.map((loss, epoch) => ({ x: xOf(epoch + 1), y: yOf(loss) }));
  const shapes = [
    ...levels.flatMap(({ value, text }) => [
      line([{ x: left, y: yOf(value) }, { x: right, y: yOf(value) }], "rule"),
      caption(text, left - size / 2, yOf(value), "end", style),
    ]),
    ...ticks(0, losses.length, epochStep).flatMap(({ value, text }) => [
      line([{ x: xOf(value), y: bottom }, { x: xOf(value), y: bottom + size / 3 }], "quiet"),
      caption(text, xOf(value), bottom + 1.1 * size, "middle", style),
    ]),
    line([{ x: left, y: top }, { x: left, y: bottom }, { x: right, y: bottom }], "quiet"),
    line(curve, "near", size / 6),
    dots(losses.length <= 30 ? curve : [], "near", size / 5),
    caption(lossSummary(losses), size, 1.2 * size, "start", { ...style, bold: true }),
    caption("Epoch", (left + right) / 2, bottom + 2.4 * size, "middle", style),
  ];
  return { width, height, shapes };
}

export function lossSummary(losses) {
  const [first, last] = [losses[0].toFixed(3), losses.at(-1).toFixed(3)];
  if (losses.length === 1) return `Loss: ${first} in one epoch`;
  return `Loss: ${first} to ${last} in ${losses.length.toLocaleString("en")} epochs`;
}

/**
 * Axes through `origin`, with `scale` pixels to a unit, and the boxes that their numbers take.
 * An axis that would be out of view stays at the nearest edge.
 */
export function axesThrough(origin, scale, width, height) {
  const style = { size: 11, colour: "quiet" };
  const step = tickStep(Math.min(width, height) / scale, 8);
  const across = ticks((20 - origin.x) / scale, (width - 20 - origin.x) / scale, step);
  const up = ticks((origin.y + 10 - height) / scale, (origin.y - 10) / scale, step);
  const widest = Math.max(0, ...up.map(({ text }) => textWidth(text, style)));
  const crossing = {
    x: Math.max(widest + 10, Math.min(width - 4, origin.x)),
    y: Math.max(4, Math.min(height - 20, origin.y)),
  };
  const shapes = [
    line([{ x: 0, y: crossing.y }, { x: width, y: crossing.y }], "axis"),
    line([{ x: crossing.x, y: 0 }, { x: crossing.x, y: height }], "axis"),
  ];
  const boxes = [];
  const number = (text, x, y) => {
    const half = textWidth(text, style) / 2;
    const box = { left: x - half, right: x + half, top: y - 7, bottom: y + 7 };
    if (boxes.some((other) => overlap(other, box))) return;
    shapes.push(caption(text, x, y, "middle", style));
    boxes.push(box);
  };
  for (const { value, text } of across) {
    const x = origin.x + value * scale;
    shapes.push(line([{ x, y: crossing.y - 3 }, { x, y: crossing.y + 3 }], "axis"));
    number(value ? text : "0", value ? x : x - 9, crossing.y + 12);
  }
  for (const { value, text } of up) {
    const y = origin.y - value * scale;
    shapes.push(line([{ x: crossing.x - 3, y }, { x: crossing.x + 3, y }], "axis"));
    // Where the axes cross at the origin, the 0 of the other axis takes this one's place.
    number(text, crossing.x - 7 - textWidth(text, style) / 2, y);
  }
  return { shapes, boxes };
}
