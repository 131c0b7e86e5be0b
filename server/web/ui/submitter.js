// What every form needs to be sent once, and to say why it was refused.

import { faultText } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { isDoubleTap } from "./double-tap.js";

/**
 * A form's button, the place for its fault, and its listener.
 * @param {string} action The button's text.
 * @param {() => unknown} submit What it throws is shown.
 */
export function submitter(action, submit) {
  const fault = h("p", { class: "fault", role: "alert" });
  const button = h("button", {}, action);
  button.addEventListener("click", (event) => isDoubleTap(event) && event.preventDefault());

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (button.hasAttribute("aria-busy")) return;
    button.setAttribute("aria-busy", "true");
    fault.textContent = "";
    try {
      await submit();
    } catch (error) {
      fault.textContent = faultText(error);
    }
    button.removeAttribute("aria-busy");
  }

  return { button, fault, onsubmit };
}
