// What stands along the board's edges: the coordinates, and markers for what lies beyond them.

import { ANGEL } from "../ui/icons.js";
import { multiples, roundStep } from "./ground.js";

/** @import { Pen } from "./pen.js" */
/** @import { Position } from "./position.js" */
/** @import { Cell } from "../lib/types.js" */
/** @typedef {{ point: number[], cell: Cell }} Marker Pressing it leads to the cell. */

export const MARKER_RADIUS = 12;
/** The pixels that the coordinates take along an edge. */
const BAND = 16;
const EMBLEM = new Path2D(ANGEL);
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

/**
 * Numbers the columns along the bottom and the rows along the left. Where the gold reaches that edge, the numbers
 * would cover the cells that the devil wants most, so they stand along the axis instead, on cells that are free.
 * @param {Pen} pen
 * @param {Position} position
 */
export function drawCoordinates(pen, position) {
  const { camera } = pen;
  const { left, right, bottom, top } = camera.bounds();
  const escape = position.rules.escape ?? Infinity;
  const digits = Math.max(String(left).length, String(right).length);
  const isOriginInSight = camera.shows(camera.cell(0, 0), BAND);
  const lastGold = -(escape - 1 + Math.max(...position.timeline.reach));
  /** @param {number} gap From the edge to the far side of the last gold that she can land on. */
  const isCrowded = (gap) => isOriginInSight && gap > -camera.scale / 2 && gap < BAND;
  const isBottomCrowded = isCrowded(camera.height - camera.y(lastGold - 0.5));
  const isLeftCrowded = isCrowded(camera.x(lastGold - 0.5));
  const context = pen.ink("muted", 1, { width: 3 });
  // A rim in the board's colour keeps a label readable on top of a block.
  context.strokeStyle = pen.colours.board;

  /** @param {number | string} value @param {number} x @param {number} y */
  function label(value, x, y) {
    const text = String(value).replace("-", "−");
    context.font = `${typeof value === "string" ? 700 : 500} 10px ${pen.font}`;
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }

  /** @param {number} value @param {Cell} cell */
  function labelCell(value, cell) {
    const isNearAngel = cell.every((at, axis) => Math.abs(at - position.angel[axis]) <= position.timeline.reach[axis]);
    if (value === 0 || Math.abs(value) >= escape || isNearAngel || position.hits(cell) > 0) return;
    const [x, y] = camera.point(cell);
    label(value, x, y);
  }

  for (const u of multiples(left, right, roundStep(14 + 7 * digits, camera.scale))) {
    if (isBottomCrowded) labelCell(u, camera.cell(u, 0));
    else if (camera.x(u) > 30 && camera.x(u) < camera.width - 30) label(u, camera.x(u), camera.height - 7);
  }
  if (!isBottomCrowded) label("xyz"[camera.across], camera.width - 10, camera.height - 8);
  context.textAlign = isLeftCrowded ? "center" : "left";
  for (const v of multiples(bottom, top, roundStep(28, camera.scale))) {
    if (isLeftCrowded) labelCell(v, camera.cell(0, v));
    else if (camera.y(v) > 24 && camera.y(v) < camera.height - 20) label(v, 3, camera.y(v));
  }
  if (!isLeftCrowded) label("xyz"[camera.up], 5, 10);
  context.textAlign = "center";
}

/**
 * One marker for each of eight directions in which blocks lie off the screen, and one for an angel who does.
 * @param {Pen} pen
 * @param {Position} position
 * @returns {Marker[]}
 */
export function drawMarkers(pen, position) {
  const { camera } = pen;
  const { across, up, u: middleU, v: middleV } = camera;
  const { left, right, bottom, top } = camera.bounds();
  const sectors = Array.from({ length: 9 }, () => ({ count: 0, gap: Infinity, cell: position.angel }));
  const aspect = camera.width / camera.height;

  /** @param {number} u @param {number} v */
  function sectorAt(u, v) {
    const du = u - middleU;
    const dv = (v - middleV) * aspect;
    const column = Math.abs(du) * 2 > Math.abs(dv) ? (du > 0 ? 2 : 0) : 1;
    const row = Math.abs(dv) * 2 > Math.abs(du) ? (dv > 0 ? 2 : 0) : 1;
    return sectors[column + 3 * row];
  }

  const { cells, along, firstHit } = position.timeline.marks;
  const [us, vs, ply] = [along[across], along[up], position.ply];
  for (let index = 0; index < cells.length && firstHit[index] < ply; index++) {
    const gap = Math.max(left - us[index], us[index] - right, bottom - vs[index], vs[index] - top);
    if (gap <= 0) continue;
    const sector = sectorAt(us[index], vs[index]);
    sector.count++;
    if (gap < sector.gap) Object.assign(sector, { gap, cell: cells[index] });
  }

  const fresh = position
    .latestStrikes()
    .filter((cell) => !camera.shows(cell, -camera.scale / 2))
    .map((cell) => sectorAt(cell[across], cell[up]));
  const markers = sectors
    .filter(({ count }) => count > 0)
    .map((sector) => {
      const point = drawPointer(pen, sector.cell, fresh.includes(sector) ? "devil" : "block");
      pen.ink("board");
      pen.text(COMPACT.format(sector.count), point, sector.count < 100 ? 11 : 8.5, 700);
      return { point, cell: sector.cell };
    });
  if (camera.shows(position.angel)) return markers;
  const point = drawPointer(pen, position.angel, "angel");
  pen.ink("on-angel");
  pen.glyph(EMBLEM, [point[0], point[1] - 1], 18);
  return [{ point, cell: position.angel }, ...markers];
}

/**
 * A drop at the edge, with its tip towards a cell.
 * @param {Pen} pen
 * @param {Cell} cell
 * @param {import("./pen.js").Colour} colour
 */
function drawPointer(pen, cell, colour) {
  const [midX, midY] = [pen.camera.width / 2, pen.camera.height / 2];
  const [x, y] = pen.camera.point(cell);
  const margin = MARKER_RADIUS * 2;
  const share = Math.min((midX - margin) / Math.abs(x - midX), (midY - margin) / Math.abs(y - midY));
  const point = [midX + (x - midX) * share, midY + (y - midY) * share];
  const angle = Math.atan2(y - midY, x - midX);
  const context = pen.ink(colour, 1, { width: 3 });
  context.arc(point[0], point[1], MARKER_RADIUS, angle + 0.85, angle - 0.85);
  context.lineTo(point[0] + 1.55 * MARKER_RADIUS * Math.cos(angle), point[1] + 1.55 * MARKER_RADIUS * Math.sin(angle));
  context.closePath();
  context.strokeStyle = pen.colours.board;
  context.stroke();
  context.fill();
  return point;
}
