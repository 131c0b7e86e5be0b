// The routes of the puzzles, and the addresses of their page.

import { call, Refusal } from "../lib/api.js";
import { recall } from "../lib/storage.js";

/** @import { Query } from "../lib/api.js" */
/** @import { Cell, Rules, Setup, Side } from "../lib/types.js" */

/**
 * @typedef {object} Puzzle
 * @property {string} id
 * @property {Rules} rules
 * @property {Setup | null} setup
 * @property {Cell[]} moves
 * @property {Side} side
 * @property {number} rounds_left
 * @property {string | null} preset Null for a position of a match, as are the next two.
 * @property {number | null} answers
 * @property {number | null} rating
 * @property {{ title: string, text: string } | null} lesson
 */

/**
 * @typedef {object} Overview
 * @property {number} rating
 * @property {number} solved
 * @property {number} failed
 * @property {string} next
 * @property {string} daily
 * @property {{ id: string, title: string, solved: boolean }[]} lessons
 */

/** @typedef {{ verdict: "right" | "solved" | "wrong", line: Cell[], cells: Cell[], rating: number | null }} Judgement */
/** @typedef {{ cells: Cell[], at: Cell }} Hint */
/** @typedef {"lessons" | "rated" | "daily" | "mistakes"} Section */

/** @param {string} id A puzzle's, or a section's name for the next puzzle there. */
export const puzzlePath = (id) => `puzzles?id=${id}`;

/**
 * Asks as this browser's player. One whose token has lapsed is served as a visitor.
 * @param {string} method
 * @param {string} route
 * @param {{ query?: Query, body?: unknown }} parts
 */
export async function ask(method, route, parts = {}) {
  try {
    return await call(method, route, { ...parts, token: recall("token") });
  } catch (error) {
    if (error instanceof Refusal && ["bad_token", "banned"].includes(error.code)) return call(method, route, parts);
    throw error;
  }
}

/** @returns {Promise<Overview>} */
export const readOverview = () => ask("GET", "puzzles");

/** @param {string} id @returns {Promise<Puzzle>} */
export const readPuzzle = (id) => ask("GET", `puzzles/${encodeURIComponent(id)}`);
