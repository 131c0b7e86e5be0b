// The devices that are signed in as this player, and the way to end one.

import { faultText } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { openDialog } from "../ui/dialog.js";
import { endDevice, profileOf } from "./players.js";

/** @import { Device, Profile } from "./players.js" */

export async function openDevices() {
  const list = h("ul", { class: "list" });
  const fault = h("p", { class: "fault", role: "alert" });

  /** @param {Profile} profile */
  const draw = ({ devices }) => fill(list, devices.map(item));

  /** @param {Device} device @returns {HTMLElement} */
  function item(device) {
    const label = device.label || "A program, or an unnamed device";
    const day = device.used_at && new Date(device.used_at).toLocaleDateString(undefined, { dateStyle: "medium" });
    const end = () => endDevice(device).then(draw, (error) => (fault.textContent = faultText(error)));
    return h(
      "li",
      { class: "item" },
      h("span", { class: "lines" }, h("bdi", {}, label), day && h("span", { class: "muted" }, `Last used ${day}`)),
      device.current
        ? h("span", { class: "tag" }, "This one")
        : h("button", { type: "button", "aria-label": `End ${label}`, onclick: end }, "End"),
    );
  }

  draw(await profileOf());
  const hint = h("p", { class: "muted" }, "Ending a device signs it out at once.");
  await openDialog({ title: "Your devices", body: [list, hint, fault] });
}
