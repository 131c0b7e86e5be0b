// The header's live parts: how many matches wait, the player's name, and the menu of a narrow screen.

import { openAccount } from "../account/dialogs.js";
import { h, update } from "../lib/dom.js";
import { inbox } from "../lib/inbox.js";
import { matchPath } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { count } from "../lib/words.js";
import { icon, iconButton } from "./icons.js";
import { actionButton } from "./notices.js";

/** @param {string} subject On a match's page, its id. */
export function completeHeader(subject) {
  const nav = /** @type {HTMLElement} */ (document.querySelector(".masthead nav"));
  nav.before(menuButton());
  nav.after(waitingLink(subject), accountButton());
  countInTitle();
}

/** The stylesheet shows it where the links do not fit, and the links only while it is expanded. */
function menuButton() {
  const button = iconButton("menu", "Menu", () => (button.ariaExpanded = String(button.ariaExpanded !== "true")));
  button.classList.add("menu");
  button.ariaExpanded = "false";
  return button;
}

function accountButton() {
  const button = actionButton(null, openAccount, "quiet account");
  function draw() {
    const isExpected = recall("token") && !socket.isDisowned;
    const name = socket.player?.name ?? (isExpected ? (recall("name") ?? "Your name") : "Take a name");
    update(button, icon("person"), h("bdi", {}, name));
  }
  for (const type of /** @type {const} */ (["welcome", "renamed", "online"])) socket.on(type, draw);
  draw();
  return button;
}

/** It leads to the next match that waits. @param {string} subject */
function waitingLink(subject) {
  const link = h("a", { class: "waiting", hidden: true });
  inbox.onChange(() => {
    const ids = inbox.waiting().map(({ match }) => match);
    link.hidden = ids.length === 0;
    link.href = matchPath(ids[(ids.indexOf(subject) + 1) % ids.length] ?? "");
    link.ariaLabel = `${ids.length} waiting: ${count(ids.length, "match needs", "matches need")} you`;
    update(link, h("span", { class: "tag urgent" }, `${ids.length} waiting`));
  });
  return link;
}

/** Keeps "(2) " in front of the title, whatever a page sets that to. */
function countInTitle() {
  let prefix = "";
  let written = document.title;
  function write() {
    const plain = document.title === written ? written.slice(prefix.length) : document.title;
    const waiting = inbox.waiting().length;
    prefix = waiting > 0 ? `(${waiting}) ` : "";
    written = prefix + plain;
    if (document.title !== written) document.title = written;
  }
  inbox.onChange(write);
  new MutationObserver(write).observe(/** @type {Node} */ (document.querySelector("title")), { childList: true });
}
