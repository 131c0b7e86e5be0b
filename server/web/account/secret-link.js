// A link that signs in whoever opens it. The token is in the fragment, which no server is sent.

import { call, faultText, isOffline, Refusal } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { publicLink } from "../lib/links.js";
import { recall } from "../lib/storage.js";
import { openDialog } from "../ui/dialog.js";
import { shareBox } from "../ui/share.js";
import { tellSignedIn } from "./password.js";
import { profileOf, switchTo } from "./players.js";

/** @import { Profile } from "./players.js" */

const KEY = "#key=";

/** @param {string} token */
export const keyLink = (token) => publicLink(`./${KEY}${encodeURIComponent(token)}`);

/** Unfolding it makes a link with a token of its own, so that the device which opens it can be ended alone. */
export function anotherDevice() {
  const place = h("div");
  const advice = "Open this link there. Keep it to yourself: whoever has it can play as you.";
  const summary = h("summary", {}, "Play on another device");
  const details = h("details", {}, summary, h("p", { class: "muted" }, advice), place);

  async function makeLink() {
    try {
      const { token } = await call("POST", "account/devices", { token: recall("token") });
      fill(place, shareBox("Your secret link", keyLink(token)));
    } catch (error) {
      fill(place, h("p", { class: "fault", role: "alert" }, faultText(error)));
    }
  }

  details.addEventListener("toggle", makeLink, { once: true });
  return details;
}

/** Signs in by the secret link that this page was opened with, if any, once the server has confirmed it. */
export async function followSecretLink() {
  addEventListener("hashchange", () => location.hash.startsWith(KEY) && location.reload());
  if (!location.hash.startsWith(KEY)) return;
  const token = location.hash.slice(KEY.length);
  const linked = await lookUp(token);
  const present = linked instanceof Refusal ? null : await lookUp(recall("token"));
  // Until here an outage leaves the link in the address, for the next try.
  history.replaceState(null, "", location.pathname + location.search);
  if (linked instanceof Refusal) return void explainFailure(linked);

  const { id, name } = linked.player;
  if (present && !(present instanceof Refusal)) {
    if (present.player.id === id) return tellSignedIn(name);
    if (!(await confirmSwitch(present, name))) return;
  }
  await switchTo({ token, name });
  tellSignedIn(name);
}

/** @param {string | null} token @returns {Promise<Profile | Refusal>} */
async function lookUp(token) {
  if (!token || !/^\w+$/.test(token)) return new Refusal("bad_token", "that is no token");
  try {
    return await profileOf(token);
  } catch (error) {
    if (error instanceof Refusal && !isOffline(error)) return error;
    throw error;
  }
}

/** @param {Refusal} refusal */
function explainFailure({ code, message }) {
  const why = code === "bad_token" ? "Its last characters may be missing, or it has been ended." : message;
  return openDialog({
    title: "This secret link does not work",
    body: [h("p", {}, `${why} Nothing has changed in this browser.`)],
    action: "OK",
  });
}

/** @param {Profile} present @param {string} name */
function confirmSwitch({ player, has_password }, name) {
  const fate = has_password ? "is signed out" : "stays among its earlier players, under your name in the header";
  return openDialog({
    title: "Switch to another player?",
    body: [h("p", {}, `The link signs in ${name}. This browser is now ${player.name}, who ${fate}.`)],
    action: "Switch",
  });
}
