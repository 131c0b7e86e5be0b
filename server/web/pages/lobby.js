// The front page, with its lists of what is going on.

import { bots } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { inbox } from "../lib/inbox.js";
import { socket } from "../lib/socket.js";
import { challengeTerms } from "../lib/words.js";
import { botCards } from "../lobby/bot-cards.js";
import { hero } from "../lobby/hero.js";
import { matchItem, playerLink } from "../ui/match-list.js";
import { challengeButtons } from "../ui/match-notices.js";
import { openNewMatch } from "../ui/new-match.js";
import { actionButton } from "../ui/notices.js";

/** @import { Challenge, Lobby, Player } from "../lib/types.js" */

/** The most matches in each public list. */
const SHOWN = 8;

/** @type {import("../lib/types.js").Page} */
export default async function lobby(main) {
  const [yours, online] = [shelf("Your matches"), shelf("Bots online")];
  const open = shelf("Open matches", "Nobody is waiting. Start a match for anyone to join.");
  const live = shelf("Being played", "Nothing at the moment.");
  const recent = shelf("Recent results", "No match has ended yet.");
  const house = h("ul", { class: "bots" });
  fill(
    main,
    hero(),
    h(
      "div",
      { class: "shelves" },
      [yours, open, live, recent, online].map(({ element }) => element),
    ),
    h("details", { class: "house" }, h("summary", {}, h("h2", {}, "The house bots")), house),
  );

  /** @type {Lobby | null} */
  let latest = null;
  function draw() {
    const mine = [...inbox.matches.values()].map((state) => {
      return matchItem(state, state.turn === state.you ? h("span", { class: "tag urgent" }, "Your turn") : undefined);
    });
    yours.show([...[...inbox.challenges.values()].map(challengeItem), ...mine]);
    if (!latest) return;
    const others = (/** @type {Lobby["open"]} */ matches) => matches.filter(({ match }) => !inbox.matches.has(match));
    open.show(
      others(latest.open).map((match) => matchItem(match, `Play as the ${match.players.angel ? "devil" : "angel"}`)),
    );
    live.show(
      others(latest.live)
        .slice(0, SHOWN)
        .map((match) => matchItem(match, "Watch")),
    );
    recent.show(latest.recent.slice(0, SHOWN).map((match) => matchItem(match)));
    online.show(latest.bots.map(onlineItem));
  }
  inbox.onChange(draw);
  socket.on("lobby", (lobby) => {
    latest = lobby;
    draw();
  });
  draw();
  await Promise.all([socket.subscribe({ type: "lobby" }), bots().then((all) => fill(house, botCards(all)))]);
}

/**
 * A list with a heading.
 * @param {string} title
 * @param {string} [whenEmpty] Without it, an empty list is hidden.
 */
function shelf(title, whenEmpty) {
  const list = h("ul", { class: "list" });
  const element = h("section", { class: "stack tight", "aria-label": title, hidden: true }, h("h2", {}, title), list);
  /** @param {HTMLElement[]} items */
  function show(items) {
    element.hidden = items.length === 0 && !whenEmpty;
    update(list, items.length > 0 ? items : h("li", { class: "empty" }, whenEmpty));
  }
  return { element, show };
}

/** @param {Challenge} challenge */
function challengeItem(challenge) {
  const { match, from, side, rematch_of } = challenge;
  const terms = h("a", { class: "muted", href: `m/${match}` }, `as the ${side} · ${challengeTerms(challenge)}`);
  return h(
    "li",
    { class: "item challenge" },
    h(
      "span",
      { class: "lines" },
      h("strong", {}, h("bdi", {}, from.name), rematch_of ? " offers a rematch" : " challenges you"),
      terms,
    ),
    h("span", { class: "row" }, challengeButtons(challenge)),
  );
}

/** @param {Player} player */
function onlineItem(player) {
  const challenge = actionButton("Challenge", () => openNewMatch({ opponent: "player", name: player.name }));
  challenge.ariaLabel = `Challenge ${player.name}`;
  return h("li", { class: "item" }, playerLink(player), challenge);
}
