// The changes of who this browser is. None loses the player who goes: one with a password is signed out, and a guest
// is set aside.

import { call, GLANCE_MS } from "../lib/api.js";
import { deviceName, forgetKey, lastName, useKey } from "../lib/keyring.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";

/** @import { Key } from "../lib/keyring.js" */
/** @import { Player } from "../lib/types.js" */
/** @typedef {{ id: string, label: string, used_at: string | null, current: boolean }} Device */
/** @typedef {{ player: Player, has_password: boolean, name_locked: boolean, devices: Device[] }} Profile */

/** @returns {Promise<Profile>} */
export const profileOf = (token = recall("token")) => call("GET", "account", { token, patienceMs: GLANCE_MS });

/** @param {Device} device @returns {Promise<Profile>} */
export const endDevice = ({ id }, token = recall("token")) => call("DELETE", `account/devices/${id}`, { token });

/** @param {Key | null} key */
function connectAs(key) {
  useKey(key);
  socket.connect();
}

/** Signs a token that was set aside out, if a password leads back to its player. @param {string} token */
async function release(token) {
  const { has_password, devices } = await profileOf(token);
  const own = devices.find(({ current }) => current);
  if (!has_password || !own) return;
  await endDevice(own, token);
  forgetKey(token);
}

/** @param {Key} key One that the server is known to take. */
export async function switchTo(key) {
  const previous = socket.isDisowned ? null : recall("token");
  connectAs(key);
  // If this fails, the token stays among those that are set aside.
  if (previous && previous !== key.token) await release(previous).catch(() => {});
}

/** @param {string} name @param {string} password */
export async function signIn(name, password) {
  const { player, token } = await call("POST", "sign-in", { body: { name, password, device: deviceName() } });
  await switchTo({ token, name: player.name });
}

export async function signOut() {
  const token = recall("token");
  connectAs(null);
  if (token) await release(token);
}

/** Makes a new player. If the name is refused, the present one stays. @param {string} name */
export async function signUp(name) {
  const token = recall("token");
  if (!token || socket.isDisowned) return socket.introduce(name);
  const previous = { token, name: lastName() };
  connectAs(null);
  try {
    await socket.introduce(name);
  } catch (error) {
    connectAs(previous);
    throw error;
  }
  await release(token).catch(() => {});
}
