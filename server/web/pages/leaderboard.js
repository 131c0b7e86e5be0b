// The best angels and the best devils under one preset. The address holds the choices, so it can be shared.

import { get, presets } from "../lib/api.js";
import { field, fill, h, options, segmented } from "../lib/dom.js";
import { socket } from "../lib/socket.js";
import { capital, houseName, SIDES } from "../lib/words.js";
import { emblem, playerLink } from "../ui/match-list.js";

/** @import { Player, Side } from "../lib/types.js" */
/** @typedef {{ player: Player, rating: number, deviation: number, provisional: boolean, won: number, lost: number }} Rating */
/** @typedef {{ preset: string, presets: string[], ratings: Record<Side, Rating[]> }} Leaderboard */

const KINDS = [
  ["", "Everyone"],
  ["people", "People"],
  ["bots", "Bots"],
];

const ABOUT =
  "Ratings are Glicko-2, one for each game and side, so compare angels only with angels. A question mark means " +
  "provisional: the rating is still too uncertain for a rank. Private matches, forfeits, repeats of a game, and " +
  "matches from an opening or with rules of your own are not rated.";

/** @type {import("../lib/types.js").Page} */
export default async function leaderboardPage(main) {
  const wishes = new URLSearchParams(location.search);
  /** @type {Leaderboard} */
  let board = await get("leaderboard", { preset: wishes.get("preset"), only: wishes.get("only") });
  const unplayed = (await presets()).map(({ name }) => name).filter((name) => !board.presets.includes(name));
  /** @type {(label: string, names: string[]) => HTMLElement | false} */
  const group = (label, names) =>
    names.length > 0 &&
    h(
      "optgroup",
      { label },
      options(
        names.map((name) => [name, name]),
        board.preset,
      ),
    );
  const preset = h("select", {}, group("Rated", board.presets), group("No ratings yet", unplayed));
  const only = segmented("Show", KINDS, wishes.get("only") ?? "");
  const [sides, fault] = [h("div", { class: "sides" }), h("p", { class: "fault", role: "alert" })];
  const draw = () =>
    fill(
      sides,
      SIDES.map((side) => sideTable(side, board.ratings[side])),
    );
  let asked = 0;

  async function onchange() {
    const [mine, query] = [++asked, { preset: preset.value, ...(only.value && { only: only.value }) }];
    history.replaceState(null, "", `leaderboard?${new URLSearchParams(query)}`);
    fault.textContent = "";
    const answer = await get("leaderboard", query).catch(({ message }) => void (fault.textContent = message));
    if (!answer || mine !== asked) return;
    board = answer;
    draw();
  }

  socket.on("welcome", draw);
  draw();
  const choices = h("div", { class: "choices", onchange }, field("Game", preset), only.element);
  const heading = h("div", { class: "row heading" }, h("h1", {}, "Leaderboard"), choices);
  fill(main, h("div", { class: "stack" }, heading, fault, sides, h("p", { class: "note" }, ABOUT)));
}

/**
 * @param {Side} side
 * @param {Rating[]} ratings
 */
function sideTable(side, ratings) {
  const rows = ratings.map(({ player, rating, deviation, provisional, won, lost }, index) =>
    h(
      "tr",
      { class: player.id === socket.player?.id && "me" },
      h("td", { class: "muted" }, provisional ? "–" : index + 1),
      h(
        "th",
        { scope: "row" },
        h(
          "span",
          { class: "seated" },
          playerLink(player),
          player.bot && !houseName(player) && h("span", { class: "tag" }, "bot"),
        ),
      ),
      h(
        "td",
        { class: provisional ? "muted" : "winner", title: `Deviation ${Math.round(deviation)}` },
        Math.round(rating),
        provisional ? h("abbr", { title: "provisional" }, "?") : h("abbr"),
      ),
      h("td", { class: "muted" }, `${won}–${lost}`),
    ),
  );
  const headings = ["#", "Player", "Rating", "Won–lost"].map((text) => h("th", { scope: "col" }, text));
  const table = h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
  return h(
    "section",
    { class: "stack tight", "aria-label": `${capital(side)}s` },
    h("h2", { class: "row" }, emblem(side), `${capital(side)}s`),
    h("div", { class: "card" }, rows.length > 0 ? table : h("p", { class: "muted" }, "Nobody has a rating here yet.")),
  );
}
