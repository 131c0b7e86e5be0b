// The shapes that the server sends, as far as the pages read them. `api/v1/schema.json` has them in full.

/**
 * A page's entry point. `subject` is the last part of a path such as `m/{id}`. What it throws is shown.
 * @typedef {(main: HTMLElement, subject: string) => void | Promise<void>} Page
 */

/** @typedef {number[]} Cell */
/** @typedef {"angel" | "devil"} Side */
/** @typedef {{ id: string, name: string, bot: boolean }} Player */
/** @typedef {{ winner: Side | null, reason: string }} Outcome */
/** @typedef {{ per_move_ms: number } | { initial_ms: number, increment_ms: number }} Clock */
/** @typedef {{ angel: Cell, blocked: Cell[], rounds_left?: number }} Setup */
/** @typedef {{ name: string, description: string, rules: Rules, winner: Side | null, fair: boolean }} Preset */
/** @typedef {{ version: string, public_url: string | null, closed: boolean }} ServerInfo */
/** @typedef {{ id: string, round: number, pairing: number, leg: number }} Fixture */
/** @typedef {{ label: string, role: string, boxes: Cell[][], lines: number[][][] }} Layer */
/** @typedef {{ caption: string, layers: Layer[] }} Sketch */
/** @typedef {{ ply: number, action: string, side?: Side, ms?: number, winner?: Side }} Intervention */
/** @typedef {{ open: Summary[], live: Summary[], recent: Summary[], bots: Player[] }} Lobby */
/** @typedef {{ cause: string, side?: Side }} Abort */
/** @typedef {{ match: string, from: Player, phrase: string }} Said */

/**
 * @typedef {{
 *   match: string, from: Player, side: Side, rules: Rules, clock: Clock, given: number,
 *   private?: boolean, rematch_of?: string, setup?: Setup,
 * }} Challenge
 */

/**
 * @typedef {object} Rules
 * @property {number | number[]} power
 * @property {number} blocks
 * @property {number} hits
 * @property {Side} first
 * @property {number} rounds
 * @property {number | null} escape
 * @property {number} dimensions
 * @property {string} angel
 * @property {string | { planes: number }} devil
 */

/**
 * What a `state` and a summary both tell.
 * @typedef {object} Heading
 * @property {string} match
 * @property {string} status
 * @property {Rules} rules
 * @property {string | null} preset
 * @property {Clock} clock
 * @property {Record<Side, Player | null>} players
 * @property {Outcome | null} outcome
 * @property {Abort} [abort]
 * @property {string} [failure]
 * @property {number} given
 * @property {boolean} private
 * @property {Fixture} [contest]
 * @property {Setup} [setup]
 */

/** @typedef {Heading & { plies: number, created_at: string, imported: boolean }} Summary */

/**
 * @typedef {Heading & {
 *   you: Side | null, moves: Cell[] | null, ply: number, turn: Side | null,
 *   time_ms: Record<Side, number>, paused: boolean, reserved_for?: Player, imported?: boolean,
 * }} State
 */

/**
 * @typedef {object} Moved
 * @property {string} match
 * @property {number} ply
 * @property {Side} side
 * @property {Cell} at
 * @property {Side | null} turn
 * @property {Record<Side, number>} time_ms
 * @property {Outcome | null} outcome
 */

/**
 * @typedef {object} Bot
 * @property {string} name
 * @property {Side} side
 * @property {string} description
 * @property {string} source
 * @property {string | null} guarantee
 * @property {string} [evidence] How the guarantee is known.
 * @property {string} preset
 * @property {boolean} sketches
 * @property {number | null} [level]
 * @property {string} [fit]
 * @property {string} [needs]
 */

/**
 * What `socket.on` can listen for: the server's messages, and `online` and `offline` for the connection itself.
 * @typedef {object} Messages
 * @property {{ player: Player, token: string, matches: string[] }} welcome
 * @property {{ player: Player }} renamed
 * @property {State & { re?: number }} state
 * @property {Moved} moved
 * @property {{ match: string, ply: number, time_ms: Record<Side, number> }} your_turn
 * @property {{ match: string, outcome: Outcome, abort?: Abort, failure?: string }} ended
 * @property {Said} said
 * @property {Challenge} challenge
 * @property {Lobby} lobby
 * @property {Error & { code: string }} disowned The server no longer takes this browser's token.
 * @property {object} online
 * @property {object} offline
 */

export {};
