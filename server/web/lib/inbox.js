// This player's unfinished matches and the challenges that wait for an answer, kept current from the socket.

import { socket } from "./socket.js";
import { otherSide } from "./words.js";

/** @import { Challenge, State } from "./types.js" */
/** @typedef {{ match: string, key: string, text: string }} Waiting The key is new for each turn. */

/** @type {Set<() => void>} */
const listeners = new Set();

export const inbox = {
  /** @type {Map<string, State>} */
  matches: new Map(),
  /** @type {Map<string, Challenge>} */
  challenges: new Map(),
  /** The challenges, and the matches in which it is this player's turn. @returns {Waiting[]} */
  waiting() {
    const challenges = [...this.challenges.values()].map(({ match, from }) => {
      return { match, key: match, text: `${from.name} challenges you.` };
    });
    const turns = [...this.matches.values()].flatMap(({ match, you, turn, ply, players }) => {
      if (!you || you !== turn) return [];
      return { match, key: `${match} ${ply}`, text: `Your turn against ${players[otherSide(you)]?.name}.` };
    });
    return [...challenges, ...turns];
  },
  /** @param {() => void} listener */
  onChange: (listener) => void listeners.add(listener),
};

const changed = () => listeners.forEach((listener) => listener());

function clear() {
  inbox.matches.clear();
  inbox.challenges.clear();
  changed();
}

socket.on("welcome", clear);
socket.on("online", () => socket.player || clear());

socket.on("challenge", (challenge) => {
  inbox.challenges.set(challenge.match, challenge);
  changed();
});

socket.on("state", (state) => {
  if (state.status !== "waiting") inbox.challenges.delete(state.match);
  if (state.you && state.status !== "ended") inbox.matches.set(state.match, { ...state });
  changed();
});

socket.on("moved", ({ match, turn, ply }) => {
  const state = inbox.matches.get(match);
  if (!state || state.turn === turn) return;
  state.turn = turn;
  state.ply = ply + 1;
  changed();
});

socket.on("ended", ({ match }) => {
  inbox.matches.delete(match);
  inbox.challenges.delete(match);
  changed();
});
