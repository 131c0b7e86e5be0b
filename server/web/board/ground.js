// What lies under the pieces: the grid, the escape line, the ground that the devil must spare, and sketches.

/** @import { Colour, Pen } from "./pen.js" */
/** @import { Position } from "./position.js" */
/** @import { Cell, Layer } from "../lib/types.js" */

const STAR = new Path2D("M12 2l2.9 6.6 7.1.7-5.4 4.8 1.6 7L12 17.4 5.8 21l1.6-7L2 9.3l7.1-.7z");

/**
 * The least of 1, 2, 5, 10, 20… cells that spans so many pixels.
 * @param {number} pixels
 * @param {number} scale
 */
export function roundStep(pixels, scale) {
  const decade = 10 ** Math.max(0, Math.floor(Math.log10(pixels / scale)));
  return decade * ([1, 2, 5].find((step) => step * decade * scale >= pixels) ?? 10);
}

/** The multiples of `step` in a range. @param {number} low @param {number} high @param {number} step */
export function multiples(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** The row and the column of the origin. @param {Pen} pen */
export function drawAxes(pen) {
  const { camera } = pen;
  const { left, right, bottom, top } = camera.bounds();
  const context = pen.ink("grid", 0.3);
  context.fillRect(...pen.rect(camera.cell(0, bottom), camera.cell(0, top)));
  context.fillRect(...pen.rect(camera.cell(left, 0), camera.cell(right, 0)));
}

/** @param {Pen} pen */
export function drawGrid(pen) {
  const { camera } = pen;
  const { left, right, bottom, top } = camera.bounds();
  const step = camera.scale >= 6 ? 1 : roundStep(48, camera.scale);
  const lines = pen.ink("grid", camera.scale * step < 20 ? 0.7 : 1);
  for (const u of multiples(left, right, step)) lines.fillRect(pen.crisp(camera.x(u - 0.5) - 0.5), 0, 1, camera.height);
  for (const v of multiples(bottom, top, step)) lines.fillRect(0, pen.crisp(camera.y(v - 0.5) - 0.5), camera.width, 1);
}

/** Everything at the escape distance or beyond is gold. @param {Pen} pen @param {number} escape */
export function drawEscape(pen, escape) {
  const { camera } = pen;
  const inside = pen.rect(camera.cell(1 - escape, 1 - escape), camera.cell(escape - 1, escape - 1));
  const cutsInside = Math.abs(camera.layer) < escape;
  const wash = pen.ink("gold", 0.13);
  wash.rect(0, 0, camera.width, camera.height);
  if (cutsInside) wash.rect(...inside);
  wash.fill("evenodd");
  if (cutsInside) pen.ink("gold", 1, { width: 2 }).strokeRect(...inside);
}

/** @param {Pen} pen @param {Position} position */
export function drawSpared(pen, position) {
  const { camera } = pen;
  const { mercy, timeline, round } = position;
  const context = pen.ink("angel", 0.3);
  if (mercy) {
    let last = "";
    for (const cell of timeline.path.slice(0, round)) {
      const margin = mercy[camera.cut] ?? 0;
      if (Math.abs(camera.depth(cell)) > margin || !camera.shows(cell, -(Math.max(...mercy) + 1) * camera.scale))
        continue;
      const [low, high] = [-1, 1].map((sign) => cell.map((value, axis) => value + sign * mercy[axis]));
      const rect = pen.rect(low, high);
      if (last !== (last = rect.join())) context.rect(...rect);
    }
  } else if (position.isOutOfPlanes()) {
    const { left, right, bottom, top } = camera.bounds();
    const ends = [-Infinity, ...position.planes.toSorted((a, b) => a - b), Infinity];
    for (let index = 1; index < ends.length; index++) {
      const [low, high] = [camera.cell(left, bottom), camera.cell(right, top)];
      [low[1], high[1]] = [Math.max(low[1], ends[index - 1] + 1), Math.min(high[1], ends[index] - 1)];
      if (low[1] <= high[1]) context.rect(...pen.rect(low, high));
    }
  } else {
    return;
  }
  pen.hatch(1);
}

/** @type {Record<string, Colour>} */
const ROLE_COLOURS = { avoided: "avoided", plan: "plan", urgent: "devil", needed: "plan" };

/**
 * The analysis board's signs on a cell. They differ in shape as well as in colour.
 * @type {Record<string, (pen: Pen, point: number[], size: number) => void>}
 */
const SIGNS = {
  wins(pen, point, size) {
    pen.ink("plan");
    pen.circle(point, size * 0.27);
    pen.context.fill();
  },
  loses(pen, [x, y], size) {
    const [context, arm] = [pen.ink("devil", 0.8, { width: Math.max(1.25, size * 0.06) }), size * 0.17];
    for (const slope of [-1, 1]) {
      context.moveTo(x - arm, y - slope * arm);
      context.lineTo(x + arm, y + slope * arm);
    }
    context.stroke();
  },
  marked(pen, point, size) {
    pen.ink("avoided", 1, { width: Math.max(2, size * 0.09) });
    pen.circle(point, Math.max(5, size * 0.48));
    pen.context.stroke();
  },
};

/** The roles that are drawn over the pieces, since they mark cells that a piece may cover. */
export const isOverlay = (/** @type {Layer} */ { role }) =>
  ["urgent", "better", "holding"].includes(role) || role in SIGNS;

/** A review's better move is a star, and the blocks that hold her get a rim. @param {Pen} pen @param {Layer} layer */
export function drawOverlay(pen, layer) {
  const { camera } = pen;
  if (layer.role === "urgent") return drawLayer(pen, layer);
  const cells = layer.boxes.map(([cell]) => cell).filter((cell) => camera.shows(cell, -camera.scale));
  for (const cell of cells) {
    if (layer.role in SIGNS) {
      if (camera.depth(cell) === 0) SIGNS[layer.role](pen, camera.point(cell), camera.scale);
      continue;
    }
    const context = pen.ink("plan", 1, { width: 2.5 });
    pen.tile(cell, -0.5);
    if (layer.role === "holding") {
      context.stroke();
      continue;
    }
    context.fill();
    pen.ink("board");
    pen.glyph(STAR, camera.point(cell), camera.scale * 0.85);
  }
}

/**
 * One layer of a sketch. Avoided ground is striped, a plan is outlined, and what is urgent is dashed.
 * @param {Pen} pen
 * @param {Layer} layer
 */
export function drawLayer(pen, { role, boxes, lines }) {
  const { camera } = pen;
  const colour = ROLE_COLOURS[role] ?? "muted";
  const cutsThrough = (/** @type {Cell[]} */ [low, high]) => camera.depth(low) <= 0 && camera.depth(high) >= 0;
  const inset = role === "avoided" ? 0 : Math.min(2, camera.scale / 10);
  const rects = boxes.filter(cutsThrough).map(([low, high]) => pen.rect(low, high, inset));
  const context = pen.ink(colour, 0.11, role === "urgent" ? { width: 2, dash: [4, 3] } : {});
  for (const rect of rects) if (rect[2] > 0 && rect[3] > 0) context.rect(...rect);
  context.fill();
  context.globalAlpha = role === "avoided" ? 0.3 : 0.85;
  if (role === "avoided") pen.hatch(-1);
  else context.stroke();

  // Lines are given in x and y, so only that view has a place for them.
  if (camera.cut !== 2) return;
  pen.ink(colour, 1, { width: 2.5, dash: role === "urgent" ? [6, 6] : [] });
  for (const line of lines) pen.line(line.length, (index) => camera.point(line[index]));
  context.stroke();
}
