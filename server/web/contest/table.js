// The standings and the crosstable, as one table: a column for each opponent, or in a Swiss for each round.

import { h, update } from "../lib/dom.js";
import { matchPath, playerPath } from "../lib/links.js";
import { count, wayText } from "../lib/words.js";
import { entrantKind, entrantName, entrantOf, groundText, pointsText, sideIn } from "./words.js";

/** @import { Contest, Entrant, Pairing } from "./types.js" */

export function crosstable() {
  const [head, body] = [h("thead"), h("tbody")];
  const table = h("table", { class: "crosstable" }, head, body);
  const element = h(
    "div",
    { class: "card sheet fitted", tabindex: 0, role: "region", "aria-label": "Standings" },
    table,
  );

  /**
   * @param {Contest} contest
   * @param {Entrant} [me]
   */
  function draw(contest, me) {
    const { entrants, pairings } = contest;
    const swiss = contest.format === "swiss";
    const lastRound = contest.stage === "ended" ? pairings.at(-1)?.round : contest.rounds;
    const rounds = Array.from({ length: lastRound ?? 0 }, (_, index) => index + 1);
    const columns = swiss ? rounds : entrants.map(({ number }) => number);
    /** @type {Map<string, Pairing>} */
    const places = new Map();
    for (const pairing of pairings) {
      const { round, first, second } = pairing;
      places.set(`${first} ${swiss ? round : second}`, pairing).set(`${second} ${swiss ? round : first}`, pairing);
    }

    /** @param {number} column */
    function heading(column) {
      const text = swiss ? `Round ${column}` : entrantName(entrantOf(contest, column));
      return h("th", { scope: "col", class: "meeting", title: text }, h("bdi", {}, text));
    }

    /** @param {Entrant} entrant */
    function row(entrant) {
      const { rank, points, tiebreak, legs_won } = entrant.standing;
      const kinds = [entrant === me && "me", entrant.withdrawn_at && "withdrawn", rank === 1 && points > 0 && "leader"];
      /** @param {number} column */
      function cell(column) {
        const pairing = places.get(`${entrant.number} ${column}`);
        const isOwn = !swiss && column === entrant.number;
        return pairing ? meeting(contest, pairing, entrant) : h("td", { class: isOwn ? "meeting own" : "meeting" });
      }
      return h(
        "tr",
        { class: kinds.filter(Boolean).join(" ") },
        h("td", { class: "rank" }, h("span", {}, rank)),
        h("th", { scope: "row" }, entrantLabel(entrant)),
        h("td", { class: "points" }, pointsText(points)),
        columns.map(cell),
        h("td", { class: "minor" }, pointsText(tiebreak)),
        h("td", { class: "minor" }, legs_won),
      );
    }

    const tiebreak = swiss ? "The points of all opponents" : "The points of beaten opponents, and half of drawn ones";
    update(
      head,
      h(
        "tr",
        {},
        h("th", { scope: "col", class: "rank" }, h("span", { class: "unseen" }, "Rank")),
        h("th", { scope: "col" }, "Entrant"),
        h("th", { scope: "col", class: "points" }, "Points"),
        columns.map(heading),
        h("th", { scope: "col", class: "minor", title: tiebreak }, "Tie-break"),
        h("th", { scope: "col", class: "minor" }, "Matches won"),
      ),
    );
    update(body, entrants.map(row));
    // What the projector's layout must find room for.
    element.style.setProperty("--rows", String(entrants.length));
    element.style.setProperty("--columns", String(columns.length));
    element.classList.toggle("dense", entrants.length > 8);
    element.classList.toggle("crowded", entrants.length > 16);
    element.classList.toggle("swiss", swiss);
    element.classList.toggle(
      "has-rulings",
      pairings.some(({ ruling }) => ruling),
    );
  }

  return { element, draw };
}

/** @param {Entrant} entrant */
export function entrantLabel(entrant) {
  const name = h("bdi", {}, entrantName(entrant));
  const kind = entrantKind(entrant);
  return h(
    "span",
    { class: "entrant", title: entrantName(entrant) },
    kind === "house" ? name : h("a", { href: playerPath(entrant.players.angel) }, name),
    entrant.withdrawn_at ? h("span", { class: "tag" }, "withdrew") : kind && h("span", { class: "tag" }, kind),
  );
}

/**
 * One entrant's view of a pairing: its points, over a link to each leg.
 * @param {Contest} contest
 * @param {Pairing} pairing
 * @param {Entrant} entrant
 */
function meeting(contest, pairing, { number }) {
  const { verdict, first, second, legs } = pairing;
  const opponent = second && entrantName(entrantOf(contest, first === number ? second : first));
  const points = verdict?.by === "draw" ? 0.5 : Number(verdict?.winner === number);
  const links = legs.map(({ match, outcome, plies }, index) => {
    const side = sideIn(pairing, index, number);
    const result = outcome ? (outcome.winner === side ? "won" : "lost") : "playing";
    const ending = outcome ? ` ${wayText(outcome.reason)}, in ${count(plies ?? 0, "ply", "plies")}` : "";
    const label = `As the ${side}, ${result} against ${opponent}${ending}`;
    const letter = side === "angel" ? "A" : "D";
    return h(
      "a",
      { class: `leg ${side} ${result}`, href: matchPath(match), title: label, "aria-label": label },
      letter,
    );
  });
  const winner = verdict?.winner && second ? `${entrantName(entrantOf(contest, verdict.winner))} ` : "";
  return h(
    "td",
    { class: `meeting ${verdict ? ["lost", "drawn", "won"][points * 2] : ""}`, title: winner + groundText(pairing) },
    h(
      "div",
      {},
      verdict && h("b", {}, pointsText(points), pairing.ruling && "*"),
      contest.format === "swiss" && h("bdi", {}, opponent ?? "bye"),
      h("span", { class: "legs" }, links),
    ),
  );
}

export function legend() {
  /** @type {(kind: string, letter: string, text: string) => HTMLElement} */
  const key = (kind, letter, text) => h("span", {}, h("span", { class: `leg ${kind}` }, letter), text);
  return h(
    "p",
    { class: "row legend muted" },
    key("angel won", "A", "won as the angel"),
    key("devil won", "D", "won as the devil"),
    key("lost", "A", "lost"),
    key("playing", "A", "playing"),
    h("span", { class: "ruled" }, "* corrected by the host"),
    h("span", { class: "hint" }, "Each opens its match."),
  );
}
