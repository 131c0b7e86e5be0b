// A ladder's standings, beside the history of the entrant who is chosen.

import { entrantLabel } from "../contest/table.js";
import { entrantName } from "../contest/words.js";
import { h, svg, update } from "../lib/dom.js";
import { entrantPanel } from "./entrant.js";
import { presentVersion, ratingText, reachText, recordText, versionName, versionsOf } from "./words.js";

/** @import { Contest, Entrant } from "../contest/types.js" */
/** @import { Estimate } from "./types.js" */

export function ladderStandings() {
  const headings = [
    h("th", { scope: "col", class: "rank" }, h("span", { class: "unseen" }, "Rank")),
    h("th", { scope: "col" }, "Entrant"),
    h("th", { scope: "col", class: "rating" }, "Rating"),
    h("th", { scope: "col", class: "interval" }, "95% interval"),
    h("th", { scope: "col", class: "record", title: "Pairings won, drawn and lost" }, "W–D–L"),
  ];
  const body = h("tbody");
  const table = h(
    "div",
    { class: "card standings fitted" },
    h("table", {}, h("thead", {}, h("tr", {}, headings)), body),
  );
  const panel = entrantPanel();
  const element = h("div", { class: "ladder" }, table, panel.element);
  /** The number of the entrant whose history is on show. */
  let chosen = 0;
  let redraw = () => {};

  /** @param {number} number */
  function choose(number) {
    chosen = number;
    redraw();
    panel.element.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Contest} contest
   * @param {Entrant} [me]
   */
  function draw(contest, me) {
    redraw = () => draw(contest, me);
    const { entrants } = contest;
    const shown = entrants.find(({ number }) => number === chosen) ?? me ?? entrants[0];
    element.hidden = !shown;
    if (!shown) return;
    const scale = scaleOf(entrants);

    /** @param {Entrant} entrant */
    function row(entrant) {
      const version = presentVersion(entrant);
      const isNamed = version.label || versionsOf(entrant).length > 1;
      const presence = entrant.online ? "online" : "offline";
      const history = {
        type: "button",
        class: "quiet",
        "aria-label": `${ratingText(version)}: show the history of ${entrantName(entrant)}`,
        "data-entrant": entrant.number,
        onclick: () => choose(entrant.number),
      };
      return h(
        "tr",
        { class: [entrant === me && "me", entrant === shown && "chosen"].filter(Boolean).join(" ") },
        h("td", { class: "rank muted" }, version.provisional ? "–" : entrant.standing.rank),
        h(
          "th",
          { scope: "row" },
          h(
            "div",
            {},
            contest.stage !== "ended" &&
              h("span", { class: `presence ${presence}`, role: "img", title: presence, "aria-label": presence }),
            entrantLabel(entrant),
            isNamed && h("bdi", { class: "version muted" }, versionName(version)),
          ),
        ),
        h("td", { class: "rating" }, h("button", history, ratingText(version))),
        h(
          "td",
          { class: "interval muted" },
          h("div", {}, h("span", {}, reachText(version)), version.estimate && bar(version.estimate, scale)),
        ),
        h("td", { class: "record muted" }, recordText(version)),
      );
    }

    const focused = body.contains(document.activeElement) && document.activeElement?.getAttribute("data-entrant");
    update(body, entrants.map(row));
    // A row is made anew whenever its rating changes.
    const successor = [...body.querySelectorAll("button")].find(({ dataset }) => dataset.entrant === focused);
    successor?.focus({ preventScroll: true });
    // What the projector's layout must find room for.
    element.style.setProperty("--rows", String(entrants.length));
    panel.draw(contest, shown);
  }

  return { element, draw };
}

/**
 * Places a rating from 0 to 100. The wide intervals of provisional versions may run off the ends.
 * @param {Entrant[]} entrants
 */
function scaleOf(entrants) {
  const ends = entrants.map(presentVersion).flatMap(({ estimate, provisional }) => {
    if (!estimate) return [];
    return provisional ? [estimate.rating] : [estimate.low, estimate.high];
  });
  const [least, most] = [Math.min(...ends) - 50, Math.max(...ends) + 50];
  return (/** @type {number} */ rating) => Math.round((100 * (rating - least)) / (most - least));
}

/**
 * @param {Estimate} estimate
 * @param {(rating: number) => number} scale
 */
function bar({ rating, low, high }, scale) {
  return svg(
    "svg",
    { viewBox: "0 0 100 10", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { class: "span", d: `M${scale(low)},5H${scale(high)}` }),
    svg("path", { class: "tick", d: `M${scale(rating)},0V10` }),
  );
}
