// One match: to join, play, watch or replay. The feed and the playhead hold the state; every part draws from them.

import { Board } from "../board/board.js";
import { bots as houseBots, presets } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { cellText } from "../lib/words.js";
import { about } from "../match/about.js";
import { actions } from "../match/actions.js";
import { Feed } from "../match/feed.js";
import { moveList } from "../match/move-list.js";
import { Playhead } from "../match/playhead.js";
import { reasoning } from "../match/reasoning.js";
import { remarks } from "../match/remarks.js";
import { review } from "../match/review.js";
import { scrubber } from "../match/scrubber.js";
import { seats } from "../match/seats.js";
import { status } from "../match/status.js";
import { tourLinks } from "../match/tour-links.js";

/** @import { Cell } from "../lib/types.js" */

/** @type {import("../lib/types.js").Page} */
export default async function match(main, id) {
  const feed = await Feed.open(id);
  // The labels are an extra: a match can be played without them.
  const [bots, games] = await Promise.all([
    houseBots(feed.state.rules, feed.state.setup).catch(() => []),
    presets().catch(() => []),
  ]);
  const preset = games.find(({ name }) => name === feed.state.preset);
  const playhead = new Playhead(feed);
  const news = status(feed);
  const board = new Board(feed.timeline.at(playhead.ply), play, refuseSecondChoice);
  const replay = scrubber(feed, playhead);
  const thoughts = reasoning(feed, playhead, bots, draw);
  const lessons = review(feed, playhead, bots, {
    track: replay.track,
    reveal(cell) {
      board.reveal(cell);
      // On a phone, the review lies below the board.
      board.element.scrollIntoView({ block: "nearest" });
    },
    onChange: draw,
  });
  const players = seats(feed);
  const choices = actions(feed, bots, preset);
  const details = [
    tourLinks(feed),
    remarks(feed),
    thoughts,
    lessons,
    moveList(feed, playhead, lessons),
    about(feed, playhead, bots, preset),
  ];
  let lastPly = feed.state.ply;
  let queued = false;
  let wasPlaying = false;

  /** @param {Cell} cell */
  function play(cell) {
    news.refuse("");
    return feed.play(cell).catch(({ message }) => news.refuse(message));
  }

  /** @param {Cell} cell @param {Cell} sent */
  function refuseSecondChoice(cell, sent) {
    news.refuse(`${cellText(cell)} was not played: ${cellText(sent)} was already on its way.`, feed.state.ply + 1);
  }

  function render() {
    const { you, turn, ply, status: stage } = feed.state;
    const position = feed.timeline.at(playhead.ply);
    queued = false;
    main.dataset.status = stage;
    const mover = you === turn && position.ply === ply ? you : null;
    const layers = [...thoughts.layers(), ...lessons.layers()];
    board.show({ position, mover, layers }, stage === "playing" ? you : null);
    for (const part of [news, players, choices, replay, ...details]) part.draw(position);
    const isPlaying = Boolean(you) && stage === "playing";
    if (isPlaying && !wasPlaying) board.focus();
    wasPlaying = isPlaying;
  }

  /** A player sees each change at once. A watcher may be sent thousands a second, and sees them in batches. */
  function draw() {
    if (feed.state.you || feed.state.ply === lastPly) render();
    else if (!queued) queued = Boolean(setTimeout(render, 16));
    lastPly = feed.state.ply;
  }

  playhead.onChange = render;
  feed.onChange = () => {
    // A player who is looking back is brought to the present when the turn comes.
    const { you, turn, ply } = feed.state;
    const hasTurnCome = Boolean(you) && you === turn && ply !== lastPly;
    if (hasTurnCome && playhead.ply < playhead.end) playhead.seek(Infinity);
    draw();
  };
  fill(
    main,
    h("div", { class: "head" }, players.element, news.element, choices.element),
    h("div", { class: "table" }, board.element, replay.element),
    h(
      "div",
      { class: "details" },
      details.map(({ element }) => element),
    ),
  );
  render();
  if (new URLSearchParams(location.search).has("autoplay")) playhead.togglePlaying();
}
