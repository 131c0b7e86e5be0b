// The house bots, each with what is known of it and a button to play it.

import { h } from "../lib/dom.js";
import { MASTER } from "../lib/levels.js";
import { otherSide, SIDES } from "../lib/words.js";
import { claimText } from "../ui/bot-picker.js";
import { emblem } from "../ui/match-list.js";
import { openNewMatch } from "../ui/new-match.js";
import { actionButton } from "../ui/notices.js";

/** @import { Bot, Side } from "../lib/types.js" */

/** A side's levels share one card. @param {Bot[]} all */
export function botCards(all) {
  const levels = SIDES.map((side) =>
    levelsCard(
      side,
      all.filter((bot) => bot.side === side && bot.level),
    ),
  );
  return [...levels, ...all.filter(({ level }) => !level).map(botCard)];
}

/** @param {Side} side @param {Bot[]} bots */
function levelsCard(side, bots) {
  const levels = bots.toSorted((a, b) => Number(a.level) - Number(b.level));
  const buttons = levels.map((bot) => challengeButton(bot, bot.level === MASTER ? "Master" : String(bot.level)));
  return h(
    "li",
    { class: "card stack tight" },
    h("div", { class: "row" }, emblem(side), h("h3", {}, `The ${side}, by level`)),
    h("p", {}, "Each level makes fewer mistakes than the one before. The master never lets a proved win go."),
    h("div", { class: "row levels" }, buttons),
  );
}

/** @param {Bot} bot @param {string} label */
function challengeButton({ name, side, preset }, label) {
  const button = actionButton(label, () => openNewMatch({ name, preset, side: otherSide(side) }));
  button.ariaLabel = `Play ${name}`;
  return button;
}

/** @param {Bot} bot */
function botCard(bot) {
  const { name, side, description, guarantee, source } = bot;
  return h(
    "li",
    { class: "card stack tight" },
    h("div", { class: "row" }, emblem(side), h("h3", {}, name), challengeButton(bot, "Play")),
    h("p", {}, description),
    h("p", {}, guarantee ? [h("strong", {}, `${claimText(bot)}: `), guarantee] : h("strong", {}, "No guarantee.")),
    h("p", { class: "muted" }, source),
  );
}
