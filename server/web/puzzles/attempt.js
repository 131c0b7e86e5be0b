// One try at a puzzle: the plies so far, and what the server has said of them. It knows nothing of the page.

import { Timeline } from "../board/position.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { ask } from "./api.js";

/** @import { Cell } from "../lib/types.js" */
/** @import { Hint, Judgement, Puzzle } from "./api.js" */

/** The pause before each ply that is not the player's own. */
const PACE_MS = 600;

export class Attempt {
  /** The plies since the puzzle's position. After a wrong one come those of its refutation. @type {Cell[]} */
  plies = [];
  /** How many of them are on the board. */
  shown = 0;
  /** What the server said of the player's last ply. @type {Judgement | null} */
  judgement = null;
  /** @type {Hint | null} */
  hint = null;
  /** Whether the hint shows the move itself. */
  isAnswerShown = false;
  wasHinted = false;
  hasFailed = false;
  /** The player's rating, once a try has ended. @type {number | null} */
  rating = null;
  onChange = () => {};
  /** The place of the player's last ply. */
  #last = 0;
  #timer = 0;

  /** @param {Puzzle} puzzle */
  constructor(puzzle) {
    this.puzzle = puzzle;
  }

  get verdict() {
    return this.judgement?.verdict ?? null;
  }

  get isOver() {
    return this.verdict === "solved" || this.verdict === "wrong";
  }

  get isPlayersTurn() {
    return !this.isOver && this.shown === this.plies.length;
  }

  /** The player's last ply. */
  get played() {
    return this.plies[this.#last];
  }

  get position() {
    const { rules, moves, setup } = this.puzzle;
    return new Timeline(rules, [...moves, ...this.plies], setup).at(moves.length + this.shown);
  }

  /** Throws a Refusal if the cell is not legal, or cannot be judged. @param {Cell} cell */
  async play(cell) {
    /** @type {Judgement} */
    const judgement = await this.#ask("attempt", [...this.plies, cell]);
    this.#last = this.plies.length;
    this.plies.push(cell, ...judgement.line);
    this.judgement = judgement;
    this.hasFailed ||= judgement.verdict === "wrong";
    this.rating = judgement.rating ?? this.rating;
    this.hint = null;
    this.isAnswerShown = false;
    this.#playFrom(this.#last + 1);
  }

  /** First the cells that matter, and then the move. */
  async help() {
    const before = this.judgement;
    /** @type {Hint} */
    const hint = this.hint ?? (await this.#ask("hint", this.plies));
    this.wasHinted = true;
    // The player may have moved while the hint was on its way.
    if (this.judgement !== before) return;
    this.isAnswerShown = this.hint !== null || hint.cells.length === 0;
    this.hint = hint;
    this.onChange();
  }

  /** Takes back a wrong ply. */
  retry() {
    this.plies.length = this.#last;
    this.judgement = null;
    this.seek(this.#last);
  }

  /** @param {number} shown */
  seek(shown) {
    clearTimeout(this.#timer);
    this.shown = Math.max(0, Math.min(this.plies.length, shown));
    this.onChange();
  }

  /** @param {number} shown */
  #playFrom(shown) {
    this.seek(shown);
    if (shown < this.plies.length) this.#timer = setTimeout(() => this.#playFrom(shown + 1), PACE_MS);
  }

  /** @param {string} action @param {Cell[]} plies */
  async #ask(action, plies) {
    // A visitor becomes a guest, to have a rating. One who cannot may still solve puzzles.
    if (!recall("token")) await socket.introduce().catch(() => {});
    return ask("POST", `puzzles/${this.puzzle.id}/${action}`, { body: { plies } });
  }
}
