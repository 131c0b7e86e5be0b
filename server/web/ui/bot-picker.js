// A choice among one side's house bots, with an honest word on how the chosen one stands to the rules.

import { field, fill, h, update } from "../lib/dom.js";
import { levelReached } from "../lib/levels.js";
import { otherSide } from "../lib/words.js";

/** @import { Bot, Side } from "../lib/types.js" */

/** How a guarantee is known, as the start of a sentence. @type {Record<string, string>} */
const CLAIMS = {
  proved: "Proved to win",
  checked_by_search: "Shown by search to win",
  argued: "Wins by an unreviewed argument",
};

/** @param {Bot} bot It has a guarantee. */
export const claimText = ({ evidence }) => CLAIMS[evidence ?? ""] ?? "Wins";

/**
 * What a bot can promise under the rules that it was asked about.
 * @param {Bot} bot
 * @param {boolean} fromOpening A guarantee starts from the empty board.
 */
export function promiseText(bot, fromOpening) {
  const { fit, needs, guarantee } = bot;
  if (fit === "declines") return `It cannot play these rules: it needs ${needs}.`;
  if (fit !== "proved") return guarantee ? "No guarantee under these rules." : "It plays with no guarantee.";
  return fromOpening ? "No guarantee: it has one only from the empty board." : `${claimText(bot)} under these rules.`;
}

/** Bots as the options of a select, in groups. Those that decline the rules come last. @param {Bot[]} bots */
export function botOptions(bots) {
  const able = bots.filter(({ fit }) => fit !== "declines");
  const groups = {
    "Levels, easiest first": able.filter(({ level }) => level).sort((a, b) => Number(a.level) - Number(b.level)),
    "Other strategies": able.filter(({ level }) => !level),
    "Not for these rules": bots.filter(({ fit }) => fit === "declines"),
  };
  const filled = Object.entries(groups).filter(([, members]) => members.length > 0);
  return filled.map(([label, members]) =>
    h(
      "optgroup",
      { label },
      members.map(({ name }) => h("option", {}, name)),
    ),
  );
}

/** The best general player of a side that takes the rules. @param {Bot[]} bots @param {Side} side */
export function strongest(bots, side) {
  const hasMaster = bots.some(({ name, fit }) => name === `master-${side}` && fit !== "declines");
  return hasMaster ? `master-${side}` : `sharp-${side}`;
}

/**
 * @param {string} label
 * @param {object} wishes
 * @param {(string | null | undefined)[]} [wishes.wanted] Whichever side is offered, the first of these that plays it.
 * @param {boolean} [wishes.fromOpening]
 */
export function botPicker(label, { wanted = [], fromOpening = false } = {}) {
  /** @type {Bot[]} */
  let offered = [];
  const select = h("select", { onchange: choose });
  const about = h("p", { class: "muted" });

  function choose() {
    wanted = [select.value, ...wanted];
    describe();
  }

  function describe() {
    const bot = offered.find(({ name }) => name === select.value);
    update(about, bot && [`${bot.description} `, h("strong", {}, promiseText(bot, fromOpening))]);
  }

  return {
    element: h("div", { class: "stack tight" }, field(label, select), about),
    read: () => select.value,
    /**
     * @param {Bot[]} bots With their fit to the present rules.
     * @param {Side} side
     */
    offer(bots, side) {
      // Levels that cannot play these rules are all left out, unless one of them was asked for.
      const isUseless = (/** @type {Bot} */ bot) => bot.level && bot.fit === "declines" && !wanted.includes(bot.name);
      offered = bots.filter((bot) => bot.side === side && !isUseless(bot));
      const chosen = wanted.find((name) => offered.some((bot) => bot.name === name));
      const suited = offered.find(({ level }) => level === levelReached(otherSide(side)));
      fill(select, botOptions(offered));
      select.value = chosen ?? suited?.name ?? `casual-${side}`;
      describe();
    },
  };
}
