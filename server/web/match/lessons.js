// What an analysis teaches, in words and in shapes for the board. It knows nothing of the page.

import { cellText, count, otherSide } from "../lib/words.js";

/** @import { Cell, Layer, Side } from "../lib/types.js" */

/**
 * @typedef {object} Analysis
 * @property {import("./chart.js").Chart} chart
 * @property {{ ply: number | null, exact: boolean, cells: number, region: Cell[][] }} seal
 * @property {{ winner: Side, ply: number, exact: boolean, instead: Alternative | null } | null} forced
 * @property {Stretch[]} values
 * @property {Mistake[]} mistakes
 * @property {{ loser: Side, resistance: Resistance | null } | null} lost_from_start
 */
/** @typedef {{ from: number, to: number, winner: Side | null }} Stretch */
/** @typedef {{ ply: number, played: Cell, at: Cell }} Choice */
/** @typedef {Choice & { wins: boolean, rounds: number }} Alternative */
/** @typedef {Choice & { side: Side, cells: Cell[], rounds: number }} Mistake */
/**
 * @typedef {Choice & {
 *   rounds: { played: number, at: number } | null,
 *   answers: { played: number | null, at: number } | null,
 * }} Resistance
 */

/**
 * Something to say about the position before a ply.
 * @typedef {object} Lesson
 * @property {number} ply
 * @property {string} title
 * @property {string} text
 * @property {Advice} [advice]
 */
/** What a side should have played. @typedef {{ side: Side, at: Cell, layers: Layer[] }} Advice */

/** @param {string} label @param {string} role @param {Cell[]} cells @returns {Layer} */
export const cellLayer = (label, role, cells) => ({ label, role, boxes: cells.map((at) => [at, at]), lines: [] });

/** @param {Analysis} analysis @returns {Lesson[]} In the order of their plies. */
export function lessonsOf({ seal, forced, mistakes, lost_from_start }) {
  const instead = forced?.instead;
  const lessons = mistakes.map((mistake) => mistakeLesson(mistake, mistake.ply === instead?.ply));
  if (lost_from_start) {
    const { loser, resistance } = lost_from_start;
    const text = `The ${loser} never had a win: the ${otherSide(loser)} made no mistake.`;
    lessons.push({ ply: 0, title: "Lost from the start.", text });
    if (resistance) lessons.push(resistanceLesson(resistance, loser));
  }
  // These two add something only where the search stopped short of the mistake that decided the match.
  if (instead && !lessons.some(({ ply, advice }) => advice && ply === instead.ply)) {
    lessons.push(lastChanceLesson(instead, otherSide(forced.winner)));
  }
  if (forced && !lost_from_start && !mistakes.some(({ ply }) => ply + 1 === forced.ply)) {
    const text = `The ${forced.winner} wins against any defence.${doubt(forced.exact)}`;
    lessons.push({ ply: forced.ply, title: `Forced at ply ${forced.ply}.`, text });
  }
  if (seal.ply !== null) {
    const text = `She is held to ${count(seal.cells, "cell")}.${doubt(seal.exact)}`;
    lessons.push({ ply: seal.ply, title: `Sealed in at ply ${seal.ply}.`, text });
  }
  return lessons.sort((a, b) => a.ply - b.ply);
}

/** @param {boolean} isExact */
const doubt = (isExact) => (isExact ? "" : " It may have been sooner: the search reached its work limit.");

/** @param {Choice} choice @param {Side} side @param {Layer[]} why @returns {Advice} */
function advise({ at, played }, side, why = []) {
  const better = cellLayer(`The better move, ${cellText(at)}`, "better", [at]);
  const worse = cellLayer(`Played, ${cellText(played)}`, "urgent", [played]);
  return { side, at, layers: [better, worse, ...why] };
}

/** @param {Mistake} mistake @param {boolean} isLast @returns {Lesson} */
function mistakeLesson(mistake, isLast) {
  const { ply, side, played, at, cells, rounds } = mistake;
  const why =
    side === "angel"
      ? cellLayer(`The cells that her escape needs, within ${count(rounds, "move")}`, "needed", cells)
      : cellLayer("The blocks that hold her", "holding", cells);
  return {
    ply,
    title: `${isLast ? "Last chance" : "Mistake"} at ply ${ply}.`,
    text: `The ${side} played ${cellText(played)}; ${cellText(at)} kept the win.`,
    advice: advise(mistake, side, [why]),
  };
}

/** @param {Alternative} alternative @param {Side} side @returns {Lesson} */
function lastChanceLesson(alternative, side) {
  const { ply, at, played, wins, rounds } = alternative;
  const gain = wins ? "wins" : `holds out for at least ${count(rounds, "move")}`;
  return {
    ply,
    title: `Last chance at ply ${ply}.`,
    text: `The ${side} played ${cellText(played)}; ${cellText(at)} ${gain}.`,
    advice: advise(alternative, side),
  };
}

/** @param {Resistance} resistance @param {Side} side @returns {Lesson} */
function resistanceLesson(resistance, side) {
  const { ply, played, at, rounds, answers } = resistance;
  let gain = "resists longer";
  if (rounds) {
    gain = `makes her take ${count(rounds.at, "move")}, not ${rounds.played}`;
  } else if (answers) {
    gain = `leaves him ${count(answers.at, "right answer")}, not ${answers.played ?? "a free choice"}`;
  }
  return {
    ply,
    title: `Best resistance at ply ${ply}.`,
    text: `The ${side} played ${cellText(played)}; ${cellText(at)} ${gain}.`,
    advice: advise(resistance, side),
  };
}
