// Where labels go. No label overlaps another or covers a labelled dot. A label either touches its
// dot and is nearer to it than to any other labelled dot, or a leader line joins the two.
// plotting/labels.py keeps the same rules for figures.

const GAP = 6; // from the centre of a dot to the label that touches it
const DOT_ROOM = 4;
const AMBIGUOUS_WITHIN = 10;
const SPACE = 6; // Without it, two Thai words in a row would read as one.
const REACHES = [16, 26, 38, 52, 68, 86, 106, 130, 160, 200, 250, 320];
// Costs, and the temperatures of annealing, are in pixels of leader line.
const OVERLAPPING = 700;
const CROSSING_A_LABEL = 500;
const CROSSING_A_LEADER = 70;
const PASSING_A_DOT = 80;
const STANDING_BY_A_DOT = 10;
const HOTTEST = 150;
const COLDEST = 5;
const MOVES_A_LEADER = 3000;
const MOST_MOVES = 200_000;
const TRIES_A_TURN = 20;

// Beside a dot is best, then above or below it, then at a corner.
const TOUCHING = [0, 180, 270, 90, 315, 45, 225, 135].map(directionOf);
const AROUND = Array.from({ length: 36 }, (_, i) => directionOf(i * 10));

/** A direction from a dot, and the share of a label in that direction that lies left of its end. */
function directionOf(degrees) {
  const [dx, dy] = [Math.cos(degrees * Math.PI / 180), Math.sin(degrees * Math.PI / 180)];
  const [anchor, shift] = dx > 0.3 ? ["start", 0] : dx < -0.3 ? ["end", 1] : ["middle", 0.5];
  return { dx, dy, anchor, shift };
}

export const between = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

export function isWithin(distance, box, { x, y }) {
  if (y < box.top - distance || y > box.bottom + distance) return false;
  const dx = Math.max(box.left - x, 0, x - box.right);
  const dy = Math.max(box.top - y, 0, y - box.bottom);
  return dx * dx + dy * dy <= distance * distance;
}

export const overlap = (a, b) =>
  a.left < b.right + SPACE && b.left < a.right + SPACE && a.top < b.bottom && b.top < a.bottom;

/** How far a point is to one side of the endless line through a leader. */
const side = ({ from, dx, dy }, x, y) => dx * (y - from.y) - dy * (x - from.x);

const separates = (a, b) => side(a, b.from.x, b.from.y) * side(a, b.to.x, b.to.y) < -0.01;

const leadersCross = (a, b) => overlap(a, b) && separates(a, b) && separates(b, a);

function enters(leader, box) {
  if (!overlap(leader, box)) return false;
  const { left, right } = box;
  const [top, bottom] = [box.top - 1, box.bottom + 1];
  return side(leader, left, top) * side(leader, right, bottom) < 0 ||
    side(leader, left, bottom) * side(leader, right, top) < 0;
}

const passes = (leader, dot) =>
  isWithin(DOT_ROOM, leader, dot) && Math.abs(side(leader, dot.x, dot.y)) < DOT_ROOM &&
  between(leader.from, dot) > DOT_ROOM;

/** What it costs that two labels are both drawn. */
function tangle(a, b) {
  if (!overlap(a.extent, b.extent)) return 0;
  return (overlap(a, b) ? OVERLAPPING : 0) +
    (a.leader && enters(a.leader, b) ? CROSSING_A_LABEL : 0) +
    (b.leader && enters(b.leader, a) ? CROSSING_A_LABEL : 0) +
    (a.leader && b.leader && leadersCross(a.leader, b.leader) ? CROSSING_A_LEADER : 0);
}

/** Numbers from 0 to 1 that are the same on every visit, so that a link shows the same picture. */
function repeatableRandom() {
  let state = 1;
  return () => (state = state * 48271 % 2147483647) / 2147483647;
}

/**
 * The labels of one picture. A dot is {id, x, y}, and `sizeOf(dot)` is {width, height}. A label is
 * a box, with its `dot`, the `anchor` of its text, and perhaps a `leader`.
 */
export class LabelSheet {
  labels = [];
  labelledDots = [];
  choices = new Map();

  constructor(width, height, sizeOf, reservedBoxes) {
    Object.assign(this, { width, height, sizeOf, reservedBoxes });
  }

  /** Label each of these dots, as far from it as need be. */
  labelAll(dots) {
    this.labelledDots.push(...dots);
    const crowding = new Map(dots.map((dot) => [
      dot,
      dots.reduce((sum, other) => sum + 1 / (20 + between(dot, other)), 0),
    ]));
    for (const dot of [...dots].sort((a, b) => crowding.get(b) - crowding.get(a))) this.place(dot);
    this.anneal();
    // Each label now takes the best place that the others leave, which also ends any overlap.
    for (const { dot } of [...this.labels]) {
      this.labels.shift();
      this.place(dot);
    }
  }

  /** Put back the labels of a picture that has only been moved, and label what else came in. */
  labelAgain(dots, earlierLabels) {
    this.labelledDots.push(...dots);
    const earlier = new Map(earlierLabels.map((label) => [label.dot.id, label]));
    const homeless = [];
    for (const dot of dots) {
      const { direction, reach } = earlier.get(dot.id) ?? {};
      const label = reach && labelAt(dot, this.sizeOf(dot), direction, reach);
      if (label && this.isAllowed(label) && this.isFree(label)) this.labels.push(label);
      else homeless.push(dot);
    }
    for (const dot of homeless) this.place(dot);
  }

  /** Label a dot only if there is room right beside it. */
  labelIfRoom(dot) {
    if (this.labels.some((label) => isWithin(AMBIGUOUS_WITHIN, label, dot))) return;
    for (const direction of TOUCHING.slice(0, 2)) {
      const label = labelAt(dot, this.sizeOf(dot), direction, GAP);
      if (!this.labels.some((other) => tangle(label, other)) && this.isAllowed(label)) {
        this.labelledDots.push(dot);
        this.labels.push(label);
        return;
      }
    }
  }

  /** Give a dot the cheapest label that overlaps no other. */
  place(dot) {
    let [best, least] = [undefined, Infinity];
    for (const reach of [GAP, ...REACHES]) {
      for (const label of reach < least ? this.choicesAt(dot, reach) : []) {
        const cost = this.isFree(label) ? this.cost(label, least) : Infinity;
        if (cost < least) [best, least] = [label, cost];
      }
    }
    if (best) this.labels.push(best);
  }

  /** Untangle by simulated annealing: labels move at random, ever more seldom for the worse. */
  anneal() {
    const random = repeatableRandom();
    const anyOf = (list) => list[Math.floor(random() * list.length)];
    const { labels } = this;
    const moves = Math.min(
      MOST_MOVES,
      MOVES_A_LEADER * labels.filter(({ leader }) => leader).length,
    );
    for (let move = 0; move < moves; move += TRIES_A_TURN) {
      const temperature = HOTTEST * (COLDEST / HOTTEST) ** (move / moves);
      const turn = Math.floor(random() * labels.length);
      let cost = this.cost(labels[turn], Infinity);
      for (let attempt = 0; attempt < TRIES_A_TURN; attempt++) {
        const bearable = cost - temperature * Math.log(random());
        const reach = random() < 0.1 ? GAP : anyOf(REACHES);
        const label = reach < bearable && anyOf(this.choicesAt(labels[turn].dot, reach));
        const newCost = label ? this.cost(label, bearable) : Infinity;
        if (newCost < bearable) [labels[turn], cost] = [label, newCost];
      }
    }
  }

  /** The labels that a dot may have at `reach`, each with the cost that other labels leave alone. */
  choicesAt(dot, reach) {
    const key = dot.id * 1000 + reach;
    if (!this.choices.has(key)) {
      const labels = (reach === GAP ? TOUCHING : AROUND)
        .map((direction) => labelAt(dot, this.sizeOf(dot), direction, reach))
        .filter((label) => this.isAllowed(label));
      labels.forEach((label, rank) => (label.ownCost = this.ownCost(label, rank)));
      this.choices.set(key, labels);
    }
    return this.choices.get(key);
  }

  ownCost(label, rank) {
    if (!label.leader) return GAP + rank / 2;
    let cost = label.reach;
    for (const dot of this.labelledDots) {
      if (passes(label.leader, dot)) cost += PASSING_A_DOT;
      if (isWithin(1.5 * AMBIGUOUS_WITHIN, label, dot)) cost += STANDING_BY_A_DOT;
    }
    return cost;
  }

  /** A label's whole cost among the labels of other dots, counted no further than `enough`. */
  cost(label, enough) {
    let cost = label.ownCost;
    for (const other of this.labels) {
      if (cost >= enough) break;
      if (other.dot !== label.dot) cost += tangle(label, other);
    }
    return cost;
  }

  isAllowed(label) {
    const { left, right, top, bottom } = label;
    if (left < 2 || top < 0 || right > this.width - 2 || bottom > this.height) return false;
    return !this.labelledDots.some((dot) =>
      dot !== label.dot && isWithin(AMBIGUOUS_WITHIN, label, dot)
    ) &&
      !this.reservedBoxes.some((box) => overlap(box, label));
  }

  isFree(label) {
    return !this.labels.some((other) => overlap(other, label));
  }
}

/** The label that lies `reach` pixels from a dot, in a direction. */
function labelAt(dot, { width, height }, direction, reach) {
  const { dx, dy, anchor, shift } = direction;
  const lean = anchor === "middle" ? Math.sign(dy) : dy * (reach === GAP ? 1.2 : 0.6);
  const left = dot.x + reach * dx - width * shift;
  const top = dot.y + reach * dy - height * (1 - lean) / 2;
  const leader = reach === GAP ? undefined : leaderFrom(dot, dx, dy, reach - 1.5);
  const [right, bottom] = [left + width, top + height];
  const extent = {
    left: Math.min(left, dot.x),
    right: Math.max(right, dot.x),
    top: Math.min(top, dot.y),
    bottom: Math.max(bottom, dot.y),
  };
  return {
    left,
    right,
    top,
    bottom,
    extent,
    dot,
    anchor,
    leader,
    direction,
    reach,
    ownCost: reach,
  };
}

/** A line in the direction (dx, dy), with the box around it. */
function leaderFrom(from, dx, dy, length) {
  const to = { x: from.x + length * dx, y: from.y + length * dy };
  const [left, right] = [Math.min(from.x, to.x), Math.max(from.x, to.x)];
  return {
    left,
    right,
    top: Math.min(from.y, to.y),
    bottom: Math.max(from.y, to.y),
    from,
    to,
    dx,
    dy,
  };
}
