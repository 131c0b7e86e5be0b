// The unfinished matches, each with what the host can do to it.

import { field, h, segmented } from "../lib/dom.js";
import { matchPath } from "../lib/links.js";
import { capital, count, gameName, SIDES } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { emblem } from "../ui/match-list.js";
import { actionButton } from "../ui/notices.js";
import { asHost } from "./session.js";

/** @import { Summary } from "../lib/types.js" */

/**
 * One item of a `ul.list`. It leaves out the count of plies, so that a move does not replace a button in mid-click.
 * @param {Summary} match
 * @param {{ paused: boolean, node?: number }} where
 * @param {() => Promise<void>} refresh
 */
export function hostedMatch(match, { paused, node }, refresh) {
  const act = (/** @type {object} */ action) => asHost("POST", `matches/${match.match}`, action).then(() => refresh());
  const name = (/** @type {import("../lib/types.js").Side} */ side) => match.players[side]?.name ?? "open seat";
  const sides = SIDES.map((side) => [side, capital(side)]);
  const who = () => h("p", { class: "muted" }, `${name("angel")} is the angel, and ${name("devil")} the devil.`);

  function addTime() {
    const side = segmented("For", sides, "angel");
    const seconds = h("input", { type: "number", min: 1, max: 604_800, value: 60, required: true });
    const submit = () => act({ action: "add_time", side: side.value, ms: seconds.valueAsNumber * 1000 });
    openDialog({ title: "Add time", body: [who(), side.element, field("Seconds", seconds)], action: "Add", submit });
  }

  function end() {
    const winner = segmented("Winner", [...(match.status === "playing" ? sides : []), ["", "Nobody"]], "");
    const fate = match.contest ? "is aborted, and its contest has it played again" : "is aborted";
    openDialog({
      title: "End this match",
      body: [who(), winner.element, h("p", { class: "muted" }, `With no winner it ${fate}.`)],
      action: "End the match",
      submit: () => act(winner.value ? { action: "adjudicate", winner: winner.value } : { action: "abort" }),
    });
  }

  const seats = SIDES.map((side) => h("span", { class: "seated" }, emblem(side), h("bdi", {}, name(side))));
  const tags = [
    paused && "paused",
    match.status === "waiting" && "waiting",
    match.private && "private",
    match.contest && `contest, round ${match.contest.round}`,
    match.given > 0 && `from ${count(match.given, "ply", "plies")}`,
    node !== undefined && `node ${node}`,
  ];
  return h(
    "li",
    { class: "item hosted" },
    h("a", { class: "lines", href: matchPath(match.match) }, seats),
    h(
      "span",
      { class: "row facts" },
      h("span", { class: "muted" }, gameName(match)),
      tags.map((tag) => tag && h("span", { class: tag === "paused" ? "tag urgent" : "tag" }, tag)),
    ),
    h(
      "span",
      { class: "row joined" },
      match.status === "playing" && [
        actionButton(paused ? "Resume" : "Pause", () => act({ action: paused ? "resume" : "pause" })),
        actionButton("Add time", addTime),
      ],
      actionButton("End…", end),
    ),
  );
}
