// The tokens that this browser holds: the present player's, and those of the players that it was before.
// A token may be the only way to its player, so one that is replaced, or that the server does not know, is kept.

import { recall, remember } from "./storage.js";

/** @typedef {{ token: string, name: string }} Key */

/** The players who have been set aside, the latest first. @returns {Key[]} */
export const earlierKeys = () => JSON.parse(recall("earlier") ?? "[]");

/** The present token's player, as the server last called it. */
export const lastName = () => recall("name") ?? "your player";

/**
 * Makes a token the present one, and sets aside any other that was.
 * @param {Key | null} key Null leaves this browser with no player.
 */
export function useKey(key) {
  const token = recall("token");
  const displaced = token && token !== key?.token ? [{ token, name: lastName() }] : [];
  const others = earlierKeys().filter((earlier) => earlier.token !== key?.token && earlier.token !== token);
  remember("earlier", JSON.stringify([...displaced, ...others]));
  remember("name", key?.name ?? null);
  remember("token", key?.token ?? null);
}

/** Drops a token that was set aside. @param {string} token */
export function forgetKey(token) {
  remember("earlier", JSON.stringify(earlierKeys().filter((earlier) => earlier.token !== token)));
}

/** What this browser is called in its player's list of devices, such as "Firefox on Android". */
export function deviceName() {
  /** Browsers name those that they descend from too, so the first that fits counts. @param {string[][]} marks */
  const first = (marks) => marks.find(([mark]) => navigator.userAgent.includes(mark))?.[1];
  const browser = first([
    ["Firefox", "Firefox"],
    ["FxiOS", "Firefox"],
    ["Edg", "Edge"],
    ["Chrome", "Chrome"],
    ["CriOS", "Chrome"],
    ["Safari", "Safari"],
  ]);
  const system = first([
    ["Android", "Android"],
    ["iPhone", "iPhone"],
    ["iPad", "iPad"],
    ["CrOS", "ChromeOS"],
    ["Windows", "Windows"],
    ["Mac", "macOS"],
    ["Linux", "Linux"],
  ]);
  return (browser ?? "A browser") + (system ? ` on ${system}` : "");
}
