// Every contest.

import { contestList, openNewContest } from "../contest/list.js";
import { isHost } from "../host/session.js";
import { fill, h } from "../lib/dom.js";
import { actionButton } from "../ui/notices.js";

const ABOUT =
  "You meet each opponent twice, once on each side and from the same opening, so a contest is fair under any rules. " +
  "People and bots enter alike, and the matches start by themselves.";

/** @type {import("../lib/types.js").Page} */
export default async function contestsPage(main) {
  const list = await contestList(() => true, "There has been no contest yet.");
  const create = isHost()
    ? actionButton("New contest", openNewContest, "primary")
    : h("a", { class: "button quiet", href: "host" }, "Host one");
  const heading = h("div", { class: "row heading" }, h("h1", {}, "Contests"), create);
  fill(main, h("div", { class: "stack" }, heading, h("p", { class: "muted" }, ABOUT), list));
}
