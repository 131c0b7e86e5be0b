// The front page: the game in three sentences, a match in one click, and what is going on.

import { diagram } from "../board/paint.js";
import { Timeline } from "../board/position.js";
import { bots, presets } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { inbox } from "../lib/inbox.js";
import { gameFor, levelReached, levelText, MASTER, opponentAt } from "../lib/levels.js";
import { socket } from "../lib/socket.js";
import { challengeTerms, otherSide, SIDES } from "../lib/words.js";
import { claimText } from "../ui/bot-picker.js";
import { icon } from "../ui/icons.js";
import { emblem, matchItem, playerLink } from "../ui/match-list.js";
import { challengeButtons } from "../ui/match-notices.js";
import { openExhibition, openNewMatch, playHouse } from "../ui/new-match.js";
import { actionButton } from "../ui/notices.js";

/** @import { Bot, Challenge, Lobby, Player, Rules, Side } from "../lib/types.js" */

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

/** One tap starts a game that this side wins, at the level that the player has reached. @param {Side} side */
function playButton(side) {
  async function start() {
    const [games, all] = await Promise.all([presets(), bots()]);
    const opponent = opponentAt(all, side, levelReached(side));
    await playHouse(opponent?.name ?? `casual-${otherSide(side)}`, gameFor(games, side).name);
  }
  const name = `Play as the ${side}`;
  // The level describes the button, and is no part of its name.
  const level = h("small", { id: `level-${side}`, "aria-hidden": "true" }, levelText(levelReached(side)));
  const button = actionButton([icon(side), h("span", {}, name, level)], start, `primary ${side}`);
  button.setAttribute("aria-describedby", level.id);
  return button;
}

function hero() {
  const plays = SIDES.map(playButton);
  const more = [
    actionButton("Invite a friend", () => openNewMatch({ opponent: "link" })),
    actionButton("New match", () => openNewMatch()),
    actionButton("Watch two bots", openExhibition),
  ];
  return h(
    "section",
    { class: "hero" },
    h("h1", {}, "Can the devil trap the angel?"),
    h(
      "p",
      { class: "lead" },
      "The angel hops across an endless board. Each turn, the devil blocks one cell for good, anywhere he likes. ",
      "She wins if she gets past the golden line in time, and he wins if he stops her.",
    ),
    picture(),
    h("div", { class: "starts" }, h("div", { class: "row plays" }, plays), h("div", { class: "row more" }, more)),
    h(
      "p",
      { class: "muted" },
      "Conway's puzzle stood open for 25 years. ",
      h("a", { href: "tour" }, "Take the tour"),
      " to play its solutions.",
    ),
  );
}

function picture() {
  /** @type {Rules} */
  const rules = {
    power: 1,
    blocks: 1,
    hits: 1,
    first: "devil",
    rounds: 22,
    escape: 7,
    dimensions: 2,
    angel: "free",
    devil: "free",
  };
  const moves = [
    [7, 5],
    [1, 0],
    [5, 7],
    [2, 1],
    [7, 2],
    [2, 2],
    [2, 7],
    [3, 3],
    [7, 6],
    [4, 3],
    [7, 3],
    [5, 4],
    [7, 4],
  ];
  const description =
    "An angel has flown towards a golden line, where the devil has blocked the cells in front of her.";
  return diagram(description, { position: new Timeline(rules, moves).at(), mover: "angel", layers: [] }, [
    [-2, -1],
    [8, 8],
  ]);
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

/** A side's levels share one card. @param {Bot[]} all */
function botCards(all) {
  const levels = SIDES.map((side) =>
    levelsCard(
      side,
      all.filter((bot) => bot.side === side && bot.level),
    ),
  );
  return [...levels, ...all.filter(({ level }) => !level).map(botCard)];
}

/** @param {Side} side @param {Bot[]} bots */
function levelsCard(side, bots) {
  const levels = bots.toSorted((a, b) => Number(a.level) - Number(b.level));
  const buttons = levels.map((bot) => challengeButton(bot, bot.level === MASTER ? "Master" : String(bot.level)));
  return h(
    "li",
    { class: "card stack tight" },
    h("div", { class: "row" }, emblem(side), h("h3", {}, `The ${side}, by level`)),
    h("p", {}, "Each level makes fewer mistakes than the one before. The master never lets a proved win go."),
    h("div", { class: "row levels" }, buttons),
  );
}

/** @param {Bot} bot @param {string} label */
function challengeButton({ name, side, preset }, label) {
  const button = actionButton(label, () => openNewMatch({ name, preset, side: otherSide(side) }));
  button.ariaLabel = `Play ${name}`;
  return button;
}

/** @param {Bot} bot */
function botCard(bot) {
  const { name, side, description, guarantee, source } = bot;
  return h(
    "li",
    { class: "card stack tight" },
    h("div", { class: "row" }, emblem(side), h("h3", {}, name), challengeButton(bot, "Play")),
    h("p", {}, description),
    h("p", {}, guarantee ? [h("strong", {}, `${claimText(bot)}: `), guarantee] : h("strong", {}, "No guarantee.")),
    h("p", { class: "muted" }, source),
  );
}
