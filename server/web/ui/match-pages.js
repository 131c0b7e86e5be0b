// A list of stored matches that grows a page at a time.

import { call, GLANCE_MS, Refusal } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { count, whenText } from "../lib/words.js";
import { matchItem } from "./match-list.js";
import { actionButton } from "./notices.js";

/** @import { Query } from "../lib/api.js" */
/** @import { Summary } from "../lib/types.js" */

const PAGE = 25;

/** @param {Summary} match */
function item(match) {
  const facts = [
    match.plies > 0 && count(match.plies, "ply", "plies"),
    match.private && "private",
    match.imported && "imported",
    whenText(match.created_at),
  ];
  return matchItem(match, undefined, facts.filter(Boolean).join(" · "));
}

/**
 * @param {Query} query
 * @returns {Promise<{ matches: Summary[], next: string | null }>}
 */
async function readPage(query) {
  const read = (/** @type {string | null} */ token) => call("GET", "matches", { query, token, patienceMs: GLANCE_MS });
  try {
    return await read(recall("token"));
  } catch (error) {
    // A token only adds one's private matches, so one that has lapsed need not cost the list.
    if (error instanceof Refusal && ["bad_token", "banned"].includes(error.code)) return read(null);
    throw error;
  }
}

export function matchPages() {
  const list = h("ul", { class: "list", "aria-label": "Matches" });
  const more = actionButton("Show more", load);
  /** The next page's. A new search replaces the object, which marks older answers as stale. @type {Query} */
  let query = {};
  /** Why the next page could not be read. @type {HTMLElement | null} */
  let fault = null;

  async function load() {
    const asked = query;
    list.setAttribute("aria-busy", "true");
    const page = await readPage(asked).catch((/** @type {Error} */ error) => error);
    if (asked !== query) return;
    list.removeAttribute("aria-busy");
    fault?.remove();
    fault = null;
    if (!asked.cursor) list.replaceChildren();
    if (page instanceof Error) {
      fault = h("li", { class: "item" }, h("span", { role: "alert" }, page.message), actionButton("Try again", load));
      list.append(fault);
      more.hidden = true;
      return;
    }
    list.append(...page.matches.map(item));
    if (!list.hasChildNodes()) list.append(h("li", { class: "empty" }, "No match fits."));
    query = { ...asked, cursor: page.next };
    more.hidden = !page.next;
  }

  socket.on("online", () => fault && load());
  return {
    element: h("div", { class: "stack" }, list, more),
    /** @param {Query} filters */
    show(filters) {
      query = { ...filters, limit: PAGE };
      more.hidden = true;
      return load();
    },
  };
}
