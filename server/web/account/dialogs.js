// Who this browser is: the dialog behind the name in the header, and the notice when the server has disowned it.

import { faultText } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { earlierKeys, forgetKey, lastName, useKey } from "../lib/keyring.js";
import { playerPath } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { alertChoices } from "../ui/alerts.js";
import { openDialog } from "../ui/dialog.js";
import { actionButton, dismiss, notify } from "../ui/notices.js";
import { openDevices } from "./devices.js";
import { nameField } from "./name-field.js";
import { openPassword, openSignIn, tellSignedIn } from "./password.js";
import { profileOf, signOut, signUp, switchTo } from "./players.js";
import { anotherDevice } from "./secret-link.js";

/** @import { Key } from "../lib/keyring.js" */
/** @import { Profile } from "./players.js" */

export async function openAccount() {
  if (recall("token") && !socket.isDisowned) openProfile(await profileOf());
  else openWelcome();
}

/**
 * A button that closes its dialog, and goes on to something else.
 * @param {string} label
 * @param {() => unknown} work
 */
function onward(label, work) {
  const button = actionButton(label, () => {
    button.closest("dialog")?.close();
    return work();
  });
  return button;
}

function openWelcome() {
  const name = nameField("Name", undefined, () => name.input.closest("dialog")?.close());
  openDialog({
    title: "Your name",
    body: [
      name.element,
      h("p", { class: "muted" }, "You need no password: this browser remembers you."),
      h("div", { class: "row" }, "Played here before?", onward("Sign in", openSignIn)),
      earlierPlayers(),
    ],
    action: "Save",
    submit: () => name.claim(signUp),
  });
}

/** @param {Profile} profile */
function openProfile(profile) {
  const { player, has_password, name_locked } = profile;
  const reminder = "Only your devices remember you, and a browser can forget. A password keeps your name.";
  openDialog({
    title: player.name,
    body: [
      h("a", { href: playerPath(player) }, "Your results"),
      name_locked && h("p", { class: "note" }, "The host chose this name, and only the host can unlock it."),
      !has_password && h("p", { class: "note" }, reminder),
      h(
        "div",
        { class: "row filled" },
        onward(has_password ? "Change your password" : "Set a password", () => openPassword(profile)),
        onward("Devices", openDevices),
        !name_locked && onward("Change your name", () => openRename(player.name)),
        onward("Sign out", () => confirmSignOut(profile)),
      ),
      alertChoices(),
      anotherDevice(),
      earlierPlayers(),
    ],
  });
}

/** @param {string} present */
function openRename(present) {
  const name = nameField("Name", present, () => name.input.closest("dialog")?.close());
  const effect = `The new name shows in all your matches. If you are not ${present}, sign out instead.`;
  return openDialog({
    title: "Change your name",
    body: [name.element, h("p", { class: "muted" }, effect)],
    action: "Save",
    submit: () => name.claim((wanted) => socket.request({ type: "rename", name: wanted })),
  });
}

/** @param {Profile} profile */
async function confirmSignOut(profile) {
  const { name } = profile.player;
  if (profile.has_password) {
    await signOut();
    return notify("account", `${name} is signed out.`);
  }
  const warning = `${name} has no password, and so stays among this browser's earlier players, where anyone who uses it
    can continue as ${name}.`;
  await openDialog({
    title: "Sign out without a password?",
    body: [h("p", {}, warning), onward("Set a password first", () => openPassword(profile))],
    action: "Sign out",
    submit: signOut,
  });
}

/** @param {Key} key */
async function continueAs({ token }) {
  const { name } = (await profileOf(token)).player;
  await switchTo({ token, name });
  tellSignedIn(name);
}

/** @param {Key} key */
function confirmForgetting({ token, name }) {
  return openDialog({
    title: `Forget ${name}?`,
    body: [h("p", {}, "Without a password or another device, only the host can then give this player back.")],
    action: "Forget",
    submit: () => forgetKey(token),
  });
}

function earlierPlayers() {
  // A device that was ended and has signed in again still holds its old token.
  const others = earlierKeys().filter(({ name }) => name !== socket.player?.name);
  const items = others.map((key) => {
    const resume = onward("Continue", () => continueAs(key));
    const forget = onward("Forget", () => confirmForgetting(key));
    resume.ariaLabel = `Continue as ${key.name}`;
    forget.ariaLabel = `Forget ${key.name}`;
    return h("li", { class: "item wrapping" }, h("bdi", {}, key.name), h("span", { class: "row" }, resume, forget));
  });
  if (items.length === 0) return null;
  return h("details", {}, h("summary", {}, "Earlier players in this browser"), h("ul", { class: "list" }, items));
}

/** Says why the server does not take this browser's token, and offers the ways on. */
export function reportDisowning() {
  socket.on("welcome", () => dismiss("disowned"));
  socket.on("disowned", (refusal) => {
    dismiss("account");
    if (refusal.code !== "bad_token") return notify("disowned", `You are signed out. ${faultText(refusal)}`);
    const text = `You are signed out: this server does not know ${lastName()} on this device. If that is a fault
      of the server's, you are back as soon as it is mended.`;
    const [earlier] = earlierKeys();
    notify(
      "disowned",
      text,
      earlier && actionButton(`Continue as ${earlier.name}`, () => continueAs(earlier), "long"),
      actionButton("Sign in", () => openSignIn(recall("name") ?? "")),
      actionButton("Start anew", startAnew),
    );
  });
}

function startAnew() {
  dismiss("disowned");
  useKey(null);
  socket.connect();
}
