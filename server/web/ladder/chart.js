// How an entrant's ratings have moved: for each version a line, in the band of its interval.

import { h, svg } from "../lib/dom.js";
import { whenText } from "../lib/words.js";

/** @import { Point, Version } from "./types.js" */

const [WIDTH, HEIGHT] = [346, 200];
/** The edges of the plot, inside the labels. */
const [LEFT, RIGHT, TOP, BOTTOM] = [38, WIDTH - 6, 8, HEIGHT - 22];
/** A version's first ratings swing too widely to set the scale by. */
const TELLING_RESULTS = 10;
const GRID_STEPS = [10, 25, 50, 100, 200, 250, 500, 1000, 2500];
const MAX_GRID_LINES = 6;

/**
 * @param {Point[]} points By version, and then oldest first.
 * @param {Version[]} versions
 */
export function historyChart(points, versions) {
  if (points.length === 0) return h("p", { class: "muted" }, "It has no results yet.");
  const [first, last] = [points[0], points[points.length - 1]];
  const [start, end] = [Date.parse(first.at), Date.parse(last.at)];
  const x = (/** @type {Point} */ { at }) => RIGHT - ((RIGHT - LEFT) * (end - Date.parse(at))) / (end - start || 1);
  const grid = gridFor(points);
  const [least, most] = [grid[0], grid[grid.length - 1]];
  const y = (/** @type {number} */ rating) => BOTTOM - ((BOTTOM - TOP) * (rating - least)) / (most - least);
  /** @type {(series: Point[], value: keyof import("./types.js").Estimate) => string} */
  const path = (series, value) =>
    series.map((point) => `${x(point).toFixed(1)},${y(point[value]).toFixed(1)}`).join(" ");

  /** @param {Version} version */
  function curve(version) {
    const series = points.filter((point) => point.version === version.number);
    const tip = series.at(-1);
    if (!tip) return null;
    return svg(
      "g",
      { class: version === versions.at(-1) ? "present" : "earlier" },
      svg("polygon", { points: `${path(series, "high")} ${path(series.toReversed(), "low")}` }),
      svg("polyline", { points: path(series, "rating") }),
      svg("circle", { cx: x(tip), cy: y(tip.rating), r: 3 }),
      versions.length > 1 && svg("text", { x: x(tip) - 3, y: y(tip.rating) - 6, "text-anchor": "end" }, version.number),
    );
  }

  const rules = grid.flatMap((rating) => [
    svg("path", { class: "grid", d: `M${LEFT},${y(rating)}H${RIGHT}` }),
    svg("text", { x: LEFT - 6, y: y(rating) + 4, "text-anchor": "end" }, rating),
  ]);
  // An inner picture cuts off whatever leaves it.
  const plot = { y: TOP, width: WIDTH, height: BOTTOM - TOP, viewBox: `0 ${TOP} ${WIDTH} ${BOTTOM - TOP}` };
  const label = `From a rating of ${first.rating} to ${last.rating}`;
  return svg(
    "svg",
    { class: "history", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    rules,
    svg("svg", plot, versions.map(curve)),
    svg("text", { x: LEFT, y: HEIGHT - 4 }, whenText(first.at)),
    svg("text", { x: RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, whenText(last.at)),
  );
}

/** Round ratings, from the bottom of the chart to its top. @param {Point[]} points */
function gridFor(points) {
  const isTip = (/** @type {number} */ index) => points[index + 1]?.version !== points[index].version;
  const telling = points.filter(({ results }, index) => results >= TELLING_RESULTS || isTip(index));
  const least = Math.min(...telling.map(({ low }) => low)) - 1;
  const most = Math.max(...telling.map(({ high }) => high)) + 1;
  const lines = (/** @type {number} */ step) => Math.ceil(most / step) - Math.floor(least / step) + 1;
  const step = GRID_STEPS.find((step) => lines(step) <= MAX_GRID_LINES) ?? 5000;
  return Array.from({ length: lines(step) }, (_, index) => (Math.floor(least / step) + index) * step);
}
