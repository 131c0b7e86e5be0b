// A ladder's facts, put into words.

import { count, duration } from "../lib/words.js";

/** @import { Contest, Entrant } from "../contest/types.js" */
/** @import { Version } from "./types.js" */

/** Oldest first. @param {Entrant} entrant */
export const versionsOf = ({ versions }) => versions ?? [];

/** The version that plays. @param {Entrant} entrant */
export const presentVersion = (entrant) => /** @type {Version} */ (versionsOf(entrant).at(-1));

/** @param {Version} version */
export const versionName = ({ number, label }) => label || `Version ${number}`;

/** @param {Version} version */
export const resultCount = ({ won, drawn, lost }) => won + drawn + lost;

/** @param {Version} version */
export const recordText = ({ won, drawn, lost }) => `${won}–${drawn}–${lost}`;

/** @param {Version} version */
export const ratingText = ({ estimate, provisional }) => (estimate ? estimate.rating + (provisional ? "?" : "") : "–");

/** @param {Version} version */
export const reachText = ({ estimate }) => (estimate ? `± ${Math.round((estimate.high - estimate.low) / 2)}` : "");

/** @param {Contest} contest */
export function ladderProgress({ stage, entrants }) {
  if (entrants.length === 0) return "No entrants yet";
  const decided = entrants.flatMap(versionsOf).reduce((sum, version) => sum + resultCount(version), 0) / 2;
  const online = `${entrants.filter(({ online }) => online).length} of ${count(entrants.length, "entrant")} online`;
  return `${stage === "ended" ? "Final standings" : online}, ${count(decided, "pairing")} decided`;
}

/** @param {Contest} contest */
export function ladderRules({ rest_ms }) {
  const rest = rest_ms ? `, and rests for up to ${duration(rest_ms)} after each pairing` : "";
  return (
    `Whoever is online is paired, mostly near their own strength${rest}. Ratings are fitted to all results at once, ` +
    "and the true one lies in the interval about 95 times in 100. A question mark means fewer than 10 results. " +
    "A pairing whose first match is forfeited does not count."
  );
}
