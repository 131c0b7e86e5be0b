// A contest's facts, put into words.

import { h } from "../lib/dom.js";
import { capital, clockText, count, gameName } from "../lib/words.js";

/** @import { Contest, ContestInfo, Entrant, Pairing } from "./types.js" */

/** @type {Record<string, string>} */
export const FORMATS = { round_robin: "Round robin", swiss: "Swiss", ladder: "Ladder" };

/** @param {ContestInfo} contest */
export function termsText(contest) {
  const { format, rounds, clock } = contest;
  const system = FORMATS[format] + (format === "swiss" && rounds ? `, ${count(rounds, "round")}` : "");
  return `${system} · ${gameName(contest)} · ${clockText(clock)}${contest.roster_only ? " · Roster only" : ""}`;
}

/** @param {ContestInfo} contest */
export const stageTag = ({ stage }) => h("span", { class: `tag stage ${stage}` }, capital(stage));

/** Such as 2½. @param {number} points */
export const pointsText = (points) =>
  (Math.floor(points) || (points ? "" : "0")) + ["", "¼", "½", "¾"][(points % 1) * 4];

/** A yardstick's name reads better without its prefix, beside a tag. @param {Entrant} entrant */
export const entrantName = ({ name }) => name.replace(/^house:/, "");

/** @param {Entrant} entrant */
export const entrantKind = ({ name, players }) => (name.startsWith("house:") ? "house" : players.angel.bot && "bot");

/**
 * @param {Contest} contest
 * @param {number | null} number
 */
export const entrantOf = ({ entrants }, number) =>
  /** @type {Entrant} */ (entrants.find((one) => one.number === number));

/**
 * The side that an entrant has in a leg.
 * @param {Pairing} pairing
 * @param {number} index
 * @param {number} entrant
 */
export const sideIn = ({ first }, index, entrant) => ((first === entrant) === (index === 0) ? "angel" : "devil");

/** Why a pairing went as it did. @param {Pairing} pairing */
export function groundText({ verdict, legs, ruling }) {
  const plies = legs.map((leg) => leg.plies ?? 0).sort((a, b) => a - b);
  const nearness = legs.map((leg) => leg.nearness ?? 0).sort((a, b) => b - a);
  /** @type {Record<string, string>} */
  const grounds = {
    sweep: "won on both sides",
    margin: `won on margin, ${plies[0]} plies to ${plies[1]}`,
    nearness: `won on nearness, ${nearness[0]} to ${nearness[1]}`,
    ruling: verdict?.winner ? "won by the host's ruling" : "void by the host's ruling",
    forfeit: verdict?.winner ? "won by forfeit" : "both forfeited",
    draw: ruling ? "drawn by the host's ruling" : "drawn",
    bye: "a bye",
  };
  return verdict ? (grounds[verdict.by] ?? verdict.by) : "";
}

/** @param {Contest} contest */
export function progressText({ stage, format, rounds, pairings, entrants }) {
  const meetings = pairings.filter(({ second }) => second);
  const round = pairings.at(-1)?.round ?? 0;
  const current = format === "swiss" ? meetings.filter((pairing) => pairing.round === round) : meetings;
  const decided = current.filter(({ verdict }) => verdict).length;
  const tally = `${decided} of ${count(current.length, "pairing")} decided`;
  if (stage !== "ended") return format === "swiss" ? `Round ${round} of ${rounds}: ${tally}` : tally;
  if (round === 0) return "The host called it off";
  if (decided < current.length) return `The host ended it with ${tally}`;
  const winners = entrants.filter(({ standing }) => standing.rank === 1).map(entrantName);
  if (winners.length > 3) return `${winners.length} entrants share first place`;
  return `${new Intl.ListFormat("en").format(winners)} ${winners.length > 1 ? "share first place" : "wins"}`;
}
