// Asks any house bot of the side to move for its ply, and shows its reasoning.

import { bots as houseBots, get } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { cellText } from "../lib/words.js";
import { legend } from "../match/reasoning.js";
import { botPicker, strongest } from "../ui/bot-picker.js";
import { actionButton } from "../ui/notices.js";
import { positionQuery } from "./address.js";
import { pliesTo } from "./study.js";
import { cellLayer } from "./variations.js";

/** @import { Cell, Side, Sketch } from "../lib/types.js" */
/** @import { Node, Study } from "./study.js" */

/**
 * @param {Study} study
 * @param {{ play: (cell: Cell) => unknown, onChange: () => void }} page
 */
export async function botAdvice(study, { play, onChange }) {
  const bots = await houseBots(study.rules, study.setup);
  const picker = botPicker("Bot", { wanted: [strongest(bots, "angel"), strongest(bots, "devil")], fromOpening: true });
  const answer = h("div", { class: "stack tight", "aria-live": "polite" });
  /** @type {{ node: Node, bot: string, at: Cell, sketch: Sketch | null } | null} */
  let latest = null;
  /** @type {Side | null} */
  let offeredSide = null;
  const advice = () => (latest?.node === study.current ? latest : null);

  async function ask() {
    const [node, bot] = [study.current, picker.read()];
    latest = { node, bot, ...(await get("suggestion", { ...positionQuery(study, pliesTo(node)), bot })) };
    onChange();
  }

  function draw() {
    const { turn } = study.position;
    if (turn !== offeredSide) picker.offer(bots, turn);
    offeredSide = turn;
    const given = advice();
    if (!given) return update(answer);
    const words = h("span", {}, `${given.bot} would play ${cellText(given.at)}.`);
    update(
      answer,
      h(
        "div",
        { class: "row" },
        words,
        actionButton("Play it", () => play(given.at)),
      ),
      given.sketch && [h("p", {}, given.sketch.caption), legend(given.sketch.layers)],
    );
  }

  function layers() {
    const given = advice();
    return given ? [...(given.sketch?.layers ?? []), cellLayer("better", "The bot's choice", [given.at])] : [];
  }

  const body = h("div", { class: "stack tight" }, picker.element, actionButton("Ask for its move", ask), answer);
  return { element: h("details", {}, h("summary", {}, "Ask a bot"), body), layers, draw };
}
