// A house bot's reasoning at the ply on the board: shapes for the board, and a legend and a caption beside it.

import { get } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { houseName, SIDES } from "../lib/words.js";

/** @import { Bot, Heading, Layer, Side, Sketch } from "../lib/types.js" */
/** @import { Feed } from "./feed.js" */
/** @import { Playhead } from "./playhead.js" */

/** The pause between two questions, so that scrubbing or a fast match does not flood the server. */
const REST_MS = 200;

/** @param {Layer[]} layers */
export function legend(layers) {
  const drawn = layers.filter(({ boxes, lines }) => boxes.length + lines.length > 0);
  const entry = (/** @type {Layer} */ { role, label, boxes }) => {
    return h("li", {}, h("span", { class: `swatch ${role} ${boxes.length ? "" : "line"}` }), label);
  };
  return drawn.length > 0 && h("ul", { class: "legend" }, drawn.map(entry));
}

/** The seated house bots that can show their reasoning. @param {Heading} match @param {Bot[]} bots */
function thinkersIn({ players }, bots) {
  return SIDES.flatMap((side) => bots.filter((bot) => bot.sketches && bot.name === houseName(players[side])));
}

/**
 * The bot that people came for: the one with the proof, or else the one whose game this is.
 * @param {Heading} match
 * @param {Bot[]} bots With their fit to the match's rules.
 * @returns {Bot | undefined}
 */
export function starOf(match, bots) {
  const thinkers = thinkersIn(match, bots);
  const proved = thinkers.find(({ fit }) => fit === "proved");
  return proved ?? thinkers.find(({ preset }) => preset === match.preset) ?? thinkers[0];
}

/**
 * @param {Feed} feed
 * @param {Playhead} playhead
 * @param {Bot[]} bots
 * @param {() => void} onChange
 */
export function reasoning(feed, playhead, bots, onChange) {
  // Two sketches at once are hard to read.
  const star = starOf(feed.state, bots);
  const windows = thinkersIn(feed.state, bots).map((bot) => windowOn(bot.side, bot === star));

  /** @param {Side} side @param {boolean} checked */
  function windowOn(side, checked) {
    const toggle = h("input", { type: "checkbox", checked, onchange: onChange });
    const words = h("div", { class: "stack tight" });
    /** @type {Sketch | null} */
    let sketch = null;
    let askedPly = -1;
    let asking = false;

    async function ask() {
      askedPly = playhead.ply;
      asking = true;
      const route = `matches/${feed.id}/reasoning`;
      sketch = await get(route, { side, ply: askedPly }).catch(({ message }) => ({ caption: message, layers: [] }));
      onChange();
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
      asking = false;
      draw();
    }

    function draw() {
      if (toggle.checked && !asking && askedPly !== playhead.ply && feed.isWhole) ask();
      update(words, toggle.checked && sketch && [h("p", { class: "caption" }, sketch.caption), legend(sketch.layers)]);
    }

    const element = h(
      "div",
      { class: "stack tight" },
      h("label", { class: "row" }, toggle, `Show the ${side}'s reasoning`),
      words,
    );
    return { element, draw, layers: () => (toggle.checked && sketch?.layers) || [] };
  }

  return {
    element: h(
      "section",
      { class: "reasoning stack tight", "aria-label": "Reasoning", hidden: !star },
      windows.map(({ element }) => element),
    ),
    draw: () => windows.forEach(({ draw }) => draw()),
    layers: () => windows.flatMap(({ layers }) => layers()),
  };
}
