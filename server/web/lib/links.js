// Addresses of the app's own pages.

import { server } from "./api.js";
import { socket } from "./socket.js";
import { recall } from "./storage.js";

/** @import { Player } from "./types.js" */

/** @param {string} id */
export const matchPath = (id) => `m/${id}`;

/**
 * By name, which reads better, unless that is a dot or two, which a path cannot hold.
 * @param {Player} player
 */
export const playerPath = ({ id, name }) => `p/${/^\.+$/.test(name) ? id : encodeURIComponent(name)}`;

/** A page that is still here this long after it was left has had its leaving stopped. */
const LEAVING_MS = 10_000;
/** What a sentence may put right after a link. */
const PUNCTUATION = /(?:[.,;:!?)\]'"]|%22|%27)+$/;

/** Whether a match is being started or gone to. */
let isEntering = false;

/** @param {string} text */
export const withoutPunctuation = (text) => text.replace(PUNCTUATION, "");

/** Whether a text has the shape of a match's, a player's or a contest's id. @param {string} text */
export const isId = (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

/** Takes a sentence's full stop off the end of this page's query or fragment. The server takes it off a path. */
export function tidyAddress() {
  if (location.search || location.hash) history.replaceState(history.state, "", withoutPunctuation(location.href));
}

/** A query whose own last full stop is not taken for a sentence's. @param {URLSearchParams} parameters */
export const queryText = (parameters) => String(parameters).replace(/\.$/, "%2E");

/**
 * Goes to a page. It resolves only if this one is shown again, so whatever waits for it stays busy meanwhile.
 * @param {string} path
 * @returns {Promise<unknown>}
 */
export function go(path) {
  location.assign(new URL(path, document.baseURI));
  return new Promise((resolve) => {
    addEventListener("pageshow", (event) => event.persisted && resolve(null));
    setTimeout(resolve, LEAVING_MS);
  });
}

/**
 * Sends a request that is answered with a match, such as `create` or `join`, and goes to that match.
 * While one is under way, another does nothing.
 * @param {import("./socket.js").Request} request
 * @param {{ query?: string, onAnswer?: (match: string) => void }} extras
 */
export async function enterMatch(request, { query = "", onAnswer } = {}) {
  if (isEntering) return;
  isEntering = true;
  try {
    const { match } = await socket.request(request);
    onAnswer?.(match);
    await go(matchPath(match) + query);
  } finally {
    isEntering = false;
  }
}

/**
 * A page's address as others should be given it: the host's public one, with a closed server's join code.
 * @param {string} path
 */
export function publicLink(path) {
  const url = new URL(path, server.public_url ?? document.baseURI);
  if (server.closed) url.searchParams.set("join", recall("join") ?? "");
  else url.searchParams.delete("join");
  url.search = queryText(url.searchParams);
  return url;
}

/** @param {URL} url */
export const isLocal = ({ hostname }) => /^((.*\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname);
