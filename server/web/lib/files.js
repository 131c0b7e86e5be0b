// Files that the page makes.

import { h } from "./dom.js";

/** The browser may still be reading a file this long after it was offered. */
const SAVING_MS = 60_000;

/**
 * Has the browser save a text.
 * @param {string} name
 * @param {string} type
 * @param {string} text
 */
export function saveFile(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
