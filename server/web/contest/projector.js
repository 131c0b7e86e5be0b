// The projector's view of a contest's page: one screen, which nobody scrolls.

import { h } from "../lib/dom.js";

/** Each step of shrinking, and the smallest share of the usual size. */
const [STEP, LEAST] = [0.94, 0.15];

/** It gives the whole screen to what a room needs to see. The address keeps the choice over a reload. */
export function projectorButton() {
  const button = h("button", { type: "button", class: "quiet", onclick: toggle }, "Projector");
  const address = new URL(location.href);

  function draw() {
    document.body.classList.toggle("projector", address.searchParams.has("projector"));
    button.setAttribute("aria-pressed", String(address.searchParams.has("projector")));
    fitToScreen();
  }

  function toggle() {
    if (address.searchParams.has("projector")) address.searchParams.delete("projector");
    else address.searchParams.set("projector", "1");
    history.replaceState(null, "", address);
    draw();
  }

  addEventListener("resize", fitToScreen);
  draw();
  return button;
}

/** Shrinks each element of the class `fitted`, by its `--fit`, until all of it is on the screen. Call it after drawing. */
export function fitToScreen() {
  requestAnimationFrame(() => {
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".projector .fitted"))) {
      for (let fit = 1; fit > LEAST; fit *= STEP) {
        element.style.setProperty("--fit", String(fit));
        if (isOnScreen(element)) break;
      }
    }
  });
}

/** @param {HTMLElement} element */
function isOnScreen({ lastElementChild, scrollWidth, clientWidth }) {
  const bottom = (lastElementChild?.getBoundingClientRect().bottom ?? 0) + scrollY;
  return bottom <= 0.96 * innerHeight && scrollWidth <= clientWidth;
}
