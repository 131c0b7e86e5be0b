// What the viewer can do about the match as a whole: invite, sit down, give up, play again.

import { sideOf } from "../board/position.js";
import { h, update } from "../lib/dom.js";
import { inbox } from "../lib/inbox.js";
import { levelText, opponentAt, reachLevel } from "../lib/levels.js";
import { enterMatch, matchPath, publicLink } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { challengeTerms, houseName, otherSide, SIDES } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { exhibitionKey } from "../ui/new-match.js";
import { actionButton } from "../ui/notices.js";
import { shareBox } from "../ui/share.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Bot, Preset, Side } from "../lib/types.js" */
/** @import { Feed } from "./feed.js" */

/**
 * @param {Feed} feed
 * @param {Bot[]} bots
 * @param {Preset | undefined} preset
 */
export function actions(feed, bots, preset) {
  const element = h("section", { class: "actions", "aria-label": "Actions" });
  const ask = (/** @type {string} */ type) => () => socket.request({ type, match: feed.id });
  const invitation = shareBox("Invitation link", publicLink(matchPath(feed.id)), { qr: true });

  /** @returns {Child} */
  function choices() {
    const { status, you, contest, players } = feed.state;
    if (status === "waiting") return whileWaiting();
    if (status === "ended") {
      if (contest && !feed.state.imported) return onwards(contest.id);
      return you && afterwards(you);
    }
    if (!you)
      return (
        SIDES.every((side) => houseName(players[side])) &&
        recall(exhibitionKey) === feed.id &&
        actionButton("Stop", ask("abort"))
      );
    if (!contest && !haveBothMoved(feed)) return askFirst("Abort", "The match ends, and counts for nobody.");
    return askFirst("Resign", `The ${otherSide(you)} wins the match.`);
  }

  /** A next match whose wait is running comes before the standings. @param {string} contest */
  function onwards(contest) {
    const next = [...inbox.matches.values()].find((other) => other.contest?.id === contest && other.match !== feed.id);
    const [text, href] = next
      ? ["Play your next match", matchPath(next.match)]
      : ["Back to the contest", `c/${contest}`];
    return h("a", { class: "button primary", href }, text);
  }

  /** @param {"Abort" | "Resign"} action @param {string} effect */
  function askFirst(action, effect) {
    const submit = ask(action.toLowerCase());
    return actionButton(action, () => {
      openDialog({ title: `${action}?`, body: [h("p", {}, effect)], action, submit });
    });
  }

  function whileWaiting() {
    const { you, players, reserved_for } = feed.state;
    if (you) {
      const text = feed.state.private
        ? "Send this link to your opponent. The match starts when they take the seat."
        : "Anyone can take the seat, from the lobby or by this link.";
      const lead = h("p", {}, text);
      return [!reserved_for && lead, !reserved_for && invitation, actionButton("Cancel", ask("abort"))];
    }
    if (reserved_for && reserved_for.id !== socket.player?.id)
      return h("p", {}, `The seat is kept for ${reserved_for.name}.`);
    const open = SIDES.find((side) => !players[side]);
    return [
      h(
        "p",
        {},
        open === "angel"
          ? "The devil blocks cells, and you fly to stay free."
          : "The angel flies, and you block cells to stop her.",
      ),
      actionButton(`Play as the ${open}`, ask("join"), "primary"),
      reserved_for && actionButton("Decline", ask("abort")),
    ];
  }

  /** @param {Side} you */
  function afterwards(you) {
    const { players, rules, setup, clock, given } = feed.state;
    const opponent = players[otherSide(you)];
    if (!opponent) return h("a", { class: "button", href: "./" }, "Go to the lobby");
    const opening = given ? { match: feed.id, ply: given } : undefined;
    /** @param {Side} side @param {object} opponent */
    const start = (side, opponent) => () =>
      enterMatch({ type: "create", side, opponent, rules, setup, clock, opening, private: feed.state.private });
    const house = houseName(opponent);
    if (house) {
      // A house bot plays one side only, so swapping calls for its twin, or else for the general player.
      const twins = [house.replace(otherSide(you), you), `sharp-${you}`];
      const twin = twins.find((name) =>
        bots.some((bot) => bot.name === name && bot.side === you && bot.fit !== "declines"),
      );
      const next = nextLevel();
      return [
        next && actionButton(`Next: ${levelText(next.level)}`, start(you, { house: next.name }), "primary"),
        actionButton("Play again", start(you, { house }), next ? undefined : "primary"),
        twin && actionButton("Rematch, sides swapped", start(otherSide(you), { house: twin })),
      ];
    }
    const offer = [...inbox.challenges.values()].find(({ rematch_of }) => rematch_of === feed.id);
    const rematch = () => enterMatch({ type: "rematch", match: feed.id });
    if (!offer) return actionButton("Rematch, sides swapped", rematch, "primary");
    const text = `${opponent.name} offers a rematch, with you as the ${offer.side}: ${challengeTerms(offer)}.`;
    return [
      h("p", { role: "alert" }, text),
      actionButton("Accept the rematch", () => enterMatch({ type: "join", match: offer.match }), "primary"),
      actionButton("Decline", () => socket.request({ type: "abort", match: offer.match })),
    ];
  }

  /** The bot one level up, once the viewer has beaten a level from the empty board. */
  function nextLevel() {
    const { you, outcome, players, given, setup } = feed.state;
    if (!you || outcome?.winner !== you || given > 0 || setup) return null;
    const beaten = bots.find(({ name }) => name === houseName(players[otherSide(you)]));
    if (!beaten?.level) return null;
    const level = beaten.level + 1;
    const bot = opponentAt(bots, you, level);
    return bot ? { name: bot.name, level } : null;
  }

  function draw() {
    const next = nextLevel();
    // A win in a lopsided game says nothing of the player's level.
    if (next && feed.state.you && preset?.fair) reachLevel(feed.state.you, next.level);
    update(element, choices());
  }

  inbox.onChange(draw);
  return { element, draw };
}

/** Whether each side has made a ply of its own, after which a match can no longer be aborted. @param {Feed} feed */
function haveBothMoved({ state: { rules, given, ply } }) {
  const first = Array.from({ length: Math.min(ply - given, rules.blocks + 1) }, (_, index) =>
    sideOf(rules, given + index),
  );
  return new Set(first).size === 2;
}
