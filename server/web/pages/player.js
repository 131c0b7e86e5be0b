// One player's ratings and results by preset and side, and their matches.

import { get, Refusal } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { withoutPunctuation } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { houseName, SIDES } from "../lib/words.js";
import { ratingList } from "../player/ratings.js";
import { matchPages } from "../ui/match-pages.js";
import { openNewMatch } from "../ui/new-match.js";
import { actionButton } from "../ui/notices.js";

/** @import { Player, Side } from "../lib/types.js" */
/** @typedef {{ preset: string | null, side: Side, won: number, lost: number }} Tally */

/** @type {import("../lib/types.js").Page} */
export default async function playerPage(main, name) {
  const { player, results } = await lookUp(name);
  const { ratings } = await get(`players/${player.id}/ratings`);
  const isHouse = houseName(player) !== null;
  const challenge = actionButton("Challenge", () => openNewMatch({ opponent: "player", name: player.name }), "primary");
  const offer = () => (challenge.hidden = isHouse || socket.player?.id === player.id);
  socket.on("welcome", offer);
  offer();
  const matches = matchPages();
  const search = h("a", { href: `history?${new URLSearchParams({ player: player.name })}` }, "Filter and export");
  fill(
    main,
    h(
      "div",
      { class: "row heading" },
      h("h1", {}, h("bdi", {}, player.name)),
      player.bot && h("span", { class: "tag" }, "bot"),
      challenge,
    ),
    h(
      "div",
      { class: "stack" },
      h("section", { class: "stack tight" }, h("h2", {}, "Ratings"), ratingList(ratings)),
      h(
        "section",
        { class: "stack tight" },
        h("h2", {}, "Results"),
        h("div", { class: "card results" }, resultsTable(player, results)),
      ),
    ),
    h(
      "section",
      { class: "stack tight" },
      h("div", { class: "row spread" }, h("h2", {}, "Matches"), search),
      matches.element,
    ),
  );
  await matches.show({ player: player.id });
}

/**
 * A name may end in a full stop, and so may the sentence that its link stood in.
 * @param {string} name
 * @returns {Promise<{ player: Player, results: Tally[] }>}
 */
async function lookUp(name) {
  try {
    return await get(`players/${encodeURIComponent(name)}`);
  } catch (error) {
    const isUnknown = error instanceof Refusal && error.code === "no_such_player";
    const stem = withoutPunctuation(name);
    if (isUnknown && stem !== "" && stem !== name) return lookUp(name.slice(0, -1));
    throw error;
  }
}

/**
 * @param {Player} player
 * @param {Tally[]} results
 */
function resultsTable(player, results) {
  if (results.length === 0) return h("p", { class: "muted" }, "No public match has ended yet.");

  /** @param {Tally[]} tallies @param {string | null} preset */
  const cells = (tallies, preset) =>
    SIDES.map((side) => {
      const own = tallies.filter((tally) => tally.side === side);
      if (own.length === 0) return h("td");
      const score = `${own.reduce((sum, { won }) => sum + won, 0)}–${own.reduce((sum, { lost }) => sum + lost, 0)}`;
      const search = preset && `history?${new URLSearchParams({ player: player.name, side, preset })}`;
      return h("td", {}, search ? h("a", { href: search }, score) : score);
    });

  const rows = [...new Set(results.map(({ preset }) => preset))].map((preset) => {
    const tallies = results.filter((tally) => tally.preset === preset);
    return h("tr", {}, h("th", { scope: "row" }, preset ?? "other rules"), cells(tallies, preset));
  });
  const headings = ["Won–lost", "As angel", "As devil"].map((text) => h("th", { scope: "col" }, text));
  const total = h("tr", { class: "total" }, h("th", { scope: "row" }, "All"), cells(results, null));
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows, total));
}
