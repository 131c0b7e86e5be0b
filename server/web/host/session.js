// Signing in and out as the host, and the host's requests.

import { call, hostToken, Refusal } from "../lib/api.js";
import { remember } from "../lib/storage.js";

export const isHost = () => hostToken() !== null;

/** @param {string} token */
export async function signIn(token) {
  // No header can carry other characters.
  if (!/^[!-~]+$/.test(token)) throw new Refusal("bad_token", "that is not a token");
  await call("GET", "host/overview", { token });
  remember("host", token);
}

export function signOut() {
  remember("host", null);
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
    return await call(method, `host/${route}`, { body, token: hostToken() });
  } catch (error) {
    if (error instanceof Refusal && error.code === "bad_token") signOut();
    throw error;
  }
}
