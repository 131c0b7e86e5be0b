// A position with a tree of variations, and the node that is on the board. It knows nothing of the page or the server.

import { sameCell, Timeline } from "../board/position.js";

/** @import { Cell, Player, Rules, Setup } from "../lib/types.js" */

/**
 * One position. Of its children, the first is its main line.
 * @typedef {object} Node
 * @property {Node | null} parent
 * @property {Cell} at The ply that leads here; empty at the start.
 * @property {number} ply How many plies lead here.
 * @property {Node[]} children
 * @property {string} comment
 * @property {Cell[]} marks
 */

/** @typedef {{ rules: Rules, preset: string | null, setup?: Setup | null }} Start */
/** @typedef {{ parent?: number, at?: Cell, comment?: string, marks?: Cell[] }} SavedNode */
/** @typedef {{ study: number, title: string, rules: Rules, setup?: Setup, nodes: SavedNode[] }} StudyDocument */

/** The server's limits on a study. */
export const MOST = { plies: 1000, comment: 2000, marks: 100, title: 100, bytes: 64 * 1024 };

/** @param {Node | null} parent @param {Cell} at @returns {Node} */
const newNode = (parent, at) => ({
  parent,
  at,
  ply: parent ? parent.ply + 1 : 0,
  children: [],
  comment: "",
  marks: [],
});

/** The nodes that lead to one, without the start. @param {Node} node */
function pathTo(node) {
  const path = [];
  for (let step = node; step.parent; step = step.parent) path.push(step);
  return path.reverse();
}

/** @param {Node} node */
export const pliesTo = (node) => pathTo(node).map(({ at }) => at);

/** Where the main line from a node ends. @param {Node} node */
export function endOf(node) {
  let end = node;
  while (end.children.length > 0) end = end.children[0];
  return end;
}

export class Study {
  title = "";
  /** Where it is on the server, if it is there. @type {{ id: string, owner: Player } | null} */
  saved = null;
  /** Whether it shows the plies of a private match. */
  isPrivate = false;
  root = newNode(null, []);
  current = this.root;
  /** Counts the changes to its contents. */
  version = 0;
  /** The version that was last saved, downloaded or opened. */
  keptVersion = 0;
  /** @type {() => void} */
  onChange = () => {};
  /** The line on the board, which is kept for as long as the viewer steps along it. */
  #line;

  /** @param {Start} start @param {Cell[]} plies Its main line. */
  constructor({ rules, preset, setup }, plies = []) {
    this.rules = rules;
    this.preset = preset;
    this.setup = setup ?? null;
    let end = this.root;
    for (const at of plies) end = this.#add(end, at);
    this.#line = { nodes: [this.root], timeline: new Timeline(rules, [], this.setup) };
  }

  /** @param {Start} start @param {StudyDocument} document */
  static fromDocument(start, { title, nodes }) {
    const study = new Study(start);
    /** @type {Node[]} */
    const built = [];
    for (const { parent = 0, at = [], comment = "", marks = [] } of nodes) {
      const node = built.length === 0 ? study.root : study.#add(built[parent], at);
      built.push(Object.assign(node, { comment, marks }));
    }
    return Object.assign(study, { title });
  }

  /** @returns {StudyDocument} */
  toDocument() {
    const nodes = this.nodes();
    const places = new Map(nodes.map((node, place) => [node, place]));
    const saved = nodes.map(({ parent, at, comment, marks }) => ({
      ...(parent && { parent: places.get(parent), at }),
      ...(comment && { comment }),
      ...(marks.length > 0 && { marks }),
    }));
    return { study: 1, title: this.title, rules: this.rules, setup: this.setup ?? undefined, nodes: saved };
  }

  /** Every node, each after its parent and its elder siblings. */
  nodes() {
    const nodes = [this.root];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  /** The board at the current node. */
  get position() {
    if (this.#line.nodes[this.current.ply] !== this.current) {
      const end = endOf(this.current);
      this.#line = { nodes: [this.root, ...pathTo(end)], timeline: new Timeline(this.rules, pliesTo(end), this.setup) };
    }
    return this.#line.timeline.at(this.current.ply);
  }

  /** Whether leaving would lose more than the one line that the address holds. */
  get hasUnsavedWork() {
    const isWork = (/** @type {Node} */ node) => node.comment || node.marks.length > 0 || node.children.length > 1;
    return this.version !== this.keptVersion && (this.saved !== null || this.nodes().some(isWork));
  }

  get isOnMainLine() {
    return pathTo(this.current).every((node) => node.parent?.children[0] === node);
  }

  /** @param {Node | null | undefined} node */
  goTo(node) {
    if (node) this.current = node;
    this.onChange();
  }

  /** Goes to a ply of the present line, or to its end. @param {number} ply */
  seek(ply) {
    const line = [this.root, ...pathTo(endOf(this.current))];
    this.goTo(line[Math.max(0, Math.min(ply, line.length - 1))]);
  }

  /** The node after a ply, if it has been played before. @param {Cell} at */
  childAt(at) {
    return this.current.children.find((child) => sameCell(child.at, at));
  }

  /** Makes a legal ply, as a new variation if another was made here before. @param {Cell} at */
  play(at) {
    const known = this.childAt(at);
    if (known) return this.goTo(known);
    if (this.nodes().length > MOST.plies) throw new Error(`A study has at most ${MOST.plies} plies.`);
    this.current = this.#add(this.current, at);
    this.#changed();
  }

  /** Takes back the current ply, with all that follows it. It returns a function that undoes this. */
  remove() {
    const node = this.current;
    const siblings = node.parent?.children ?? [];
    const place = siblings.indexOf(node);
    siblings.splice(place, 1);
    this.current = node.parent ?? node;
    this.#changed();
    return () => {
      siblings.splice(place, 0, node);
      this.current = node;
      this.#changed();
    };
  }

  /** Makes the line through the current node the main one. */
  promote() {
    for (const node of pathTo(this.current)) {
      const siblings = node.parent?.children ?? [];
      siblings.unshift(...siblings.splice(siblings.indexOf(node), 1));
    }
    this.#changed();
  }

  /** @param {string} text */
  comment(text) {
    this.current.comment = text;
    this.#changed();
  }

  /** @param {Cell} cell */
  toggleMark(cell) {
    const { marks } = this.current;
    const others = marks.filter((mark) => !sameCell(mark, cell));
    if (others.length >= MOST.marks) throw new Error(`A position has at most ${MOST.marks} marks.`);
    this.current.marks = others.length < marks.length ? others : [...marks, cell];
    this.#changed();
  }

  /** @param {Node} parent @param {Cell} at */
  #add(parent, at) {
    const node = newNode(parent, at);
    parent.children.push(node);
    return node;
  }

  #changed() {
    this.version++;
    this.onChange();
  }
}
