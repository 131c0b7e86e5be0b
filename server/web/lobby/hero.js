// The top of the front page: the game in three sentences, and a match in one click.

import { diagram } from "../board/paint.js";
import { Timeline } from "../board/position.js";
import { bots, presets } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { gameFor, levelReached, levelText, opponentAt } from "../lib/levels.js";
import { otherSide, SIDES } from "../lib/words.js";
import { icon } from "../ui/icons.js";
import { openExhibition, openNewMatch, playHouse } from "../ui/new-match.js";
import { actionButton } from "../ui/notices.js";

/** @import { Rules, Side } from "../lib/types.js" */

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

export function hero() {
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
