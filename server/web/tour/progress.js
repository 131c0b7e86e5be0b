// How far this browser has come on the tour, and which stop a match belongs to.

import { recall, remember } from "../lib/storage.js";
import { houseName, SIDES } from "../lib/words.js";
import { CHAPTERS } from "./stops.js";

/** @import { Heading } from "../lib/types.js" */
/** @import { Stop } from "./stops.js" */
/** @typedef {typeof FEATS[number]} Feat */

/** What a visitor can have done at a stop, from the least to the most. */
const FEATS = /** @type {const} */ (["watched", "played", "won"]);

export const STOPS = CHAPTERS.flatMap(({ stops }) => stops);

/** @param {Stop} stop */
export const stopPath = ({ id }) => `tour#${id}`;

/** @param {Stop} stop @returns {Feat | undefined} */
export const featAt = ({ id }) => FEATS.find((feat) => feat === recall(`tour:${id}`));

/** A lesser feat takes no greater one away. @param {Stop} stop @param {Feat} feat */
export function recordFeat(stop, feat) {
  const before = featAt(stop);
  if (!before || FEATS.indexOf(feat) > FEATS.indexOf(before)) remember(`tour:${stop.id}`, feat);
}

/**
 * The stop that has a match's game and house bots, wherever the match was started.
 * @param {Heading} match
 */
export function stopOf({ preset, players }) {
  const seated = SIDES.flatMap((side) => houseName(players[side]) ?? []);
  return STOPS.find((stop) => {
    if (seated.length === 1) return preset === stop.preset && seated[0] === stop.beat;
    const [angel, devil] = stop.watch;
    const isEncore = preset === stop.encore?.preset && seated[0] === (stop.encore?.angel ?? angel);
    const isWatched = preset === (stop.longer ?? stop.preset) && seated[0] === angel;
    return (isEncore || isWatched) && seated[1] === devil;
  });
}
