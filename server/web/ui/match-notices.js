// Tells a player, on whatever page, what happens in their other matches, and leads the way there.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { enterMatch, go, matchPath } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { recall, remember } from "../lib/storage.js";
import { abortText, challengeTerms, otherSide, phraseText } from "../lib/words.js";
import { actionButton, dismiss, notify } from "./notices.js";

/** @import { Challenge, Heading, State } from "../lib/types.js" */

/** @param {Challenge} challenge */
export function challengeButtons({ match }) {
  return [
    actionButton("Accept", () => enterMatch({ type: "join", match }), "primary"),
    actionButton("Decline", () => socket.request({ type: "abort", match })),
  ];
}

/** @param {string} subject On a match's or a contest's page, its id. */
export function startMatchNotices(subject) {
  tellOfStarts(subject);
  tellOfAborts(subject);

  socket.on("challenge", (challenge) => {
    const { match, from, side, rematch_of } = challenge;
    // A match's page shows its own rematch.
    if (match === subject || rematch_of === subject) return;
    const offer = rematch_of ? "offers a rematch, with you as" : "challenges you to play";
    notify(match, `${from.name} ${offer} the ${side}: ${challengeTerms(challenge)}.`, challengeButtons(challenge));
  });

  socket.on("said", ({ match, from, phrase }) => {
    if (match === subject || from.id === socket.player?.id) return;
    const link = h("a", { class: "button", href: matchPath(match) }, "Open");
    notify(`said ${match}`, `${from.name}: “${phraseText(phrase)}”`, link);
  });
}

/** Where the browser keeps which of its player's matches in a contest it showed last. @param {string} contest */
const seenKey = (contest) => `seen ${contest}`;

/** @param {string} subject */
function tellOfStarts(subject) {
  /** The matches that are no news: those from before this page, and those already told of. @type {Set<string>} */
  const known = new Set();
  let playerId = "";
  socket.on("welcome", ({ player, matches }) => {
    if (player.id !== playerId) matches.forEach((id) => known.add(id));
    playerId = player.id;
  });

  socket.on("state", ({ match, you, status, players, contest, re }) => {
    if (!you) return;
    if (match === subject && contest && status === "playing") remember(seenKey(contest.id), match);
    if (match === subject || re !== undefined) return;
    if (status === "waiting") return void known.delete(match);
    const isNews = !known.has(match);
    known.add(match);
    // The contest's page leads to each match, however long ago it began. Only someone who has been there, and has
    // come back on purpose, is not pulled away again.
    if (contest?.id === subject && recall(seenKey(subject)) !== match) return go(matchPath(match));
    if (!isNews && !contest) return;
    const text = `Your ${contest ? "contest " : ""}match against ${players[otherSide(you)]?.name} is under way.`;
    notify(match, text, h("a", { class: "button primary", href: matchPath(match) }, "Play"));
  });
}

/**
 * A challenge may be declined while no page is open. So the browser remembers those that are unanswered, and asks
 * what became of any that are gone.
 * @param {string} subject
 */
function tellOfAborts(subject) {
  /** This player's unfinished matches. @type {Map<string, State>} */
  const own = new Map();
  const storageKey = () => `challenges ${socket.player?.id}`;
  /** The challenged player of each, by match. @returns {Record<string, State["reserved_for"]>} */
  const unanswered = () => JSON.parse(recall(storageKey()) ?? "{}");

  /** @param {string} match @param {State["reserved_for"]} challenged */
  function setUnanswered(match, challenged) {
    const all = unanswered();
    if (all[match] || challenged) remember(storageKey(), JSON.stringify({ ...all, [match]: challenged }));
  }

  /** @param {Heading & Pick<State, "you" | "reserved_for">} ended */
  function tell(ended) {
    const { match, abort, you } = ended;
    const isOwnDeed = abort?.cause === "withdrawn" && abort.side === you;
    if (abort && !isOwnDeed && match !== subject) notify(match, abortText(ended));
  }

  socket.on("state", (state) => {
    if (!state.you || state.status === "ended") return;
    own.set(state.match, state);
    setUnanswered(state.match, state.reserved_for);
  });

  socket.on("ended", ({ match, abort }) => {
    const state = own.get(match);
    own.delete(match);
    dismiss(match);
    setUnanswered(match, undefined);
    if (state) tell({ ...state, abort });
  });

  socket.on("welcome", async ({ player, matches }) => {
    for (const [match, reserved_for] of Object.entries(unanswered())) {
      if (matches.includes(match)) continue;
      setUnanswered(match, undefined);
      const record = await get(`matches/${match}`).catch(() => null);
      if (record) tell({ ...record, reserved_for, you: record.players.angel?.id === player.id ? "angel" : "devil" });
    }
  });
}
