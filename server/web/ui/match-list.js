// Matches and players as they appear in lists.

import { h } from "../lib/dom.js";
import { matchPath, playerPath } from "../lib/links.js";
import { capital, clockText, gameName, SIDES, wayText } from "../lib/words.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Heading, Player, Side } from "../lib/types.js" */

/** @param {Player} player */
export const playerLink = (player) => h("a", { href: playerPath(player) }, h("bdi", {}, player.name));

/** A side's emblem, which a screen reader hears as its name. @param {Side} side */
export const emblem = (side) => h("span", { class: `emblem ${side}`, role: "img", "aria-label": side }, icon(side));

/** @param {Heading} match */
function resultText({ outcome, abort, status }) {
  if (!outcome) return status === "waiting" ? "Waiting" : "Playing";
  if (!outcome.winner) return abort?.cause === "declined" ? "Declined" : "Aborted";
  return `${capital(outcome.winner)} won ${wayText(outcome.reason)}`;
}

/**
 * One item of a `ul.list`, which leads to the match.
 * @param {Heading} match
 * @param {Child} [remark] In place of the result.
 * @param {string} [detail] In place of the clock.
 */
export function matchItem(match, remark = resultText(match), detail = clockText(match.clock)) {
  const seats = SIDES.map((side) => {
    const player = match.players[side];
    const kind = match.outcome?.winner === side ? "winner" : !player && "muted";
    return h("span", { class: "seated" }, emblem(side), h("bdi", { class: kind }, player?.name ?? "open seat"));
  });
  const facts = [h("span", {}, remark), h("span", { class: "muted" }, `${gameName(match)} · ${detail}`)];
  const parts = [h("span", { class: "lines" }, seats), h("span", { class: "lines end" }, facts)];
  return h("li", {}, h("a", { class: "item", href: matchPath(match.match) }, parts));
}
