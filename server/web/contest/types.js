// The shapes of a contest, as far as the pages read them. `api/v1/openapi.json` has them in full.

/** @import { Clock, Outcome, Player, Rules, Side } from "../lib/types.js" */

/**
 * @typedef {object} ContestInfo
 * @property {string} id
 * @property {string} name
 * @property {string} stage
 * @property {string} format
 * @property {string} scoring
 * @property {Rules} rules
 * @property {string | null} preset
 * @property {Clock} clock
 * @property {number | null} rounds
 * @property {number} opening
 * @property {number} wait_ms
 * @property {boolean} [roster_only]
 * @property {number} [rest_ms]
 * @property {number} entered
 * @property {string} created_at
 */

/**
 * @typedef {object} Entrant
 * @property {number} number
 * @property {string} name
 * @property {Record<Side, Player>} players
 * @property {string | null} withdrawn_at
 * @property {{ rank: number, points: number, tiebreak: number, legs_won: number }} standing
 * @property {import("../ladder/types.js").Version[]} [versions]
 * @property {boolean} [online]
 */

/**
 * @typedef {object} Pairing
 * @property {number} round
 * @property {number} number
 * @property {number} first
 * @property {number | null} second
 * @property {Leg[]} legs
 * @property {{ winner: number | null, by: string } | null} verdict
 * @property {string} [ruling]
 */

/**
 * @typedef {object} Leg
 * @property {string} match
 * @property {Outcome | null} outcome
 * @property {number | null} plies
 * @property {string | null} ended_at
 * @property {number} [nearness]
 */

/** @typedef {ContestInfo & { entrants: Entrant[], pairings: Pairing[], notice?: string }} Contest */

export {};
