// The players, with their rows of the roster.

import { h, update } from "../lib/dom.js";
import { playerPath } from "../lib/links.js";
import { poll } from "../lib/poll.js";
import { actionButton } from "../ui/notices.js";
import { asHost } from "./session.js";
import { rosterButtons } from "./roster.js";

/** @import { Player } from "../lib/types.js" */
/**
 * @typedef {object} Listed
 * @property {Player} player
 * @property {boolean} banned
 * @property {boolean} online
 * @property {boolean} signed_in
 * @property {Record<string, string> | null} cells
 */

const TYPING_MS = 200;

/** @param {(player: Player) => void} manage */
export async function playerList(manage) {
  const label = "Search the players and the roster";
  const search = h("input", { type: "search", "aria-label": label, placeholder: label, spellcheck: "false" });
  const list = h("ul", { class: "list people" });

  /** @param {{ columns: string[], players: Listed[], more: boolean }} answer */
  function draw({ columns, players, more }) {
    update(
      list,
      players.map((listed) => item(listed, columns, manage)),
      players.length === 0 && h("li", { class: "empty" }, "No player is found."),
      more && h("li", { class: "empty" }, "There are more. Search for one."),
    );
  }

  const read = () => asHost("GET", `players?${new URLSearchParams({ search: search.value.trim() })}`);
  const refresh = await poll(read, draw, () => 10_000);
  let timer = 0;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    // As with any reading, a lost connection is reported by the socket.
    timer = setTimeout(() => refresh().catch(() => {}), TYPING_MS);
  });
  const heading = h("div", { class: "row heading" }, h("h2", {}, "Players"), rosterButtons(refresh));
  return h("section", { class: "stack tight" }, heading, search, list);
}

/**
 * @param {Listed} listed
 * @param {string[]} columns
 * @param {(player: Player) => void} manage
 */
function item({ player, banned, online, signed_in, cells }, columns, manage) {
  const values = columns.map((heading) => cells?.[heading]).filter((value) => value && value !== player.name);
  const name = h("a", { href: playerPath(player) }, h("bdi", {}, player.name));
  const lines = h("span", { class: "lines" }, name, h("bdi", { class: "muted" }, values.join(" · ")));
  const states = [cells && "roster", banned && "banned", online && "online", !signed_in && "not yet seen"];
  const tags = states.map((state) => state && h("span", { class: "tag" }, state));
  const button = actionButton("Manage", () => manage(player), "quiet");
  return h("li", { class: "item wrapping" }, lines, h("span", { class: "row" }, tags, button));
}
