// The wins that a player has thrown away, as puzzles. The browser remembers what it has found, and what is done.

import { get, Refusal } from "../lib/api.js";
import { socket } from "../lib/socket.js";
import { recall, remember } from "../lib/storage.js";
import { ask, readPuzzle } from "./api.js";

/** @import { Summary } from "../lib/types.js" */
/** @import { Analysis } from "../match/lessons.js" */
/** @import { Puzzle } from "./api.js" */

/** So many of the player's latest matches are looked through. */
export const MATCHES = 30;
const KEY = "mistakes";

/** The plies that are yet to be practised, for each match that has been analysed. @returns {Record<string, number[]>} */
function readKnown() {
  try {
    return { ...JSON.parse(recall(KEY) ?? "{}") };
  } catch {
    return {};
  }
}

/** @param {string} id A puzzle's, which for a position of a match is MATCH.PLY. */
export function placeOf(id) {
  const [match, ply] = id.split(".");
  return { match, ply: Number(ply) };
}

/** @param {string} id */
export function markDone(id) {
  const { match, ply } = placeOf(id);
  const known = readKnown();
  known[match] &&= known[match].filter((other) => other !== ply);
  remember(KEY, JSON.stringify(known));
}

export const startOver = () => remember(KEY, null);

/**
 * The first mistake that is not done, from the latest match back.
 * @param {(looked: number, all: number) => void} onProgress
 * @returns {Promise<Puzzle | null>}
 */
export async function nextMistake(onProgress) {
  if (!recall("token")) return null;
  await socket.introduce();
  const player = socket.player?.id;
  /** @type {{ matches: Summary[] }} */
  const { matches } = await ask("GET", "matches", { query: { player, status: "ended", limit: MATCHES } });
  const known = Object.fromEntries(Object.entries(readKnown()).filter(([id]) => matches.some((m) => m.match === id)));
  for (const [index, summary] of matches.entries()) {
    onProgress(index, matches.length);
    const plies = (known[summary.match] ??= await mistakesIn(summary, player));
    remember(KEY, JSON.stringify(known));
    const puzzle = plies.length > 0 && (await readPuzzle(`${summary.match}.${plies[0]}`).catch(unlessUncovered));
    if (puzzle) return puzzle;
  }
  return null;
}

/** @param {Summary} summary @param {string | undefined} player */
async function mistakesIn({ match, rules, plies, players }, player) {
  if (!rules.escape || plies === 0) return [];
  /** @type {Analysis} */
  const { mistakes } = await get(`matches/${match}/analysis`);
  return mistakes.filter(({ side }) => players[side]?.id === player).map(({ ply }) => ply);
}

/** Passes over a match whose rules the solver does not cover. @param {unknown} error */
function unlessUncovered(error) {
  if (error instanceof Refusal && error.code === "bad_rules") return null;
  throw error;
}
