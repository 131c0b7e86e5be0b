// The one-tap game: for each side a fair game that it wins, against bots that get better as the player does.

import { recall, remember } from "./storage.js";
import { otherSide } from "./words.js";

/** @import { Bot, Preset, Side } from "./types.js" */

/** The level of the bots that never let a win go. */
export const MASTER = 6;

/** @param {number} level */
export const levelText = (level) => (level === MASTER ? "Master" : `Level ${level}`);

/** The easiest game that a side wins with best play. @param {Preset[]} presets @param {Side} side */
export function gameFor(presets, side) {
  const won = presets.filter(({ winner }) => winner === side);
  return won.find(({ fair }) => fair) ?? won[0];
}

/** The level that this browser's player has reached on a side. @param {Side} side */
export function levelReached(side) {
  const level = Number(recall(`level:${side}`));
  return Number.isInteger(level) && level >= 1 && level <= MASTER ? level : 1;
}

/** An old win that is looked at again takes no level away. @param {Side} side @param {number} level */
export function reachLevel(side, level) {
  if (level > levelReached(side)) remember(`level:${side}`, String(level));
}

/** @param {Bot[]} bots @param {Side} side The player's. @param {number} level */
export function opponentAt(bots, side, level) {
  return bots.find((bot) => bot.side === otherSide(side) && bot.level === level && bot.fit !== "declines");
}
