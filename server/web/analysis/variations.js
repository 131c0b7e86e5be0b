// The tree of plies: the main line runs on, and each other line is set in beneath the ply that it replaces.

import { sideOf } from "../board/position.js";
import { fill, h } from "../lib/dom.js";

/** @import { Node, Study } from "./study.js" */

/** @param {Study} study */
export function variations(study) {
  const element = h("section", { class: "moves variations", "aria-label": "Variations", onkeydown: switchLine });
  /** @type {Map<Node, HTMLElement>} */
  const buttons = new Map();
  let drawnVersion = -1;

  /** Up and down go to the other plies that were tried in the same position. @param {KeyboardEvent} event */
  function switchLine(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const siblings = study.current.parent?.children;
    if (!step || !siblings) return;
    event.preventDefault();
    study.goTo(siblings[siblings.indexOf(study.current) + step]);
  }

  /** A ply, and its comment. @param {Node} node */
  function entry(node) {
    const side = sideOf(study.rules, node.ply - 1);
    const mover = h("span", { class: "unseen" }, side);
    const words = node.parent ? [h("small", {}, node.ply - 1), " ", mover, " ", node.at.join(", ")] : "Start";
    const kind = node.parent ? side : "start";
    const button = h("button", { type: "button", class: kind, onclick: () => study.goTo(node) }, words);
    buttons.set(node, button);
    return node.comment ? [button, h("bdi", { class: "remark" }, node.comment)] : [button];
  }

  /** @param {Node} first @returns {HTMLElement[]} */
  function line(first) {
    const parts = entry(first);
    for (let node = first; node.children.length > 0; node = node.children[0]) {
      const [main, ...others] = node.children;
      parts.push(...entry(main), ...others.map((other) => h("div", { class: "variation" }, line(other))));
    }
    return parts;
  }

  function draw() {
    const hasFocus = element.contains(document.activeElement);
    if (drawnVersion !== study.version) {
      drawnVersion = study.version;
      buttons.clear();
      fill(element, line(study.root));
    }
    for (const [node, button] of buttons) {
      button.tabIndex = node === study.current ? 0 : -1;
      button.ariaCurrent = node === study.current ? "step" : null;
    }
    const current = /** @type {HTMLElement} */ (buttons.get(study.current));
    if (hasFocus) current.focus({ preventScroll: true });
    // Unlike scrollIntoView, this leaves the page where it is.
    const top = current.offsetTop - element.scrollTop;
    if (top < 0 || top + current.offsetHeight > element.clientHeight)
      element.scrollTop += top - element.clientHeight / 2;
  }

  return { element, draw };
}

/** @param {Node} node @returns {import("../lib/types.js").Layer} */
export const marksLayer = ({ marks }) => cellLayer("marked", "Marked", marks);

/** @param {string} role @param {string} label @param {import("../lib/types.js").Cell[]} cells */
export const cellLayer = (role, label, cells) => ({ role, label, boxes: cells.map((cell) => [cell, cell]), lines: [] });
