// The course of a match: the angel's legal moves and her distance above, each side's thinking time below.

import { h, svg, update } from "../lib/dom.js";
import { count, duration, SIDES } from "../lib/words.js";

/** @import { Side } from "../lib/types.js" */
/** @typedef {{ ply: number, moves: number, distance: number, spent_ms: Record<Side, number> }} Point */
/** @typedef {{ step: number, estimated: boolean, points: Point[] }} Chart */

/** Heights, of 100. The curves stand on FLOOR; the angel's time rises from MIDLINE, and the devil's hangs from it. */
const [CEILING, FLOOR, MIDLINE, BAR] = [6, 68, 85, 13];

/**
 * @param {Chart} chart
 * @param {{ ply: number, label: string }[]} moments To flag.
 */
export function chart({ points, step, estimated }, moments) {
  const end = Math.max(1, points[points.length - 1].ply);
  const x = (/** @type {number} */ ply) => (100 * ply) / end;

  /** @param {"moves" | "distance"} series */
  function curve(series) {
    const most = Math.max(1, ...points.map((point) => point[series]));
    return points.map((point) => `${x(point.ply)},${FLOOR - ((FLOOR - CEILING) * point[series]) / most}`).join(" ");
  }

  const slowest = Math.max(1, ...points.flatMap(({ spent_ms }) => [spent_ms.angel, spent_ms.devil]));
  const bars = SIDES.map((side) => {
    const height = (/** @type {Point} */ point) => ((side === "angel" ? -BAR : BAR) * point.spent_ms[side]) / slowest;
    const shapes = points
      .slice(1)
      .map((point) => `M${x(point.ply - step * 0.85)},${MIDLINE}v${height(point)}h${x(step * 0.7)}V${MIDLINE}z`);
    return svg("path", { class: `spent ${side}`, d: shapes.join("") });
  });
  const picture = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { class: "freedom", points: `0,${FLOOR} ${curve("moves")} 100,${FLOOR}` }),
    svg("polyline", { class: "distance", points: curve("distance") }),
    svg("path", { class: "midline", d: `M0,${MIDLINE}H100` }),
    bars,
  );
  const flags = moments.map(({ ply, label }) => {
    const flag = h("span", { class: `flag ${x(ply) > 50 ? "late" : ""}` }, label);
    flag.style.left = `${x(ply)}%`;
    return flag;
  });
  const readout = h("ul", { class: "legend" });

  /** @param {number} ply */
  function draw(ply) {
    // A long match has a point only every so many plies, and the readout says which one it gives.
    const index = Math.max(
      0,
      points.findLastIndex((point) => point.ply <= ply),
    );
    const { ply: sampled, moves, distance, spent_ms } = points[index];
    const plies = sampled - (points[index - 1]?.ply ?? 0);
    const when = sampled === ply ? "" : ` at ply ${sampled.toLocaleString("en")}`;
    const over = plies > 1 ? ` over ${count(plies, "ply", "plies")}` : "";
    const thought = SIDES.filter((side) => spent_ms[side] > 0).map((side) => `${side} ${duration(spent_ms[side])}`);
    const entries = [
      ["freedom", `Legal moves ${estimated ? "about " : ""}${moves.toLocaleString("en")}${when}`],
      ["distance line", `Distance ${distance.toLocaleString("en")}${when}`],
      ["spent", `Thinking ${thought.join(", ") || "time"}${over}`],
    ];
    update(
      readout,
      entries.map(([kind, text]) => h("li", {}, h("span", { class: `swatch ${kind}` }), text)),
    );
  }

  return { element: h("div", { class: "chart" }, picture, flags), readout, draw };
}
