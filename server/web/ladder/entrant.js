// One entrant of a ladder: the chart of its ratings, and its versions.

import { entrantName } from "../contest/words.js";
import { get } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { historyChart } from "./chart.js";
import { ratingText, reachText, recordText, resultCount, versionName, versionsOf } from "./words.js";

/** @import { Contest, Entrant } from "../contest/types.js" */
/** @import { Point, Version } from "./types.js" */

export function entrantPanel() {
  const [heading, chart, versions, matches] = [h("h3"), h("div"), h("tbody"), h("a", {}, "Its matches")];
  const table = h("table", { class: "versions", "aria-label": "Versions" }, versions);
  const element = h(
    "section",
    { class: "card stack tight panel", "aria-label": "History" },
    heading,
    chart,
    table,
    matches,
  );
  /** Whose history was last asked for, and after how many results. */
  let asked = "";

  /**
   * @param {Contest} contest
   * @param {Entrant} entrant
   */
  async function draw(contest, entrant) {
    update(heading, h("bdi", {}, entrantName(entrant)));
    update(versions, versionsOf(entrant).toReversed().map(versionRow));
    matches.href = `history?${new URLSearchParams({ contest: contest.id, player: entrant.players.angel.name })}`;
    const wanted = JSON.stringify([entrant.number, entrant.versions]);
    if (wanted === asked) return;
    asked = wanted;
    /** @type {{ points: Point[] } | undefined} */
    const history = await get(`contests/${contest.id}/history`, { entrant: entrant.number }).catch(() => undefined);
    if (asked !== wanted) return;
    // A lost connection is reported by the socket, and the next drawing asks again.
    if (!history) asked = "";
    update(chart, history && historyChart(withPresent(history.points, contest, entrant), versionsOf(entrant)));
  }

  return { element, draw };
}

/**
 * The stored points thin out, so the rating as it stands is added, at the time of the ladder's latest result.
 * @param {Point[]} points
 * @param {Contest} contest
 * @param {Entrant} entrant
 * @returns {Point[]}
 */
function withPresent(points, { pairings }, entrant) {
  const [last, version] = [points.at(-1), versionsOf(entrant).at(-1)];
  if (!last || !version?.estimate) return points;
  const ends = pairings.flatMap(({ legs }) => legs.map(({ ended_at }) => ended_at ?? ""));
  const at = [last.at, ...ends].sort().at(-1) ?? last.at;
  return [...points, { ...version.estimate, version: version.number, at, results: resultCount(version) }];
}

/** @param {Version} version */
function versionRow(version) {
  return h(
    "tr",
    {},
    h("td", { class: "muted" }, version.number),
    h("th", { scope: "row" }, h("bdi", {}, versionName(version))),
    h("td", { class: "winner" }, ratingText(version)),
    h("td", { class: "muted" }, reachText(version)),
    h("td", { class: "muted" }, recordText(version)),
  );
}
