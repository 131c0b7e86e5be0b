// The game's facts, put into words.

/** @import { Cell, Challenge, Clock, Heading, Intervention, Player, Preset, Rules, Side, State } from "./types.js" */

/** @type {Side[]} */
export const SIDES = ["angel", "devil"];

/** @type {Record<string, string>} */
export const ANGELS = {
  free: "flies any way",
  northbound: "must fly north",
  never_south: "never flies south",
  outward: "must fly outward",
  orthogonal: "flies along one axis",
};

/** @type {Record<string, string>} */
export const DEVILS = {
  free: "blocks any cell",
  nice: "spares what she could reach",
  gentle: "spares her trail",
  planes: "keeps to a few planes",
};

/** @param {Side} side @returns {Side} */
export const otherSide = (side) => (side === "angel" ? "devil" : "angel");

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Cell} cell */
export const cellText = (cell) => `(${cell.join(", ")})`;

/** The name under which a house bot is asked for, or null for anyone else. @param {Player | null} player */
export const houseName = (player) => (player?.name.startsWith("house:") ? player.name.slice("house:".length) : null);

/**
 * @param {number} number
 * @param {string} one
 */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** @param {Rules} rules */
const powerText = ({ power }) => [power].flat().join("×");

/** A few words, for lists. @param {{ rules: Rules, preset?: string | null }} match */
export function gameName({ rules, preset }) {
  const traits = [`power ${powerText(rules)}`, count(rules.blocks, "block")];
  if (rules.escape) traits.push(`escape ${rules.escape}`);
  if (rules.dimensions === 3) traits.push("3D");
  return preset ?? traits.join(", ");
}

/** Who wins a preset with best play; empty if nobody knows. @param {Preset} preset */
export function valueText({ winner, fair }) {
  if (!winner) return "";
  return `With best play the ${winner} wins${fair ? ", but only just" : ""}.`;
}

/** @param {Rules} rules */
function goalText({ escape, rounds }) {
  return escape
    ? `get ${count(escape, "cell")} from the start in ${count(rounds, "move")}`
    : `last ${count(rounds, "move")}`;
}

/** Everything that a player must know, a side a sentence. @param {Rules} rules @returns {Record<Side, string>} */
export function rulesText(rules) {
  const { power, blocks, hits, angel, devil } = rules;
  const reach = Array.isArray(power)
    ? `up to ${power.map((cells, axis) => `${cells} along ${"xyz"[axis]}`).join(" and ")}`
    : `${power > 1 ? "up to " : ""}${count(power, "cell")}`;
  const flight = `moves ${reach}${rules.dimensions === 3 ? " in space" : ""}`;
  const work =
    hits > 1 ? `lands ${count(blocks, "hit")} a turn; ${hits} block a cell` : `blocks ${count(blocks, "cell")} a turn`;
  const limit = typeof devil === "object" ? `keeps to ${count(devil.planes, "plane")} of constant y` : DEVILS[devil];
  return {
    angel: `The angel ${flight}${angel === "free" ? "" : ` and ${ANGELS[angel] ?? angel}`}. She wins if she can ${goalText(rules)}.`,
    devil: `The devil ${work}.${devil === "free" ? "" : ` He ${limit ?? devil}.`}`,
  };
}

/** @param {number} ms */
export function duration(ms) {
  /** @type {[number, string][]} */
  const units = [
    [86_400_000, "d"],
    [3_600_000, "h"],
    [60_000, "min"],
    [1000, "s"],
  ];
  const [size, unit] = units.find(([size]) => ms >= size) ?? [1, "ms"];
  return `${Number((ms / size).toFixed(1))} ${unit}`;
}

/** @param {Clock} clock */
export function clockText(clock) {
  if ("per_move_ms" in clock) return `${duration(clock.per_move_ms)} a move`;
  return duration(clock.initial_ms) + (clock.increment_ms ? ` + ${duration(clock.increment_ms)}` : "");
}

/** A clock's face. @param {number} ms */
export function timeLeft(ms) {
  if (ms >= 86_400_000) return duration(ms);
  if (ms < 10_000) return `0:0${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}`;
  return new Date(ms)
    .toISOString()
    .slice(11, 19)
    .replace(/^0(0:0?)?/, "");
}

/** @param {string} time As in RFC 3339. */
export function dateText(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** The hour if it was today, and otherwise the day. @param {string} time As in RFC 3339. */
export function whenText(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

/** All that a challenged player should know before accepting. @param {Challenge} challenge */
export function challengeTerms(challenge) {
  const opening = challenge.given > 0 && `from an opening of ${count(challenge.given, "ply", "plies")}`;
  const terms = [
    gameName(challenge),
    clockText(challenge.clock),
    challenge.setup && "from a set-up",
    opening,
    challenge.private && "private",
  ];
  return terms.filter(Boolean).join(", ");
}

/** A phrase's name is its words. @param {string} phrase */
export const phraseText = (phrase) => capital(phrase.replaceAll("_", " "));

/** How a match was decided, in words that follow "won" and "lost" alike. @param {string} reason */
export function wayText(reason) {
  /** @type {Record<string, string>} */
  const ways = {
    escaped: "by escape",
    survived: "by survival",
    confined: "by confinement",
    trapped: "by a trap",
    resigned: "by resignation",
    timeout: "on time",
    forfeit: "by forfeit",
    adjudicated: "by the host's decision",
  };
  return ways[reason] ?? `(${reason})`;
}

/** Why a match was aborted, as the viewer should hear it. @param {Heading & Partial<State>} match */
export function abortText({ abort, players, you, reserved_for }) {
  const side = abort?.side;
  const who = side === you ? "You" : ((side && players[side]) ?? reserved_for)?.name;
  /** @type {Record<string, string>} */
  const causes = {
    declined: `${who ?? "The challenged player"} declined ${you ? "your" : "the"} challenge.`,
    withdrawn:
      players.angel && players.devil
        ? `${who} aborted the match before both had moved.`
        : `${who} cancelled the match.`,
    no_first_move: `${who} made no first move in time.`,
    no_opponent: reserved_for ? `${reserved_for.name} did not answer in time.` : "Nobody took the seat in time.",
    left: you ? "You were away, so your open match was withdrawn." : "Its maker left before anyone took the seat.",
    host: "The host called the match off.",
    stopped: "Whoever set the bots playing stopped them.",
    unwatched: "The bots were stopped, since nobody was watching.",
  };
  return causes[abort?.cause ?? ""] ?? "The match was called off.";
}

/** What a program did, in words that follow "the program". @param {string} failure */
function failureText(failure) {
  /** @type {Record<string, string>} */
  const deeds = {
    not_started: "did not start",
    crashed: "crashed",
    no_answer: "did not answer in time",
    bad_output: "gave an answer that is not a cell",
    illegal_move: "chose an illegal move",
  };
  return deeds[failure] ?? "failed";
}

/** Why a match ended, in a sentence or two. @param {Heading & Partial<State>} match */
export function endingText(match) {
  const { outcome, rules } = match;
  const loser = outcome?.winner ? otherSide(outcome.winner) : "";
  /** @type {Record<string, string>} */
  const reasons = {
    escaped: `The angel got ${count(rules.escape ?? 0, "cell")} away and escaped.`,
    survived: `The angel survived all ${count(match.setup?.rounds_left ?? rules.rounds, "move")}.`,
    confined: "The angel ran out of moves before she could escape.",
    trapped: "The angel is trapped: she has no move left.",
    resigned: match.failure ? `The ${loser}'s program ${failureText(match.failure)}.` : `The ${loser} resigned.`,
    timeout: `The ${loser} ran out of time.`,
    forfeit: `The ${loser} was absent or withdrew.`,
    adjudicated: "The host decided the match.",
    aborted: `${abortText(match)} It counts for nobody.`,
  };
  return outcome ? (reasons[outcome.reason] ?? `${capital(outcome.reason)}.`) : "";
}

/** @param {Intervention} intervention */
export function interventionText({ action, side, ms, winner }) {
  /** @type {Record<string, string>} */
  const deeds = {
    pause: "paused the match",
    resume: "resumed the match",
    add_time: `gave the ${side} ${duration(ms ?? 0)} more`,
    adjudicate: `declared the ${winner} the winner`,
    abort: "called the match off",
  };
  return `The host ${deeds[action] ?? "stepped in"}.`;
}
