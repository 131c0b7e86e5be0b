// Stored matches, filtered. The address holds the filters, so that a search can be linked to.

import { filterForm } from "../history/filters.js";
import { apiUrl, glance, presets } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { queryText } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { matchPages } from "../ui/match-pages.js";

const EXPORTS = [
  ["jsonl", "JSON Lines"],
  ["csv", "CSV of matches"],
  ["plies-csv", "CSV of plies"],
];
/** The pause in typing after which to search. */
const TYPING_MS = 300;

/** @type {import("../lib/types.js").Page} */
export default async function historyPage(main) {
  const [games, { contests }] = await Promise.all([presets(), glance("contests")]);
  const form = filterForm(games, contests);
  const dropped = form.load(new URLSearchParams(location.search));
  const warning = h("p", { class: "fault", role: "alert" }, droppedText(dropped));
  const mine = h("button", { type: "button", onclick: toggleMine }, "My matches");
  const links = EXPORTS.map(([, label]) => h("a", { download: "" }, label));
  const results = matchPages();
  /** @type {string | null} */
  let searched = null;
  let typing = 0;

  const asked = () => ({ ...form.read(), names: "part" });
  const isMine = () => form.player.value === socket.player?.name;

  /** The links change in place and at once, so that a click that ends the typing already has the new filters. */
  function drawControls() {
    const filters = asked();
    EXPORTS.forEach(([format], index) => (links[index].href = apiUrl("export", { ...filters, format })));
    mine.hidden = !socket.player;
    mine.setAttribute("aria-pressed", String(isMine()));
  }

  function search() {
    clearTimeout(typing);
    drawControls();
    const query = queryText(new URLSearchParams(form.read()));
    if (query === searched) return;
    if (searched !== null) warning.textContent = "";
    searched = query;
    history.replaceState(null, "", location.pathname + (query && `?${query}`));
    results.show(asked());
  }

  function toggleMine() {
    form.player.value = isMine() ? "" : (socket.player?.name ?? "");
    search();
  }

  form.element.addEventListener("change", search);
  form.element.addEventListener("input", () => {
    drawControls();
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_MS);
  });
  for (const type of /** @type {const} */ (["welcome", "renamed", "online"])) socket.on(type, drawControls);

  const isOpen = matchMedia("(min-width: 761px)").matches || location.search !== "";
  const exports = h("p", { class: "row exports" }, h("span", { class: "muted" }, "Export the public ones:"), links);
  fill(
    main,
    h("div", { class: "row heading" }, h("h1", {}, "History"), mine),
    h("details", { class: "filters", open: isOpen }, h("summary", {}, "Filters"), form.element),
    // The links stand above the list, whose length would move them from under the pointer.
    h("div", { class: "stack tight" }, exports, warning, results.element),
  );
  search();
}

/** @param {string[]} parts */
function droppedText(parts) {
  return parts.length > 0 && `Not understood, and so left out of this search: ${parts.join(", ")}`;
}
