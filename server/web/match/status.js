// What is going on, in words: on the page, in the tab's title, and to a screen reader.

import { radius, sideOf } from "../board/position.js";
import { h, update } from "../lib/dom.js";
import { capital, cellText, count, endingText, SIDES } from "../lib/words.js";

/** @import { Position } from "../board/position.js" */
/** @import { Cell } from "../lib/types.js" */
/** @import { Feed } from "./feed.js" */

/** The most plies to read out at once. */
const SPOKEN = 6;
/** A move that is answered faster than this is not worth a word. */
const QUIET_MS = 300;

/** @param {Feed} feed */
export function status(feed) {
  const [heading, detail] = [h("h1"), h("p", { class: "muted" })];
  const fault = h("p", { class: "fault", role: "alert" });
  const privacy = feed.state.private && h("span", { class: "tag" }, "Private");
  const voice = h("p", { class: "unseen", role: "log" });
  let [spokenPly, spokenHeading] = [feed.state.ply, ""];
  /** The fault stays until a ply after this one is made. */
  let faultPly = 0;
  /** The move on its way. @type {Cell | null} */
  let sending = null;
  /** The same, once it has taken long. @type {Cell | null} */
  let slow = null;
  let timer = 0;
  /** @type {Position} */
  let shown;

  function trackSending() {
    if (feed.sending === sending) return;
    sending = feed.sending;
    slow = null;
    clearTimeout(timer);
    if (!sending) return;
    timer = setTimeout(() => {
      slow = sending;
      draw(shown);
    }, QUIET_MS);
  }

  /** @param {Position} position */
  function detailText(position) {
    const { ply, outcome, you, turn, rules } = feed.state;
    const isPast = position.ply < ply;
    if (outcome && !isPast) return endingText(feed.state);
    if (slow) return `${cellText(slow)} is played as soon as it reaches the server.`;
    const isFirstTurn = you !== null && you === turn && ply <= rules.blocks && !isPast;
    return isFirstTurn && position.planes.length === 0 ? taskText(position) : progressText(position, isPast);
  }

  /** @param {Position} position The one on the board. */
  function draw(position) {
    const { players, ply, outcome } = feed.state;
    shown = position;
    trackSending();
    const text = slow && !outcome ? "Sending your move…" : headline(feed);
    update(heading, text);
    update(detail, detailText(position));
    if (ply > faultPly || outcome) fault.textContent = "";
    document.title = `${text} · ${SIDES.map((side) => players[side]?.name ?? "?").join(" vs ")} · Angel`;
    if (!feed.isWhole || (ply === spokenPly && text === spokenHeading)) return;
    const from = Math.max(spokenPly, ply - SPOKEN);
    const plies = Array.from({ length: ply - from }, (_, index) => plyText(feed.timeline.at(from + index + 1)));
    voice.append(h("span", {}, [...plies, `${text}.`, endingText(feed.state)].join(" ")));
    while (voice.childNodes.length > SPOKEN) voice.firstChild?.remove();
    spokenPly = ply;
    spokenHeading = text;
  }

  return {
    element: h("section", { class: "status", "aria-label": "Status" }, privacy, heading, detail, fault, voice),
    draw,
    /**
     * Says why a choice was not played.
     * @param {string} text
     * @param {number} ply The one that the choice was for.
     */
    refuse(text, ply = feed.state.ply) {
      fault.textContent = text;
      faultPly = ply;
    },
  };
}

/** @param {Feed} feed */
function headline({ state, timeline, isWhole }) {
  const { outcome, you, turn, rules, reserved_for } = state;
  if (!isWhole) return `Loading the moves: ${Math.floor((100 * timeline.moves.length) / state.ply)}%`;
  if (outcome) {
    if (!outcome.winner) return state.abort?.cause === "declined" ? "Challenge declined" : "Match aborted";
    return outcome.winner === you ? "You win" : `The ${outcome.winner} wins`;
  }
  if (state.paused) return "Paused by the host";
  if (state.status === "waiting") return you ? `Waiting for ${reserved_for?.name ?? "an opponent"}` : "A seat is open";
  const side = turn ?? sideOf(rules, state.ply);
  const left =
    side === "devil" && rules.blocks > 1
      ? `: ${count(timeline.at().blocksLeft, rules.hits > 1 ? "hit" : "block")} left`
      : "";
  return (side === you ? "Your turn" : `${capital(side)}'s turn`) + left;
}

/** All that a newcomer needs for a first move. @param {Position} position */
function taskText({ turn, rules, timeline }) {
  const moves = count(timeline.rounds, "move");
  if (turn === "angel")
    return `Fly to a dot. ${rules.escape ? `Reach the gold in ${moves}.` : `Stay free for ${moves}.`}`;
  return `Pick a cell. ${rules.escape ? "Wall off the gold before she gets there." : `Trap her within ${moves}.`}`;
}

/** @param {Position} position @param {boolean} isPast */
function progressText({ rules, roundsLeft, angel, planes, ply }, isPast) {
  const facts = [
    isPast && `Looking at ply ${ply}`,
    `${count(roundsLeft, "move")} left`,
    rules.escape && `${count(rules.escape - radius(angel), "cell")} to the line`,
    typeof rules.devil === "object" && `${planes.length} of ${count(rules.devil.planes, "plane")} used`,
  ];
  return facts.filter(Boolean).join(" · ") + (planes.length ? ` (y = ${planes.join(", ")})` : "");
}

/** The ply that led to a position. @param {Position} position */
export function plyText(position) {
  const { rules, ply, timeline } = position;
  if (ply === 0) return "The empty board.";
  const cell = timeline.moves[ply - 1];
  if (sideOf(rules, ply - 1) === "angel") return `The angel flies to ${cellText(cell)}.`;
  const hits = position.hits(cell);
  return hits === rules.hits
    ? `The devil blocks ${cellText(cell)}.`
    : `The devil hits ${cellText(cell)}: ${hits} of ${rules.hits}.`;
}
