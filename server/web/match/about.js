// The match's rules, what its house bots can promise, and the ways to take it elsewhere.

import { apiUrl } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { matchPath, publicLink } from "../lib/links.js";
import { clockText, count, gameName, houseName, rulesText, SIDES, valueText } from "../lib/words.js";
import { promiseText } from "../ui/bot-picker.js";
import { openDialog } from "../ui/dialog.js";
import { embedBox } from "../ui/embed-box.js";
import { shareBox } from "../ui/share.js";

/** @import { Bot, Preset, Rules, Side } from "../lib/types.js" */
/** @import { Feed } from "./feed.js" */
/** @import { Playhead } from "./playhead.js" */

/** What is not obvious about playing the devil, or about the board. @param {Rules} rules @param {Side} you */
function tipText({ devil, escape, dimensions }, you) {
  if (you === "devil" && typeof devil === "object") {
    return "Your first block in a layer spends one of your planes. Choose the layer under the board.";
  }
  if (dimensions === 3) return "You see one layer at a time. Faint triangles are blocks one layer up or down.";
  if (you === "angel") return null;
  if (devil !== "free") return "You may not take the cells with blue stripes.";
  return (
    escape &&
    `Blocks next to her are wasted: she steps round them. Build on the gold just outside the line,
    corners first, and leave gaps until she comes close.`
  );
}

/**
 * @param {Feed} feed
 * @param {Playhead} playhead
 * @param {Bot[]} bots With their fit to the match's rules.
 * @param {Preset | undefined} preset
 */
export function about(feed, playhead, bots, preset) {
  const element = h("section", { class: "about stack tight", "aria-label": "About this match" });

  function share() {
    const { ply, end } = playhead;
    const route = `matches/${feed.id}`;
    const files = [
      h("a", { class: "button", href: apiUrl(route), download: `angel-${feed.id}.json` }, "Record"),
      h("a", { class: "button", href: apiUrl(`${route}/position.svg`, { ply }), target: "_blank" }, "Position as SVG"),
      h("a", { class: "button", href: apiUrl(`${route}/animation.gif`), target: "_blank" }, "Animation"),
    ];
    const path = matchPath(feed.id) + (ply < end ? `?ply=${ply}` : "");
    const link = publicLink(path);
    const title = ply < end ? `Share ply ${ply}` : "Share this match";
    openDialog({
      title,
      body: [shareBox("Link", link, { qr: true }), h("div", { class: "row" }, files), embedBox(path)],
    });
  }

  /** An imported match's contest was held elsewhere, so only its matches are here. @param {string} id */
  const contestPage = (id) => (feed.state.imported ? `history?contest=${id}` : `c/${id}`);

  function draw() {
    const { rules, clock, contest, given, setup, players, you, outcome, status } = feed.state;
    const seated = SIDES.flatMap((side) => bots.find(({ name }) => name === houseName(players[side])) ?? []);
    const { angel, devil } = rulesText(rules);
    const tip = you && !outcome && tipText(rules, you);
    update(
      element,
      h(
        "div",
        { class: "row joined title" },
        h("h2", {}, gameName(feed.state), h("span", { class: "muted" }, ` · ${clockText(clock)}`)),
        status !== "waiting" && h("button", { type: "button", class: "quiet", onclick: share }, "Share"),
      ),
      feed.state.private && h("p", { class: "muted" }, "It is private: only its link leads here, and it is not rated."),
      contest && h("a", { href: contestPage(contest.id) }, `Contest, round ${contest.round}, leg ${contest.leg}`),
      h(
        "p",
        { class: "muted" },
        `${angel} ${devil}`,
        given === 0 && !setup && preset && ` ${valueText(preset)}`,
        setup && ` It began from a set-up, with ${count(feed.timeline.rounds, "move")} left.`,
        given > 0 && ` It began from an opening of ${count(given, "ply", "plies")}.`,
      ),
      seated.map((bot) =>
        h(
          "p",
          { class: "muted", title: bot.description },
          h("strong", {}, bot.name),
          ` · ${promiseText(bot, given > 0 || Boolean(setup))}`,
        ),
      ),
      tip && h("p", { class: "note" }, tip),
    );
  }

  return { element, draw };
}
