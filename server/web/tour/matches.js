// Starts the tour's matches. They are private, since most cannot be won, and a player has one at a time.

import { isOffline } from "../lib/api.js";
import { inbox } from "../lib/inbox.js";
import { enterMatch } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { recall, remember } from "../lib/storage.js";
import { exhibitionKey } from "../ui/new-match.js";
import { recordFeat, stopOf } from "./progress.js";

/** @import { Stop } from "./stops.js" */

/** Under this key the browser remembers the match that the tour started last. */
const LATEST = "tour-match";
const ENCORE_PACE_MS = 1;

/** The match that the player has left unfinished at a stop. @param {Stop} stop */
export function unfinishedAt(stop) {
  const state = inbox.matches.get(recall(LATEST) ?? "");
  return state && stopOf(state) === stop ? state.match : null;
}

/** @param {Stop} stop */
export function play(stop) {
  return start({ rules: stop.preset, opponent: { house: stop.beat } }, () => recordFeat(stop, "played"));
}

/**
 * @param {Stop} stop
 * @param {Stop["encore"]} [encore]
 */
export function watch(stop, encore) {
  const [angel, devil, pace_ms] = stop.watch;
  const terms = {
    rules: encore?.preset ?? stop.longer ?? stop.preset,
    exhibition: { angel: encore?.angel ?? angel, devil, pace_ms: encore ? ENCORE_PACE_MS : pace_ms },
    opening: encore?.opening,
  };
  /** @param {string} match */
  function onAnswer(match) {
    remember(exhibitionKey, match);
    recordFeat(stop, "watched");
  }
  return start(terms, onAnswer, encore?.opening ? "?ply=0&autoplay" : "");
}

/**
 * @param {object} terms
 * @param {(match: string) => void} onStart
 */
async function start(terms, onStart, query = "") {
  await giveUpLatest();
  /** @param {string} match */
  function onAnswer(match) {
    remember(LATEST, match);
    onStart(match);
  }
  await enterMatch({ type: "create", private: true, ...terms }, { query, onAnswer });
}

/** A player may have only so many matches with house bots, and those left behind would soon use them up. */
async function giveUpLatest() {
  const match = recall(LATEST);
  if (!match) return;
  await socket
    .request({ type: "abort", match })
    .catch((refusal) =>
      refusal.code === "cannot_abort" ? socket.request({ type: "resign", match }) : Promise.reject(refusal),
    )
    // Any other refusal means that the match is over or gone.
    .catch((refusal) => isOffline(refusal) && Promise.reject(refusal));
}
