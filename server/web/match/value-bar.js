// Who wins each position with best play, as a bar along the match, with a mark on each ply that threw a win away.

import { h, update } from "../lib/dom.js";

/** @import { Side } from "../lib/types.js" */
/** @import { Analysis } from "./lessons.js" */

/** @param {Side | null} winner */
const valueText = (winner) => (winner ? `Won for the ${winner}` : "Not known who wins");

/**
 * @param {Analysis} analysis
 * @param {(ply: number) => void} onMistake
 */
export function valueBar({ values, mistakes }, onMistake) {
  const end = Math.max(1, values[values.length - 1].to);
  /** A position reaches half a ply to either side of its place on the slider. @param {number} ply */
  const edgeBefore = (ply) => (100 * Math.min(end, Math.max(0, ply - 0.5))) / end;

  const stretches = values.map(({ from, to, winner }) => {
    const title = `${valueText(winner)}: ${from === to ? `ply ${from}` : `plies ${from} to ${to}`}`;
    const name = h("span", {}, winner ?? "not known");
    const stretch = h("span", { class: `stretch ${winner ?? "unknown"}`, role: "img", title }, name);
    stretch.style.width = `${edgeBefore(to + 1) - edgeBefore(from)}%`;
    return stretch;
  });
  const marks = mistakes.map(({ ply, side }) => {
    const title = `The ${side}'s mistake, ply ${ply}`;
    const mark = h(
      "button",
      { type: "button", tabindex: -1, title, "aria-label": title, onclick: () => onMistake(ply) },
      "?",
    );
    mark.style.left = `${edgeBefore(ply + 1)}%`;
    return mark;
  });
  const element = h(
    "div",
    { class: "values", role: "group", "aria-label": "Who wins" },
    h("div", {}, stretches),
    marks,
  );
  const readout = h("ul", { class: "legend" });

  /** @param {number} ply */
  function draw(ply) {
    const winner = values.find(({ to }) => ply <= to)?.winner ?? null;
    update(readout, h("li", {}, h("span", { class: `swatch stretch ${winner ?? "unknown"}` }), valueText(winner)));
  }

  return { element, readout, draw };
}
