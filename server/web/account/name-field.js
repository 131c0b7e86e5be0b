// A field for a player's name, which offers the next step if the name is taken.

import { Refusal } from "../lib/api.js";
import { field, fill, h } from "../lib/dom.js";
import { openSignIn } from "./password.js";

/** The most characters in a name, less two for a number. */
const LONGEST_STEM = 30;

/**
 * @param {string} label
 * @param {string | undefined} value
 * @param {() => void} afterSignIn
 */
export function nameField(label, value, afterSignIn) {
  const input = h("input", { required: true, value, autocomplete: "nickname", spellcheck: "false" });
  const steps = h("div", { class: "row" });
  input.addEventListener("input", () => fill(steps));

  /** @param {string} taken */
  function offerSteps(taken) {
    const other = [...taken].slice(0, LONGEST_STEM).join("") + (10 + Math.floor(Math.random() * 90));
    async function signIn() {
      if (await openSignIn(taken)) afterSignIn();
    }
    function takeOther() {
      input.value = other;
      input.form?.requestSubmit();
    }
    fill(
      steps,
      h("button", { type: "button", onclick: signIn }, "It is mine: sign in"),
      h("button", { type: "button", class: "long", onclick: takeOther }, `Use ${other}`),
    );
  }

  return {
    input,
    element: h("div", { class: "stack tight" }, field(label, input), steps),
    /** Does something with the name that may find it taken. @param {(name: string) => Promise<unknown>} work */
    async claim(work) {
      const name = input.value.trim();
      fill(steps);
      try {
        await work(name);
      } catch (error) {
        if (error instanceof Refusal && error.code === "name_taken") offerSteps(name);
        throw error;
      }
    },
  };
}
