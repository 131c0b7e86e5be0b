// One match as the server tells it, kept whole across reconnections. It knows nothing of the page.

import { Timeline } from "../board/position.js";
import { get, Refusal } from "../lib/api.js";
import { isId } from "../lib/links.js";
import { socket } from "../lib/socket.js";

/** @import { Cell, Intervention, Moved, Side, State } from "../lib/types.js" */

const PAGE = 10_000;
const RETRY_MS = 2000;

export class Feed {
  /** @type {Intervention[]} */
  interventions = [];
  /** @type {() => void} */
  onChange = () => {};
  /** The viewer's move, from when it is chosen until the server has answered. @type {Cell | null} */
  sending = null;
  /** When `state.time_ms` was true. */
  #clockedAt = 0;
  #paging = false;

  /** @param {string} id */
  static async open(id) {
    if (!isId(id)) throw new Refusal("no_such_match", "this link leads to no match; part of it may be missing");
    return new Promise((/** @type {(feed: Feed) => void} */ resolve, reject) => {
      /** @type {Feed | undefined} */
      let feed;
      // The feed is made in the listener itself, so that no message can slip in between.
      socket.on("state", (state) => {
        if (state.match !== id.toLowerCase()) return;
        if (feed) feed.#replace(state);
        else resolve((feed = new Feed(state)));
      });
      socket.subscribe({ type: "watch", match: id }).catch(reject);
    });
  }

  /** @param {State} state */
  constructor(state) {
    this.id = state.match;
    this.state = state;
    this.timeline = new Timeline(state.rules, [], state.setup);
    this.#replace(state);
    socket.on("moved", (moved) => moved.match === this.id && this.#advance(moved));
    socket.on("your_turn", ({ match, time_ms }) => match === this.id && this.#change({ time_ms }));
    socket.on("ended", ({ match, outcome, abort, failure }) => {
      if (match !== this.id) return;
      const time_ms = { angel: this.timeLeft("angel"), devil: this.timeLeft("devil") };
      this.#change({ status: "ended", outcome, abort, failure, turn: null, paused: false, time_ms });
      if (["adjudicated", "aborted"].includes(outcome.reason)) this.#loadInterventions();
    });
  }

  /** Whether every ply has arrived. */
  get isWhole() {
    return this.timeline.moves.length >= this.state.ply;
  }

  /** @param {Side} side */
  timeLeft(side) {
    const { time_ms, turn } = this.state;
    return Math.max(0, time_ms[side] - (side === turn ? performance.now() - this.#clockedAt : 0));
  }

  /**
   * Plays the next ply. A move can safely be sent twice, so a broken connection only delays it.
   * @param {Cell} at
   * @returns {Promise<void>}
   */
  async play(at) {
    this.sending = at;
    this.onChange();
    try {
      await socket.request({ type: "move", match: this.id, ply: this.state.ply, at });
    } finally {
      this.sending = null;
      this.onChange();
    }
  }

  /** @param {State} state */
  #replace(state) {
    // Only a server that was restored from a backup can know fewer plies.
    if (state.ply < this.timeline.moves.length) this.timeline = new Timeline(state.rules, [], state.setup);
    state.moves?.slice(this.timeline.moves.length).forEach((cell) => this.timeline.push(cell));
    this.state = { ...state };
    this.#change({});
    this.#loadPages();
    if (state.status !== "waiting") this.#loadInterventions();
  }

  /** @param {Moved} moved */
  #advance({ ply, at, turn, time_ms, outcome }) {
    if (ply < this.state.ply) return;
    if (ply === this.timeline.moves.length) this.timeline.push(at);
    this.sending = null;
    this.#change({ ply: ply + 1, turn, time_ms, outcome, status: outcome ? "ended" : "playing" });
    this.#loadPages();
  }

  /** @param {Partial<State>} changes They leave the clocks as they stand now. */
  #change(changes) {
    Object.assign(this.state, changes);
    this.#clockedAt = performance.now();
    // The opponent's move starts the viewer's clock, whether the news of it arrives or not.
    const { you, status, time_ms } = this.state;
    socket.setUrgency(you && status !== "ended" ? time_ms[you] : Infinity);
    this.onChange();
  }

  async #loadPages() {
    if (this.#paging) return;
    this.#paging = true;
    while (!this.isWhole) {
      const from = this.timeline.moves.length;
      /** @type {{ moves: Cell[] }} */
      const { moves } = await get(`matches/${this.id}/moves`, { from, limit: PAGE }).catch(() => ({ moves: [] }));
      if (moves.length === 0) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      if (from === this.timeline.moves.length) moves.forEach((cell) => this.timeline.push(cell));
      this.onChange();
    }
    this.#paging = false;
  }

  async #loadInterventions() {
    // Only the record has them, and a long match's runs to many megabytes.
    if (this.state.ply > PAGE) return;
    // An exhibition is stopped by the same action, and that was not the host's.
    if (["stopped", "unwatched"].includes(this.state.abort?.cause ?? "")) return;
    const record = await get(`matches/${this.id}`).catch(() => null);
    if ((record?.interventions?.length ?? 0) <= this.interventions.length) return;
    this.interventions = record.interventions;
    this.onChange();
  }
}
