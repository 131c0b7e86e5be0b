import { field, h } from "../lib/dom.js";
import { socket } from "../lib/socket.js";
import { openDialog } from "./dialog.js";

/**
 * A closed server's door.
 * @param {boolean} wasWrong Whether the server has just turned a code down.
 * @param {boolean} showsBoard Then it waits while the socket lasts: the server lets a match under way be finished.
 */
export async function askForJoinCode(wasWrong, showsBoard) {
  if (showsBoard && socket.online) await new Promise((resolve) => socket.on("offline", resolve));
  const input = h("input", { required: true, autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const hint = wasWrong ? "That code is wrong, or the host has changed it." : "Ask the host for the code.";
  await openDialog({
    title: "This server is closed",
    body: [h("p", { class: wasWrong ? "fault" : "muted" }, hint), field("Join code", input)],
    action: "Enter",
    required: true,
  });
  return input.value.trim();
}
