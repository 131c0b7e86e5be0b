// The forms with a password. Their fields are named as password managers expect.

import { call } from "../lib/api.js";
import { field, h } from "../lib/dom.js";
import { lastName } from "../lib/keyring.js";
import { recall } from "../lib/storage.js";
import { openDialog } from "../ui/dialog.js";
import { notify } from "../ui/notices.js";
import { signIn } from "./players.js";

/** @import { Profile } from "./players.js" */

/** @param {string} value */
function usernameInput(value) {
  const hints = { name: "username", autocomplete: "username", autocapitalize: "off", spellcheck: "false" };
  return h("input", { required: true, value, ...hints });
}

/** @param {"current-password" | "new-password"} kind */
const passwordInput = (kind) => h("input", { type: "password", required: true, name: kind, autocomplete: kind });

/** @param {string} name */
export const tellSignedIn = (name) => notify("account", `You are signed in as ${name}.`);

/** @returns {Promise<boolean>} Whether someone signed in. */
export async function openSignIn(name = "") {
  const username = usernameInput(name);
  const password = passwordInput("current-password");
  password.autofocus = name !== "";
  const help = "No password, or forgotten it? Open a secret link from a device that is signed in, or ask the host.";
  const isSignedIn = await openDialog({
    title: "Sign in",
    body: [field("Name", username), field("Password", password), h("p", { class: "muted" }, help)],
    action: "Sign in",
    submit: () => signIn(username.value, password.value),
  });
  if (isSignedIn) tellSignedIn(lastName());
  return isSignedIn;
}

/** @param {Profile} profile */
export async function openPassword({ player, has_password }) {
  const username = usernameInput(player.name);
  username.readOnly = true;
  const current = has_password ? passwordInput("current-password") : null;
  const password = passwordInput("new-password");
  password.minLength = 8;
  (current ?? password).autofocus = true;
  const show = h("input", { type: "checkbox" });
  show.addEventListener("change", () => (password.type = show.checked ? "text" : "password"));
  const effect = has_password ? "Your other devices are signed out." : "With it you can sign in on any device.";
  const warning = "This server's connection is not encrypted, so choose a password that you use nowhere else.";

  function submit() {
    const body = { password: password.value, current: current?.value };
    return call("PUT", "account/password", { body, token: recall("token") });
  }

  const isSet = await openDialog({
    title: has_password ? "Change your password" : "Set a password",
    body: [
      field("Name", username),
      current && field("Present password", current),
      field("New password", password),
      h("label", { class: "check" }, show, "Show it"),
      h("p", { class: "muted" }, `At least 8 characters. ${effect}`),
      !isSecureContext && h("p", { class: "note" }, warning),
    ],
    action: "Save the password",
    submit,
  });
  if (isSet) notify("account", `Your password is saved. Sign in as ${player.name} on any device.`);
}
