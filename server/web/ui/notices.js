// Short messages that float over any page.

import { faultText } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { socket } from "../lib/socket.js";
import { isDoubleTap } from "./double-tap.js";
import { iconButton } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */

/** A connection that heals faster than this is not worth a word. */
const GRACE_MS = 700;

/** @type {Map<string, HTMLElement>} */
const shown = new Map();

/**
 * Shows a notice until it is dismissed, in place of any with the same key.
 * @param {string} key
 * @param {string} text
 * @param {Child[]} actions
 */
export function notify(key, text, ...actions) {
  dismiss(key);
  const close = iconButton("close", "Dismiss", () => dismiss(key));
  const notice = h("div", { class: "notice" }, h("p", {}, text), h("div", { class: "row" }, ...actions, close));
  shown.set(key, notice);
  document.getElementById("notices")?.append(notice);
}

/** @param {string} key */
export function dismiss(key) {
  shown.get(key)?.remove();
  shown.delete(key);
}

/**
 * A button whose work may be refused. It shows a refusal as a notice, and ignores a click while it works or as the
 * second half of a double tap, which may have been meant for the button that stood here before.
 * @param {Child} label
 * @param {() => unknown} work
 * @param {string} [kind] Its classes.
 */
export function actionButton(label, work, kind) {
  const button = h("button", { type: "button", class: kind }, label);
  button.addEventListener("click", async (event) => {
    if (button.hasAttribute("aria-busy") || isDoubleTap(event)) return;
    button.setAttribute("aria-busy", "true");
    dismiss("refusal");
    try {
      await work();
    } catch (error) {
      notify("refusal", faultText(error));
    }
    button.removeAttribute("aria-busy");
  });
  return button;
}

export function reportConnection() {
  let timer = 0;
  socket.on("offline", () => {
    timer ||= setTimeout(() => notify("connection", "The connection is lost. Reconnecting…"), GRACE_MS);
  });
  socket.on("online", () => {
    clearTimeout(timer);
    timer = 0;
    dismiss("connection");
  });
}
