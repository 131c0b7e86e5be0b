// Every known result about the game, each with an opponent to try and a match to watch.

import { bots, presets } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { inbox } from "../lib/inbox.js";
import { matchPath } from "../lib/links.js";
import { capital, otherSide } from "../lib/words.js";
import { drawing } from "../tour/drawing.js";
import { play, unfinishedAt, watch } from "../tour/matches.js";
import { featAt, stopPath, STOPS } from "../tour/progress.js";
import { CHAPTERS } from "../tour/stops.js";
import { icon } from "../ui/icons.js";
import { actionButton } from "../ui/notices.js";

/** @import { Stop } from "../tour/stops.js" */
/** @import { Bot, Preset } from "../lib/types.js" */

const INTRODUCTION = `An angel of power k jumps up to k cells at a time, over anything. Can some angel stay free for ever,
  while the devil blocks one cell a turn? The question appeared in print in 1982 and was settled in 2007. Each step on
  the way is an opponent here, and most of them draw their reasoning on the board as they play.`;
const TERMS = `A ply is one cell chosen by one side: a block of his, or a move of hers. The tour's matches are private
  and unrated, and starting one gives up the one before.`;

let isStarting = false;

/** @type {import("../lib/types.js").Page} */
export default async function tour(main) {
  const [games, house] = await Promise.all([presets(), bots()]);
  const cards = new Map(STOPS.map((stop) => [stop, card(stop, games, house)]));
  const progress = h("p");
  const chapters = CHAPTERS.map(({ title, stops }) => {
    const elements = stops.map((stop) => cards.get(stop)?.element);
    return h("section", { class: "stack" }, h("h2", {}, title), elements);
  });

  function draw() {
    update(progress, progressWords());
    for (const card of cards.values()) card?.draw();
  }

  const lead = [h("p", { class: "lead" }, INTRODUCTION), h("p", { class: "muted" }, TERMS), progress];
  fill(main, h("div", { class: "stack" }, h("h1", {}, "A tour of the problem"), lead), chapters);
  inbox.onChange(draw);
  // The Back button may bring this page back as it was left.
  addEventListener("pageshow", draw);
  addEventListener("hashchange", draw);
  draw();
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

/**
 * Ignores a press while another is at work, since it would give up the match that the other has just started.
 * @param {() => Promise<void>} start
 */
function alone(start) {
  return async () => {
    if (isStarting) return;
    isStarting = true;
    await start().finally(() => (isStarting = false));
  };
}

function progressWords() {
  const visited = STOPS.filter(featAt).length;
  if (visited === 0) return null;
  const next = STOPS.find((stop) => !featAt(stop));
  if (!next) return `You have been to all ${STOPS.length} stops.`;
  return [`You have been to ${visited} of ${STOPS.length} stops. Next: `, h("a", { href: stopPath(next) }, next.title)];
}

/**
 * @param {Stop} stop
 * @param {Preset[]} games
 * @param {Bot[]} house
 */
function card(stop, games, house) {
  const { id, title, credit, standing, text, picture, encore } = stop;
  const game = games.find(({ name }) => name === stop.preset);
  const bot = house.find(({ name }) => name === stop.beat);
  if (!game || !bot) return null;
  const side = otherSide(bot.side);
  const facts = h("p", { class: "row muted" });
  const buttons = h("div", { class: "row" });
  const words = h("div", { class: "stack tight" }, h("h3", {}, title), facts, h("p", {}, text), buttons);
  const element = h("article", { id, class: "card stop" }, drawing(picture, game.rules), words);

  function draw() {
    const feat = featAt(stop);
    const unfinished = unfinishedAt(stop);
    element.ariaCurrent = location.hash === `#${id}` ? "step" : null;
    const badge = feat && h("span", { class: "tag feat" }, `✓ ${capital(feat)}`);
    update(facts, credit, h("span", { class: "tag" }, standing), badge);
    update(
      buttons,
      unfinished
        ? h("a", { class: "button primary", href: matchPath(unfinished) }, icon(side), "Continue your match")
        : actionButton(
            [icon(side), "Try to beat it"],
            alone(() => play(stop)),
            "primary",
          ),
      actionButton(
        "Watch it",
        alone(() => watch(stop)),
      ),
      encore &&
        actionButton(
          encore.label,
          alone(() => watch(stop, encore)),
        ),
      h("span", { class: "muted" }, `You play the ${side}.`),
    );
  }

  return { element, draw };
}
