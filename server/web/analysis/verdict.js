// What the referee and the solver say of the position on the board. The answers come one by one, and are kept by node.

import { call, faultText } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { recall, remember } from "../lib/storage.js";
import { capital, count, otherSide } from "../lib/words.js";
import { legend } from "../match/reasoning.js";
import { positionQuery } from "./address.js";
import { judge } from "./sources.js";
import { pliesTo } from "./study.js";
import { cellLayer } from "./variations.js";

/** @import { Cell, Outcome, Side } from "../lib/types.js" */
/** @import { Node, Study } from "./study.js" */

/** @typedef {{ at: Cell, winner: Side | null, isSettled?: boolean }} MoveValue */
/** @typedef {{ winner: Side | null, rounds: number | null, for_ever: boolean, uncovered: string | null }} Solution */

/**
 * @typedef {object} Findings
 * @property {Outcome | null} [outcome]
 * @property {Solution} [solution]
 * @property {{ each: MoveValue[], others: Side | null }} [moves]
 * @property {string} [fault]
 */

/** Stepping through a line asks nothing until it rests this long. */
const REST_MS = 150;
/** Of the plies that the solver leaves open, so many get a question of their own. */
const MOST_FOLLOW_UPS = 8;

/** @param {Study} study @param {() => void} onChange @param {AbortSignal} signal */
export function verdict(study, onChange, signal) {
  /** @type {WeakMap<Node, Findings>} */
  const known = new WeakMap();
  const toggle = h("input", { type: "checkbox", checked: recall("solver") !== "off", onchange: switchSolver });
  const [headline, words, key] = [h("h1"), h("p", { "aria-live": "polite" }), h("div", { class: "key" })];
  /** The question under way. The server stops working on one that is given up. @type {{ node: Node, giveUp: AbortController } | null} */
  let asking = null;
  signal.addEventListener("abort", () => asking?.giveUp.abort());

  function switchSolver() {
    remember("solver", toggle.checked ? null : "off");
    asking?.giveUp.abort();
    onChange();
  }

  function findings() {
    if (!known.has(study.current)) known.set(study.current, {});
    return /** @type {Findings} */ (known.get(study.current));
  }

  /** The next thing to find out about the position, if there is one. */
  function nextQuestion() {
    const found = findings();
    const plies = pliesTo(study.current);
    const solve = (/** @type {Cell[]} */ line, extras = {}) =>
      call("GET", "solution", { query: { ...positionQuery(study, line), ...extras }, signal: asking?.giveUp.signal });
    if (found.fault) return null;
    if (found.outcome === undefined) return async () => (found.outcome = (await judge(study, plies)).outcome);
    if (found.outcome || !toggle.checked) return null;
    if (!found.solution) return async () => (found.solution = await solve(plies));
    if (!found.moves) return async () => (found.moves = (await solve(plies, { moves: "true" })).moves);
    // Where the position itself is beyond the solver, so are nearly all that follow it.
    if (!found.solution.winner) return null;
    const asked = found.moves.each.filter(({ isSettled }) => isSettled).length;
    const open = found.moves.each.find(({ winner, isSettled }) => !winner && !isSettled);
    if (!open || asked >= MOST_FOLLOW_UPS) return null;
    return async () => Object.assign(open, { winner: (await solve([...plies, open.at])).winner, isSettled: true });
  }

  async function ask() {
    const giveUp = new AbortController();
    const [found, question] = [findings(), nextQuestion()];
    asking = { node: study.current, giveUp };
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
    try {
      if (!giveUp.signal.aborted) await question?.();
    } catch (error) {
      if (!giveUp.signal.aborted) found.fault = faultText(error);
    }
    asking = null;
    if (!signal.aborted) onChange();
  }

  function retry() {
    delete findings().fault;
    onChange();
  }

  function layers() {
    const { solution, moves } = findings();
    const { turn } = study.position;
    // Where every block loses, crosses on some would suggest that the others do not.
    const isHopeless = turn === "devil" && solution?.winner === "angel";
    if (!toggle.checked || !moves || isHopeless) return [];
    const cells = (/** @type {Side} */ side) => moves.each.filter(({ winner }) => winner === side).map(({ at }) => at);
    return [cellLayer("wins", "Wins", cells(turn)), cellLayer("loses", "Loses", cells(otherSide(turn)))];
  }

  function draw() {
    const { outcome, solution, fault } = findings();
    const { turn, roundsLeft } = study.position;
    if (asking && asking.node !== study.current) asking.giveUp.abort();
    if (!asking && nextQuestion()) ask();
    const left = h("small", { class: "muted" }, ` ${count(roundsLeft, "round")} left`);
    update(headline, outcome ? endText(outcome) : [`${capital(turn)} to move`, left]);
    if (fault) {
      const again = h("button", { type: "button", class: "quiet", onclick: retry }, "Try again");
      update(words, h("span", { class: "fault" }, fault), again);
    } else if (outcome || !toggle.checked) {
      update(words);
    } else {
      const answer = solution ? solutionText(solution, roundsLeft) : h("span", { class: "muted" }, "Solving…");
      update(words, answer, turn === "devil" && blocksText(findings()));
    }
    update(key, legend(layers()));
  }

  const solver = h("div", { class: "row solver" }, h("label", { class: "row" }, toggle, "Solver"), key);
  return {
    element: h("section", { class: "verdict", "aria-label": "The position" }, headline, words, solver),
    isOver: () => Boolean(findings().outcome),
    layers,
    draw,
  };
}

/** @param {Outcome} outcome */
function endText({ reason }) {
  /** @type {Record<string, string>} */
  const endings = {
    escaped: "The angel has escaped",
    survived: "The angel has survived",
    confined: "The devil has held her",
    trapped: "The angel is trapped",
  };
  return endings[reason];
}

/** @param {Solution} solution @param {number} roundsLeft */
function solutionText({ winner, rounds, for_ever, uncovered }, roundsLeft) {
  if (!winner) {
    return uncovered
      ? "Not known: under these rules the solver sees only a few rounds ahead."
      : "Not known: this is beyond the server's budget.";
  }
  const within = `within ${count(Math.min(rounds ?? roundsLeft, roundsLeft), "move")}`;
  const how = winner === "angel" ? `, ${within}.` : for_ever ? ", however many rounds she has." : ".";
  return [h("strong", { class: winner }, `The ${winner} wins`), how];
}

/** What the board cannot show of the devil's endless choice. @param {Findings} findings */
function blocksText({ solution, moves }) {
  if (solution?.winner === "angel") return " Every block loses.";
  return moves?.others && ` Unmarked blocks ${moves.others === "devil" ? "win" : "lose"}.`;
}
