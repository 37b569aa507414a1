// The picture of the map: a dot for each word in view, and labels for as many as there is room for.

import { axesThrough } from "./charts.js";
import { LabelSheet } from "./labels.js";
import { mapped, words } from "./model.js";
import { caption, dots, line, textWidth } from "./picture.js";

const LONGEST_LABEL = 30;
const MOST_LABELS = 400;
const MOST_ALL_LABELLED = 160;
const PIXELS_A_FORCED_LABEL = 1300;
const PIXELS_A_SPARE_LABEL = 3600;
const PIXELS_A_ROOMY_LABEL = 9000;

const labelSizes = new Map();

/** A word as a label. A long one is cut between letters, and what XML forbids is replaced. */
function labelText(id) {
  const word = words[id].replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
  if (word.length <= LONGEST_LABEL) return word;
  return word.slice(0, new Intl.Segmenter().segment(word).containing(LONGEST_LABEL).index) + "…";
}

function labelSize(id, style) {
  const key = `${id} ${style.size} ${style.bold}`;
  if (!labelSizes.has(key)) {
    const text = labelText(id);
    // Thai and Bengali need room for the marks above and below their letters.
    const lineHeight = /[\u0900-\u0fff]/.test(text) ? 1.5 : /[^ -~]/.test(text) ? 1.3 : 1.15;
    labelSizes.set(key, { width: textWidth(text, style), height: lineHeight * style.size });
  }
  return labelSizes.get(key);
}

/** Whether so many words can all have a label in a picture of this size. */
export const canLabelAll = (count, width, height) =>
  count <= Math.min(MOST_ALL_LABELLED, width * height / PIXELS_A_FORCED_LABEL);

/**
 * The picture, with its `labels` and `dots` for pointing at.
 *
 * `plain` and `marked` are dots, each {id, x, y}, most frequent first. Lines join `chosen`, if
 * there is one, to the marked dots. `axes` is {origin, scale} for a layout that has them.
 * `earlier` is the picture before, if its labels are to stay by their dots.
 */
export function mapPicture({ width, height, plain, marked, chosen, axes, earlier }) {
  const inView = ({ x, y }) => x >= 0 && x <= width && y >= 0 && y <= height;
  const stressed = (chosen ? [chosen, ...marked] : marked).filter(inView);
  const others = plain.filter(inView);
  const count = stressed.length + others.length;
  const isRoomy = width * height / count > PIXELS_A_ROOMY_LABEL;
  const labelsAll = canLabelAll(isRoomy ? count : mapped, width, height);
  const [smallest, usual, largest] = Math.min(width, height) < 480 ? [11, 12, 14] : [14, 14, 16];
  const size = isRoomy ? largest : labelsAll ? smallest : usual;
  const colourOf = new Map(stressed.map((dot) => [dot, dot === chosen ? "chosen" : "near"]));
  const plainStyle = { size, colour: stressed.length ? "quiet" : "ink" };
  const styleOf = (dot) =>
    colourOf.has(dot)
      ? { size: labelsAll ? size : size + 1, bold: true, colour: colourOf.get(dot) }
      : plainStyle;
  const sizeOf = (dot) => labelSize(dot.id, styleOf(dot));

  const scale = axes
    ? axesThrough(axes.origin, axes.scale, width, height)
    : { shapes: [], boxes: [] };
  const sheet = new LabelSheet(width, height, sizeOf, scale.boxes);
  const forced = labelsAll ? [...stressed, ...others] : stressed;
  if (earlier) sheet.labelAgain(forced, earlier.labels);
  else sheet.labelAll(forced);
  // Fewer labels around a chosen word leave its neighbours easy to see.
  const room = width * height / PIXELS_A_SPARE_LABEL / (chosen ? 2 : 1) * (14 / size) ** 2;
  for (const dot of labelsAll ? [] : others) {
    if (sheet.labels.length >= stressed.length + Math.min(room, MOST_LABELS)) break;
    sheet.labelIfRoom(dot);
  }

  const { labels } = sheet;
  const labelled = new Set(labels.map(({ dot }) => dot));
  const shapes = [
    ...scale.shapes,
    dots(others.filter((dot) => !labelled.has(dot)), "dot", width * height / count < 500 ? 1.3 : 2),
    ...(chosen ? marked.map((dot) => line([chosen, dot], "link")) : []),
    ...labels.filter(({ leader }) => leader).map(({ leader, dot }) =>
      line([leader.from, leader.to], colourOf.get(dot) ?? "quiet", 0.8)
    ),
    ...labels.map((label) => {
      const { left, right, top, bottom, anchor, dot } = label;
      const x = { start: left, middle: (left + right) / 2, end: right }[anchor];
      return caption(labelText(dot.id), x, (top + bottom) / 2, anchor, styleOf(dot));
    }),
    dots(others.filter((dot) => labelled.has(dot)), "labelled", isRoomy ? 3 : 2.4),
    dots(stressed.filter((dot) => dot !== chosen), "near", 3.4),
    dots(stressed.filter((dot) => dot === chosen), "chosen", 4.2),
  ];
  return { width, height, shapes, labels, dots: [...stressed, ...others] };
}

/** The shapes that show which word the pointer is on. */
export function hoverShapes(picture, dot) {
  const ring = [dots([dot], "ink", 5), dots([dot], "paper", 2.5)];
  if (picture.labels.some((label) => label.dot === dot)) return ring;
  const [dx, anchor] = dot.x < picture.width / 2 ? [10, "start"] : [-10, "end"];
  const style = { size: 15, bold: true, colour: "ink", halo: 10 };
  return [caption(labelText(dot.id), dot.x + dx, dot.y, anchor, style), ...ring];
}
