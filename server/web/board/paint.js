// One frame of the board, from the bottom up. Drawing knows nothing of sockets, matches or events.

import { h } from "../lib/dom.js";
import { Camera } from "./camera.js";
import { drawEscape, drawGrid, drawLayer, drawOverlay, drawSpared, isOverlay } from "./ground.js";
import { Pen } from "./pen.js";
import { drawAngel, drawBlocks, drawGhost, drawReach, drawStrikes, drawTrail } from "./pieces.js";

/** @import { Position } from "./position.js" */
/** @import { Cell, Layer, Side } from "../lib/types.js" */

/**
 * @typedef {object} Scene
 * @property {Position} position
 * @property {Side | null} mover The viewer's side, while a move is the viewer's to choose.
 * @property {Layer[]} layers
 * @property {Cell[]} [subject] What the board shows when left to itself, in place of its own choice.
 * @property {boolean} [isWatched] Whether the viewer has no seat in a match under way.
 * @property {Cell | null} [intent] The cell that the mover is about to play.
 * @property {Cell | null} [sent] The cell that the mover has played, until the server has answered.
 * @property {Cell | null} [cursor]
 * @property {number[]} [flying] Where the angel is, while she glides to her cell.
 */

export const darkMode = matchMedia("(prefers-color-scheme: dark)");

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function paint(pen, { position, mover, layers, intent, sent, cursor, flying }) {
  const { camera } = pen;
  const angel = camera.point(flying ?? position.angel);
  drawGrid(pen);
  if (position.rules.escape) drawEscape(pen, position.rules.escape);
  drawSpared(pen, position);
  for (const layer of layers) if (!isOverlay(layer)) drawLayer(pen, layer);
  drawReach(pen, position, mover === "angel");
  drawTrail(pen, position, angel);
  drawBlocks(pen, position);
  drawStrikes(pen, position);
  for (const layer of layers) if (isOverlay(layer)) drawOverlay(pen, layer);
  if (camera.shows(position.angel, -4 * camera.scale)) {
    const depth = camera.depth(position.angel);
    const isCovered = position.hits(camera.cell(position.angel[camera.across], position.angel[camera.up])) > 0;
    if (depth === 0) drawAngel(pen, angel);
    else drawGhost(pen, angel, depth, isCovered);
  }
  const isPlayable = (/** @type {Cell} */ cell) => position.allows(position.turn, cell) && camera.depth(cell) === 0;
  if (intent && isPlayable(intent)) drawIntent(pen, intent, position.turn);
  if (sent && mover && isPlayable(sent)) drawSent(pen, sent, mover);
  if (cursor && camera.depth(cursor) === 0) {
    pen.ink("ink", 1, { width: 2 });
    pen.tile(cursor, Math.min(-1, camera.scale / 2 - 6));
    pen.context.stroke();
  }
}

/** @param {Pen} pen @param {Cell} cell @param {Side} side */
function drawIntent(pen, cell, side, alpha = 0.5) {
  if (side === "angel") return drawAngel(pen, pen.camera.point(cell), alpha);
  pen.ink("devil", alpha);
  pen.tile(cell);
  pen.context.fill();
}

/** A move on its way is drawn in full, in a dotted ring. @param {Pen} pen @param {Cell} cell @param {Side} side */
function drawSent(pen, cell, side) {
  const point = pen.camera.point(cell);
  drawIntent(pen, cell, side, 1);
  pen.ink(side, 1, { width: 2, dash: [1, 5] });
  pen.circle(point, Math.max(pen.camera.scale * 0.8, 12));
  pen.context.stroke();
}

/**
 * A position as a picture, which fills whatever room its stylesheet gives it.
 * @param {string} description
 * @param {Scene} scene
 * @param {Cell[]} corners What it must show.
 */
export function diagram(description, scene, corners) {
  const canvas = h("canvas", { class: "diagram", role: "img", "aria-label": description });
  const camera = new Camera(scene.position.rules.dimensions);
  const draw = () => {
    Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
    camera.set(camera.around(corners, 0));
    paint(new Pen(canvas, camera), scene);
  };
  new ResizeObserver(draw).observe(canvas);
  darkMode.addEventListener("change", draw);
  return canvas;
}
