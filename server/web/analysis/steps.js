// The buttons and keys that go back and forth along a line.

import { h } from "../lib/dom.js";
import { iconButton } from "../ui/icons.js";
import { endOf } from "./study.js";

/** @import { Study } from "./study.js" */

/** @param {Study} study @param {AbortSignal} [signal] Ends its hold on the keys. */
export function steps(study, signal) {
  /** @type {Record<string, () => void>} */
  const keys = {
    Home: () => study.goTo(study.root),
    ArrowLeft: () => study.goTo(study.current.parent),
    ArrowRight: () => study.goTo(study.current.children[0]),
    End: () => study.goTo(endOf(study.current)),
  };
  const place = h("span", { class: "place muted" });
  const buttons = [
    iconButton("first", "First ply", keys.Home),
    iconButton("back", "Previous ply", keys.ArrowLeft),
    iconButton("forward", "Next ply", keys.ArrowRight),
    iconButton("last", "Last ply", keys.End),
  ];

  /** @param {KeyboardEvent} event */
  function press(event) {
    const isTaken =
      event.target instanceof Element && event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
    if (isTaken || event.defaultPrevented || event.altKey || event.metaKey || event.ctrlKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  document.addEventListener("keydown", press, { signal });
  return {
    element: h("div", { class: "steps", role: "group", "aria-label": "Steps" }, buttons, place),
    draw: () => void (place.textContent = `${study.current.ply} / ${endOf(study.current).ply}`),
  };
}
