// How a position is written in a link, and in a question to the server.

/** @import { Cell, Rules, Setup } from "../lib/types.js" */
/** @typedef {{ rules: Rules | string, preset?: string | null, setup?: Setup | string | null }} Game */

/** A set-up's short text, which the server reads. @param {Setup} setup */
export function setupText({ angel, blocked, rounds_left }) {
  return `a${angel}${blocked.map((cell) => `b${cell}`).join("")}${rounds_left ? `r${rounds_left}` : ""}`;
}

/** The parameters that name a position to the server. @param {Game} game @param {Cell[]} plies */
export function positionQuery({ rules, preset, setup }, plies = []) {
  return {
    rules: preset ?? (typeof rules === "string" ? rules : JSON.stringify(rules)),
    setup: typeof setup === "string" ? setup : setup && setupText(setup),
    plies: plies.length > 0 ? JSON.stringify(plies) : null,
  };
}

/** The analysis board, at a position. @param {Game} game @param {Cell[]} plies */
export function boardPath(game, plies = []) {
  const { rules, setup } = positionQuery(game);
  const parts = [`rules=${encodeURIComponent(rules)}`, setup && `setup=${setup}`];
  if (plies.length > 0) parts.push(`plies=${plies.join("_")}`);
  return `board?${parts.filter(Boolean).join("&")}`;
}

/** The plies of such a link. @param {string | null} text */
export const readPlies = (text) => (text ? text.split("_").map((cell) => cell.split(",").map(Number)) : []);

/** @param {string} id */
export const studyPath = (id) => `s/${id}`;
