// The two sides' emblems and the buttons' icons, each a path in a box of 24 by 24.

import { h, svg } from "../lib/dom.js";

export const HALO = "M7.7 2.9a4.3 1.9 0 1 0 8.6 0 4.3 1.9 0 1 0-8.6 0zM9 2.9a3 .8 0 1 1 6 0 3 .8 0 1 1-6 0z";
export const ANGEL = `M12 5.7a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2z
  M12 11.7c1.6 0 3.2 5.6 4.2 10-2.6 1-5.8 1-8.4 0 1-4.4 2.6-10 4.2-10z
  M9.6 12.2C7.5 9.5 4.6 7.8 1.2 7.8c-.2 5 2.2 8.6 6.2 9.6.6-2 1.3-3.8 2.2-5.2z
  M14.4 12.2c2.1-2.7 5-4.4 8.4-4.4.2 5-2.2 8.6-6.2 9.6-.6-2-1.3-3.8-2.2-5.2z`;
export const DEVIL = `M4.2 2c.5 2.6 2 4.2 4.3 4.9a8 8 0 0 1 7 0c2.3-.7 3.8-2.3 4.3-4.9 1.9 3 1.6 6.2-.6 8.6
  a8 8 0 1 1-14.4 0C2.6 8.2 2.3 5 4.2 2zM7 12.2c0 2.6 2.6 3.4 3.9 2zM17 12.2l-3.9 2c1.3 1.4 3.9.6 3.9-2z`;

const FILLED = {
  angel: ANGEL + HALO,
  devil: DEVIL,
  play: "M8 5l11 7-11 7z",
  pause: "M7 5h3.5v14H7zM13.5 5H17v14h-3.5z",
};

const STROKED = {
  first: "M7 6v12M17 6l-6 6 6 6",
  back: "M15 6l-6 6 6 6",
  forward: "M9 6l6 6-6 6",
  last: "M17 6v12M7 6l6 6-6 6",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  follow: "M12 2v4M12 18v4M2 12h4M18 12h4M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM12 11.9v.2",
  close: "M6 6l12 12M18 6L6 18",
  menu: "M4 7h16M4 12h16M4 17h16",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM5 20c1-6 13-6 14 0",
};

/** @typedef {keyof typeof FILLED | keyof typeof STROKED} Icon */

/** @type {Record<Icon, string>} */
const PATHS = { ...FILLED, ...STROKED };

/** @param {Icon} name */
export function icon(name) {
  const attributes = {
    class: `icon ${name in FILLED ? name : "stroked"}`,
    viewBox: "0 0 24 24",
    "aria-hidden": "true",
  };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}

/**
 * @param {Icon} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return h("button", { type: "button", class: "quiet square", "aria-label": label, title: label, onclick }, icon(name));
}
