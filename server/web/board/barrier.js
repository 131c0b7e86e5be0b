// A devil beats a fool with a wall or a ring far from her. Whoever only watches wants to see both.

/** @import { Scene } from "./paint.js" */
/** @import { Cell } from "../lib/types.js" */

const FOOLS = ["northbound", "never_south", "outward"];

/**
 * The corners of all that a bot plans against a fool, for a viewer with no seat. Otherwise there are none.
 * @param {Scene} scene
 * @returns {Cell[]}
 */
export function barrierCorners({ position: { rules }, layers, mover, isWatched }) {
  if (!isWatched || mover || rules.dimensions !== 2 || !FOOLS.includes(rules.angel)) return [];
  return layers.flatMap(({ role, boxes, lines }) => (role === "plan" ? [...boxes.flat(), ...lines.flat()] : []));
}
