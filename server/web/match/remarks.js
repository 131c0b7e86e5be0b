// The fixed phrases that the two players say to each other. Nobody else sees them.

import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { otherSide, phraseText } from "../lib/words.js";
import { actionButton, dismiss, notify } from "../ui/notices.js";

/** @import { Said } from "../lib/types.js" */
/** @import { Feed } from "./feed.js" */

const DURING = ["hello", "good_luck", "nice_move", "oops", "thanks", "back_later"];
const AFTER = ["good_game", "well_played", "thanks"];
const NOTICE_MS = 6000;

/** @param {Feed} feed */
export function remarks(feed) {
  const log = h("div", { role: "log" });
  const buttons = h("div", { class: "row" });
  const phrases = h("details", {}, h("summary", {}, "Say something"), buttons);
  const element = h("section", { class: "remarks stack tight", "aria-label": "Remarks" }, log, phrases);
  /** Oldest first. A player says each phrase once. @type {Said[]} */
  let said = [];
  /** Whether `said` holds all from before this connection. */
  let isLoaded = false;
  let wasOver = false;

  /** @param {Said[]} all @param {string | undefined} speaker @param {string} phrase */
  const has = (all, speaker, phrase) => all.some((one) => one.from.id === speaker && one.phrase === phrase);

  /** @param {Said[]} earlier @param {Said[]} later */
  function merge(earlier, later) {
    said = [...earlier, ...later.filter(({ from, phrase }) => !has(earlier, from.id, phrase))];
    draw();
  }

  async function load() {
    isLoaded = true;
    const answer = await call("GET", `matches/${feed.id}/remarks`, { token: recall("token") }).catch(() => null);
    if (answer) merge(answer.remarks, said);
  }

  /** @param {string} phrase */
  function button(phrase) {
    return actionButton(phraseText(phrase), () => socket.request({ type: "say", match: feed.id, phrase }));
  }

  function draw() {
    const { you, players, status } = feed.state;
    const opponent = you && players[otherSide(you)];
    element.hidden = !you || !opponent || opponent.bot;
    if (!you || element.hidden) return;
    if (!isLoaded) load();
    const isOver = status === "ended";
    if (isOver && !wasOver) phrases.open = true;
    wasOver = isOver;
    const unsaid = (isOver ? AFTER : DURING).filter((phrase) => !has(said, players[you]?.id, phrase));
    phrases.hidden = unsaid.length === 0;
    update(buttons, unsaid.map(button));
    const lines = said.map(({ from, phrase }) => h("p", {}, h("bdi", {}, from.name), `: ${phraseText(phrase)}`));
    update(log, lines);
  }

  socket.on("welcome", () => (isLoaded = false));
  socket.on("said", (remark) => {
    if (remark.match !== feed.id) return;
    merge(said, [remark]);
    // On a phone, the remarks lie below the board.
    if (remark.from.id === socket.player?.id || log.getBoundingClientRect().bottom <= innerHeight) return;
    notify("said", `${remark.from.name}: “${phraseText(remark.phrase)}”`);
    setTimeout(() => dismiss("said"), NOTICE_MS);
  });
  return { element, draw };
}
