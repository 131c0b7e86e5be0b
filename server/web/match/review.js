// After the end: who was winning when, what went wrong and why, and another try from before it.

import { get } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { go } from "../lib/links.js";
import { houseName, otherSide, SIDES } from "../lib/words.js";
import { strongest } from "../ui/bot-picker.js";
import { openNewMatch } from "../ui/new-match.js";
import { actionButton } from "../ui/notices.js";
import { adviser } from "./adviser.js";
import { chart } from "./chart.js";
import { lessonsOf } from "./lessons.js";
import { legend, starOf } from "./reasoning.js";
import { valueBar } from "./value-bar.js";

/** @import { Bot, Cell, Layer } from "../lib/types.js" */
/** @import { Feed } from "./feed.js" */
/** @import { Analysis, Lesson } from "./lessons.js" */
/** @import { Playhead } from "./playhead.js" */

/** The reasons for which the last position leaves nothing to play. */
const BY_THE_RULES = ["escaped", "survived", "confined", "trapped"];

/**
 * @param {Feed} feed
 * @param {Playhead} playhead
 * @param {Bot[]} bots With their fit to the match's rules.
 * @param {{ track: HTMLElement, reveal: (cell: Cell) => void, onChange: () => void }} page
 */
export function review(feed, playhead, bots, { track, reveal, onChange }) {
  const findings = h("div", { class: "findings" });
  const key = h("div", { class: "key", "aria-live": "polite" });
  const asking = adviser(feed, playhead, bots, (at) => {
    reveal(at);
    onChange();
  });
  const retryNote = h("span", { class: "muted" });
  const retry = h("div", { class: "row joined" }, actionButton("Play from here", playAgain), retryNote);
  const toBoard = actionButton("Open on the analysis board", () => go(`board?match=${feed.id}&ply=${playhead.ply}`));
  const parts = [findings, key, retry, asking.element, toBoard];
  const element = h("section", { class: "review stack tight", "aria-label": "Review" }, parts);
  /** @type {Analysis | null} */
  let analysis = null;
  /** @type {Lesson[]} */
  let lessons = [];
  /** The ply of the lesson that the viewer last asked for. */
  let chosenPly = -1;
  /** What is drawn along the slider. @type {{ draw: (ply: number) => void }[]} */
  let charts = [];
  let isRequested = false;

  async function analyse() {
    isRequested = true;
    fill(findings, h("p", { class: "muted" }, "Analysing…"));
    try {
      analysis = /** @type {Analysis} */ (await get(`matches/${feed.id}/analysis`));
    } catch (refusal) {
      const why = h("p", { class: "muted" }, `No analysis. ${/** @type {Error} */ (refusal).message}`);
      fill(findings, why, actionButton("Try again", analyse, "quiet"));
      return;
    }
    lessons = lessonsOf(analysis);
    const { seal } = analysis;
    const isUnsure = seal.ply === null && !seal.exact;
    const unsure = isUnsure && h("p", { class: "muted" }, "Whether she was sealed in is beyond the work limit.");
    fill(findings, lessons.map(finding), unsure);

    const values = valueBar(analysis, open);
    const course = chart(analysis.chart, seal.ply === null ? [] : [{ ply: seal.ply, label: "Sealed in" }]);
    track.before(values.element);
    track.prepend(course.element);
    track.after(h("div", { class: "readout" }, values.readout, course.readout));
    charts = [values, course];
    onChange();
  }

  /** @param {Lesson} lesson */
  function finding({ ply, title, text, advice }) {
    // A line must not break inside a cell.
    const unbroken = text.replace(/, (?=-?\d)/g, ",\u00a0");
    const words = h("span", {}, h("strong", { class: advice?.side }, title), ` ${unbroken}`);
    return h("button", { type: "button", class: "quiet", onclick: () => open(ply) }, words);
  }

  /** Goes to the position before a ply, and brings any better move into sight. @param {number} ply */
  function open(ply) {
    chosenPly = ply;
    playhead.seek(ply);
    const advice = adviceAt(ply)?.advice;
    if (advice) reveal(advice.at);
  }

  /** @param {number} ply */
  const adviceAt = (ply) => lessons.find((lesson) => lesson.advice && lesson.ply === ply);

  /** A better move stays on the board for the position after the worse one. */
  function lessonOnBoard() {
    const coming = adviceAt(playhead.ply);
    const made = adviceAt(playhead.ply - 1);
    return made?.ply === chosenPly ? made : (coming ?? made);
  }

  function isPlayedOut() {
    return playhead.ply === playhead.end && BY_THE_RULES.includes(feed.state.outcome?.reason ?? "");
  }

  /** The lesson that another try begins before: the one on the board, or at the very end the loser's last. */
  function lessonToRetry() {
    if (!isPlayedOut()) return lessonOnBoard();
    return lessons.findLast(({ advice }) => advice && advice.side !== feed.state.outcome?.winner);
  }

  function playAgain() {
    const { ply, rules, turn } = feed.timeline.at(lessonToRetry()?.ply ?? playhead.ply);
    const { you, players } = feed.state;
    const star = starOf(feed.state, bots);
    // A watcher takes on the bot that the match showed off. Where a person sat, the best bot sits down.
    const side = you ?? (star ? otherSide(star.side) : turn);
    const rivals = SIDES.map((seat) => houseName(players[seat]) ?? strongest(bots, seat));
    return openNewMatch({
      side,
      rivals,
      from: { match: feed.id, ply, rules, setup: feed.state.setup, private: feed.state.private },
    });
  }

  /** @returns {Layer[]} */
  function layers() {
    const shown = [...(lessonOnBoard()?.advice?.layers ?? []), ...asking.layers()];
    const seal = analysis?.seal;
    if (seal && seal.ply !== null && playhead.ply >= seal.ply) {
      shown.push({ label: "The region that she was sealed in", role: "avoided", boxes: seal.region, lines: [] });
    }
    return shown;
  }

  function draw() {
    const { outcome, imported, ply: plies } = feed.state;
    // An unfinished record from elsewhere is never played on.
    element.hidden = !(outcome || imported) || plies === 0;
    if (element.hidden) return;
    if (!isRequested) analyse();
    const lesson = lessonToRetry();
    retry.hidden = isPlayedOut() && !lesson;
    update(retryNote, lesson && `starts before ply ${lesson.ply}`);
    asking.element.hidden = isPlayedOut();
    asking.draw();
    update(key, legend(layers()));
    for (const { draw } of charts) draw(playhead.ply);
  }

  return {
    element,
    draw,
    layers,
    mistakes: () => analysis?.mistakes,
    /** Keeps the lesson of this ply on the board once the ply is made. @param {number} ply */
    choose: (ply) => void (chosenPly = ply),
  };
}
