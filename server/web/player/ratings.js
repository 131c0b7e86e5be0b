// A player's ratings, each with a line that shows how it has moved.

import { h, svg } from "../lib/dom.js";
import { dateText } from "../lib/words.js";
import { emblem } from "../ui/match-list.js";

/** @import { Side } from "../lib/types.js" */
/** @typedef {{ at: string, before: number, after: number }} Change */
/** @typedef {{ preset: string, side: Side, rating: number, provisional: boolean, changes: Change[] }} Rating */

const [WIDTH, HEIGHT, MARGIN] = [72, 24, 2];

/** @param {Rating[]} ratings */
export function ratingList(ratings) {
  if (ratings.length === 0) {
    return h("p", { class: "card muted" }, "None yet. A public match of a named game, from the empty board, is rated.");
  }
  const note = "A question mark means too few matches to be sure.";
  return [
    h("div", { class: "list ratings" }, ratings.map(item)),
    ratings.some(({ provisional }) => provisional) && h("p", { class: "muted small" }, note),
  ];
}

/** It unfolds to what each of the latest matches did. @param {Rating} rating */
function item({ preset, side, rating, provisional, changes }) {
  const last = changes.at(-1);
  const summary = h(
    "summary",
    {},
    h("span", { class: "seated" }, emblem(side), h("bdi", {}, preset)),
    last && trend(changes),
    h("strong", {}, Math.round(rating), provisional && "?"),
    last && difference(last),
  );
  const rows = changes.toReversed().map((change) => {
    return h(
      "li",
      {},
      h("span", { class: "muted" }, dateText(change.at)),
      h("span", {}, change.after),
      difference(change),
    );
  });
  const leaders = h("a", { href: `leaderboard?${new URLSearchParams({ preset })}` }, `The leaderboard of ${preset}`);
  return h("details", {}, summary, h("ol", {}, rows), leaders);
}

/** @param {Change} change */
function difference({ before, after }) {
  const hasFallen = after < before;
  return h("span", { class: `change ${hasFallen ? "down" : "up"}` }, hasFallen ? "−" : "+", Math.abs(after - before));
}

/** @param {Change[]} changes */
function trend(changes) {
  const values = [changes[0].before, ...changes.map(({ after }) => after)];
  const lowest = Math.min(...values);
  const range = Math.max(...values) - lowest || 1;
  const points = values.map((value, index) => [
    MARGIN + ((WIDTH - 2 * MARGIN) * index) / changes.length,
    HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * (value - lowest)) / range,
  ]);
  const label = `From ${values[0]} to ${values.at(-1)}`;
  const frame = { class: "trend", width: WIDTH, height: HEIGHT, role: "img", "aria-label": label };
  return svg("svg", frame, svg("polyline", { points: points.join(" ") }));
}
