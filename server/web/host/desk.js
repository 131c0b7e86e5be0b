// The host's token. This browser keeps it until the host signs out, and sends it only in a header.

import { call, Refusal } from "../lib/api.js";
import { recall, remember } from "../lib/storage.js";

const KEY = "host";

export const isHost = () => recall(KEY) !== null;

/** @param {string} token */
export async function signIn(token) {
  // No header can carry other characters.
  if (!/^[!-~]+$/.test(token)) throw new Refusal("bad_token", "that is not a token");
  await call("GET", "host/overview", { token });
  remember(KEY, token);
}

export function signOut() {
  remember(KEY, null);
  location.reload();
}

/**
 * A request to a route under `host/`. It throws a Refusal.
 * @param {string} method
 * @param {string} route
 * @param {unknown} [body]
 */
export async function asHost(method, route, body) {
  // A poll can come between signing out and the reload.
  if (!isHost()) throw new Refusal("bad_token", "the host has signed out");
  try {
    return await call(method, `host/${route}`, { body, token: recall(KEY) });
  } catch (error) {
    if (error instanceof Refusal && error.code === "bad_token") signOut();
    throw error;
  }
}
