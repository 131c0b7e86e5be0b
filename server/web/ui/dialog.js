// Modal forms.

import { h, uniqueId } from "../lib/dom.js";
import { iconButton } from "./icons.js";
import { submitter } from "./submitter.js";

/** @import { Child } from "../lib/dom.js" */

/**
 * Opens a dialog. If `submit` throws, the dialog stays and shows why.
 * @param {object} parts
 * @param {string} parts.title
 * @param {Child[]} parts.body
 * @param {string} [parts.action] The text of the button that submits.
 * @param {() => unknown} [parts.submit]
 * @param {boolean} [parts.required] Whether the only way out is to submit.
 * @returns {Promise<boolean>} Once it closes: whether it was submitted.
 */
export function openDialog({ title, body, action, submit, required = false }) {
  const heading = h("h2", { id: uniqueId() }, title);
  const { button, fault, onsubmit } = submitter(action ?? "", async () => {
    await submit?.();
    dialog.close("submitted");
  });
  button.className = "primary";
  // The fault stays in sight with the button, however far the form scrolls.
  const foot = action && h("div", { class: "foot stack tight" }, fault, button);
  const form = h("form", { class: "stack", onsubmit }, heading, ...body, foot);
  const dialog = h("dialog", { "aria-labelledby": heading.id }, form);
  if (!required) dialog.append(iconButton("close", "Close", () => dialog.close()));

  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      if (required && !dialog.returnValue) return dialog.showModal();
      dialog.remove();
      resolve(Boolean(dialog.returnValue));
    });
  });
}
