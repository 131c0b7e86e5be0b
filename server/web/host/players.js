// What the host can do to a player.

import { keyLink } from "../account/secret-link.js";
import { get } from "../lib/api.js";
import { field, h, options } from "../lib/dom.js";
import { openDialog } from "../ui/dialog.js";
import { notify } from "../ui/notices.js";
import { shareBox } from "../ui/share.js";
import { asHost } from "./session.js";
import { hostForm } from "./form.js";

/** @import { Player } from "../lib/types.js" */

/** Each action's name, and what follows from it. @type {Record<string, [string, string]>} */
const ACTIONS = {
  reissue: ["Reissue the token", "The old tokens and the password stop working, on every device."],
  rename: ["Rename", "The new name shows in all history, and the player cannot change it."],
  unlock_name: ["Unlock the name", "The player can choose a name again."],
  ban: ["Ban", "The player's connections are closed, and new ones are refused."],
  unban: ["Lift the ban", "The player's token works again."],
  erase: [
    "Erase the name",
    "A made-up name replaces it in all history. The matches stay. Studies and the row of the roster are deleted. This cannot be undone.",
  ],
};

export function playersForm() {
  const name = h("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  const action = h("select", {}, options(Object.entries(ACTIONS).map(([value, [text]]) => [value, text])));
  const element = hostForm(
    "Manage a player",
    [field("Name or id", name), field("Action", action)],
    "Continue…",
    async () => {
      const { player } = await get(`players/${encodeURIComponent(name.value.trim())}`);
      confirm(player, action.value);
    },
  );
  /** @param {Player} player */
  function choose(player) {
    name.value = player.name;
    action.focus();
  }
  return { element, choose };
}

/**
 * @param {Player} player
 * @param {string} action
 */
function confirm(player, action) {
  const [deed, effect] = ACTIONS[action];
  const name = h("input", { required: true, spellcheck: "false" });
  async function submit() {
    const body = { action, name: action === "rename" ? name.value : undefined };
    const account = await asHost("POST", `players/${player.id}`, body);
    const renamed = account.player.name !== player.name;
    const news = renamed ? `now called ${account.player.name}` : account.banned ? "banned" : "not banned";
    if (account.token) handOver(player, account.token);
    else if (action === "unlock_name") notify("host", `${player.name} can choose a name again.`);
    else notify("host", `${player.name} is ${news}.`);
  }
  const body = [h("p", {}, effect), action === "rename" && field("New name", name)];
  openDialog({ title: `${deed}: ${player.name}`, body, action: deed, submit });
}

/**
 * @param {Player} player
 * @param {string} token
 */
function handOver(player, token) {
  openDialog({
    title: `The new token of ${player.name}`,
    body: [
      h("p", {}, "It is shown only now. Opening this link makes a browser that player."),
      shareBox("The player's secret link", keyLink(token)),
      field("The token, for ANGEL_TOKEN", h("input", { readonly: true, value: token })),
    ],
  });
}
