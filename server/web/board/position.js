// A match's plies, and the board after any number of them. This gives hints only: the server's word stands.

/** @import { Cell, Rules, Setup, Side } from "../lib/types.js" */

/** The largest coordinate. */
export const LIMIT = 1_000_000_000;

/** @param {Cell} a @param {Cell} b */
export const sameCell = (a, b) => a.every((value, axis) => value === b[axis]);

/** @param {Cell} cell */
export const radius = (cell) => Math.max(...cell.map(Math.abs));

/** @param {Rules} rules @param {number} ply @returns {Side} */
export function sideOf({ first, blocks }, ply) {
  return ply % (blocks + 1) === (first === "angel" ? 0 : blocks) ? "angel" : "devil";
}

/** Only ever grows, and notes when each thing happened, so that going to any ply costs nothing. */
export class Timeline {
  /** @type {Cell[]} */
  moves = [];
  /**
   * The cells that the devil has hit, by first hit. Every frame scans them all, which is several times faster in
   * columns of numbers. `lastHit` is the ply that blocks the cell, or Infinity.
   * @type {{ cells: Cell[], along: number[][], firstHit: number[], lastHit: number[] }}
   */
  marks = { cells: [], along: [[], [], []], firstHit: [], lastHit: [] };
  /** For each of those cells, its place in the columns and the ply of each hit. @type {Map<string, { index: number, plies: number[] }>} */
  markAt = new Map();
  /** The ply at which a devil who keeps to planes first used each y. @type {Map<number, number>} */
  planes = new Map();

  /**
   * @param {Rules} rules
   * @param {Cell[]} moves
   * @param {Setup | null} [setup]
   */
  constructor(rules, moves = [], setup = null) {
    this.rules = rules;
    /** Where the angel has stood, from her start on. @type {Cell[]} */
    this.path = [setup?.angel ?? Array(rules.dimensions).fill(0)];
    /** How many moves she has in all. */
    this.rounds = setup?.rounds_left ?? rules.rounds;
    /** Her power along each axis. @type {number[]} */
    this.reach = Array.isArray(rules.power) ? rules.power : Array(rules.dimensions).fill(rules.power);
    /** A set-up's blocks, which have taken all their hits before the first ply. */
    this.given = setup?.blocked ?? [];
    for (const cell of this.given) for (let hit = 0; hit < rules.hits; hit++) this.#hit(cell, -1);
    moves.forEach((cell) => this.push(cell));
  }

  /** @param {Cell} cell */
  push(cell) {
    const ply = this.moves.push(cell) - 1;
    if (sideOf(this.rules, ply) === "angel") {
      this.path.push(cell);
      return;
    }
    this.#hit(cell, ply);
    if (typeof this.rules.devil === "object" && !this.planes.has(cell[1])) this.planes.set(cell[1], ply);
  }

  /** @param {Cell} cell @param {number} ply */
  #hit(cell, ply) {
    const { cells, along, firstHit, lastHit } = this.marks;
    let mark = this.markAt.get(cell.join());
    if (!mark) {
      mark = { index: cells.push(cell) - 1, plies: [] };
      this.markAt.set(cell.join(), mark);
      along.forEach((column, axis) => column.push(cell[axis] ?? 0));
      firstHit.push(ply);
      lastHit.push(Infinity);
    }
    if (mark.plies.push(ply) === this.rules.hits) lastHit[mark.index] = ply;
  }

  /** The board before the ply of this number. */
  at(ply = this.moves.length) {
    return new Position(this, ply);
  }
}

export class Position {
  /**
   * @param {Timeline} timeline
   * @param {number} ply
   */
  constructor(timeline, ply) {
    const { blocks, first } = timeline.rules;
    const sinceDevilBegan = ply + (first === "angel" ? blocks : 0);
    this.timeline = timeline;
    this.rules = timeline.rules;
    this.ply = ply;
    this.turn = sideOf(this.rules, ply);
    /** How many moves the angel has made. */
    this.round = Math.floor(sinceDevilBegan / (blocks + 1));
    this.roundsLeft = timeline.rounds - this.round;
    this.blocksLeft = blocks - (sinceDevilBegan % (blocks + 1));
    this.angel = timeline.path[this.round];
    /** The planes that the devil has used. */
    this.planes = [...timeline.planes].filter(([, since]) => since < ply).map(([y]) => y);
    /** How far around each cell that she has left the devil must keep away; null if he need not. */
    this.mercy = { nice: timeline.reach, gentle: timeline.reach.map(() => 0) }[String(this.rules.devil)] ?? null;
  }

  /** @param {Cell} cell */
  hits(cell) {
    return (this.timeline.markAt.get(cell.join())?.plies.findLastIndex((ply) => ply < this.ply) ?? -1) + 1;
  }

  /** The cells of the devil's latest turn, be it finished or not. */
  latestStrikes() {
    const { moves } = this.timeline;
    const end = this.ply > 0 && sideOf(this.rules, this.ply - 1) === "angel" ? this.ply - 1 : this.ply;
    const made = this.rules.blocks - this.blocksLeft || this.rules.blocks;
    return moves.slice(Math.max(0, end - made), end);
  }

  /**
   * Whether a side could play a cell if it were to move.
   * @param {Side} side
   * @param {Cell} cell
   */
  allows(side, cell) {
    if (radius(cell) > LIMIT || sameCell(cell, this.angel) || this.hits(cell) === this.rules.hits) return false;
    return side === "angel" ? this.#isInFlight(cell) : !this.isSpared(cell);
  }

  /** Whether the devil's restriction keeps him off a cell. @param {Cell} cell */
  isSpared(cell) {
    const { mercy } = this;
    if (!mercy) return this.isOutOfPlanes() && !this.planes.includes(cell[1]);
    const covers = (/** @type {Cell} */ left) =>
      mercy.every((margin, axis) => Math.abs(left[axis] - cell[axis]) <= margin);
    return this.timeline.path.some((left, round) => round < this.round && covers(left));
  }

  isOutOfPlanes() {
    return typeof this.rules.devil === "object" && this.planes.length >= this.rules.devil.planes;
  }

  /** @param {Cell} cell */
  #isInFlight(cell) {
    const step = cell.map((value, axis) => value - this.angel[axis]);
    if (step.some((length, axis) => Math.abs(length) > this.timeline.reach[axis])) return false;
    switch (this.rules.angel) {
      case "northbound":
        return step[1] > 0;
      case "never_south":
        return step[1] >= 0;
      case "outward":
        // The difference of the squares, factored: the squares themselves are too large to be exact.
        return step.reduce((sum, length, axis) => sum + length * (cell[axis] + this.angel[axis]), 0) > 0;
      case "orthogonal":
        return step.filter(Boolean).length === 1;
      default:
        return true;
    }
  }
}
