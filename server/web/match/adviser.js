// Asks a house bot what it would have played at the ply on the board.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cellText } from "../lib/words.js";
import { actionButton } from "../ui/notices.js";
import { botOptions, strongest } from "../ui/bot-picker.js";
import { cellLayer } from "./lessons.js";

/** @import { Bot, Cell, Side } from "../lib/types.js" */
/** @import { Feed } from "./feed.js" */
/** @import { Playhead } from "./playhead.js" */

/**
 * @param {Feed} feed
 * @param {Playhead} playhead
 * @param {Bot[]} bots With their fit to the match's rules.
 * @param {(at: Cell) => void} onAnswer
 */
export function adviser(feed, playhead, bots, onAnswer) {
  // Stepping through a match alternates the sides, and each keeps the bot that was chosen for it.
  const choices = { angel: choiceFor("angel"), devil: choiceFor("devil") };
  const place = h("div", { class: "choice" });
  const element = h("div", { class: "row joined" }, place, actionButton("What would it play?", ask));
  /** @type {{ bot: string, ply: number, at: Cell } | null} */
  let suggestion = null;

  /** @param {Side} side */
  function choiceFor(side) {
    const able = bots.filter((bot) => bot.side === side && bot.fit !== "declines");
    const select = h("select", { "aria-label": "Bot to ask" }, botOptions(able));
    select.value = strongest(able, side);
    return select;
  }

  const currentChoice = () => choices[feed.timeline.at(playhead.ply).turn];

  async function ask() {
    suggestion = await get(`matches/${feed.id}/suggestion`, { bot: currentChoice().value, ply: playhead.ply });
    if (suggestion) onAnswer(suggestion.at);
  }

  function layers() {
    if (suggestion?.ply !== playhead.ply) return [];
    return [cellLayer(`${suggestion.bot} would play ${cellText(suggestion.at)}`, "plan", [suggestion.at])];
  }

  function draw() {
    if (place.firstChild !== currentChoice()) place.replaceChildren(currentChoice());
  }

  return { element, draw, layers };
}
