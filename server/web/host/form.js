// A small form on the host's page.

import { h, uniqueId } from "../lib/dom.js";
import { submitter } from "../ui/submitter.js";

/**
 * If `submit` throws, the form shows why.
 * @param {string} title
 * @param {import("../lib/dom.js").Child[]} body
 * @param {string} action The text of its button.
 * @param {() => Promise<unknown>} submit
 */
export function hostForm(title, body, action, submit) {
  const heading = h("h2", { id: uniqueId() }, title);
  const { button, fault, onsubmit } = submitter(action, submit);
  const parts = [heading, ...body, fault, button];
  return h("form", { class: "card stack", "aria-labelledby": heading.id, onsubmit }, ...parts);
}
