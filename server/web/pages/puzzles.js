// One puzzle at a time. The address names it, or names a section and so leaves the choice to the page.

import { Board } from "../board/board.js";
import { clamp } from "../board/camera.js";
import { faultText } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { go } from "../lib/links.js";
import { count } from "../lib/words.js";
import { legend } from "../match/reasoning.js";
import { plyText } from "../match/status.js";
import { puzzlePath, readOverview, readPuzzle } from "../puzzles/api.js";
import { Attempt } from "../puzzles/attempt.js";
import { details } from "../puzzles/details.js";
import { markDone, MATCHES, nextMistake, startOver } from "../puzzles/mistakes.js";
import { detail, goalText, headline, marks, roleText } from "../puzzles/words.js";
import { iconButton } from "../ui/icons.js";
import { actionButton } from "../ui/notices.js";

/** @import { Position } from "../board/position.js" */
/** @import { Overview, Puzzle, Section } from "../puzzles/api.js" */

/** @type {[Section, string][]} */
const SECTIONS = [
  ["lessons", "Lessons"],
  ["rated", "Rated"],
  ["daily", "Of the day"],
  ["mistakes", "My mistakes"],
];
/** The fewest cells that are in view on each side of the angel. */
const SURROUNDINGS = 4;

/** @type {import("../lib/types.js").Page} */
export default async function puzzles(main) {
  const wanted = new URLSearchParams(location.search).get("id");
  const overview = await readOverview();
  const puzzle = wanted === "mistakes" ? await findMistake(main) : await readPuzzle(idFor(wanted, overview));
  if (!puzzle) return showNoMistakes(main);
  history.replaceState(null, "", puzzlePath(puzzle.id));
  showPuzzle(main, puzzle, overview);
}

/**
 * A newcomer is led through the lessons, until they try a rated puzzle.
 * @param {string | null} wanted
 * @param {Overview} overview
 */
function idFor(wanted, { lessons, next, daily, solved, failed }) {
  const lesson = lessons.find((lesson) => !lesson.solved);
  if (!wanted) return lesson && solved + failed === 0 ? lesson.id : next;
  if (wanted === "lessons") return (lesson ?? lessons[0]).id;
  if (wanted === "rated") return next;
  return wanted === "daily" ? daily : wanted;
}

/** @param {Puzzle} puzzle @param {Overview} overview @returns {Section} */
function sectionOf({ id, lesson, preset }, { daily }) {
  if (lesson) return "lessons";
  if (!preset) return "mistakes";
  return id === daily ? "daily" : "rated";
}

/** @param {Section} current */
function tabs(current) {
  const tab = (/** @type {[Section, string]} */ [section, label]) =>
    h("a", { href: puzzlePath(section), "aria-current": section === current && "true" }, label);
  return h("nav", { class: "tabs", "aria-label": "Kinds of puzzle" }, SECTIONS.map(tab));
}

/** @param {HTMLElement} main */
function findMistake(main) {
  const progress = h("p", { role: "status" }, "Looking through your matches…");
  fill(main, tabs("mistakes"), h("section", { class: "dead-end" }, h("h1", {}, "Your mistakes"), progress));
  return nextMistake((looked, all) => update(progress, `Looking through your matches: ${looked + 1} of ${all}`));
}

/** @param {HTMLElement} main */
function showNoMistakes(main) {
  const text = `When you throw away a win in a game with a golden line, you can try that position again here.
    None is left in your last ${MATCHES} matches.`;
  const again = actionButton("Look at them all again", () => (startOver(), location.reload()), "quiet");
  const play = h("a", { class: "button primary", href: "./" }, "Play a match");
  const heading = h("h1", {}, "No mistakes to practise");
  fill(main, tabs("mistakes"), h("section", { class: "dead-end" }, heading, h("p", {}, text), play, again));
}

/** Two corners of all that she can reach in the moves that are left. @param {Position} position @param {number} rounds */
function surroundings({ angel, rules, timeline }, rounds) {
  const corner = (/** @type {number} */ sign) =>
    angel.map((at, axis) => {
      const power = timeline.reach[axis];
      const rim = (rules.escape ?? 0) + power;
      return clamp(at + sign * Math.max(SURROUNDINGS, rounds * power), -rim, rim);
    });
  return [corner(-1), corner(1)];
}

/** @param {HTMLElement} main @param {Puzzle} puzzle @param {Overview} overview */
function showPuzzle(main, puzzle, overview) {
  const section = sectionOf(puzzle, overview);
  const attempt = new Attempt(puzzle);
  const subject = surroundings(attempt.position, puzzle.rounds_left);
  const place = overview.lessons.findIndex(({ id }) => id === puzzle.id);
  const title = puzzle.lesson && `Lesson ${place + 1} of ${overview.lessons.length}: ${puzzle.lesson.title}`;

  const heading = h("h1");
  const text = h("p");
  const fault = h("p", { class: "fault", role: "alert" });
  const voice = h("p", { class: "unseen", role: "log" });
  const board = new Board(attempt.position, async (cell) => {
    fault.textContent = "";
    await attempt.play(cell).catch((error) => (fault.textContent = faultText(error)));
  });
  const hint = actionButton("Hint", () => attempt.help().then(() => board.focus()));
  const retry = actionButton("Try again", () => (attempt.retry(), board.focus()), "primary");
  const next = actionButton("Skip", goOn);
  const back = iconButton("back", "Previous ply", () => attempt.seek(attempt.shown - 1));
  const forward = iconButton("forward", "Next ply", () => attempt.seek(attempt.shown + 1));
  const left = h("span", { class: "left" });
  const key = h("div");
  const beside = details(attempt, section, overview);

  function goOn() {
    if (section === "mistakes") markDone(puzzle.id);
    if (section === "lessons") return go(puzzlePath(overview.lessons[place + 1]?.id ?? "rated"));
    return go(puzzlePath(section === "mistakes" ? "mistakes" : "rated"));
  }

  function draw() {
    const { position, verdict, isOver, isPlayersTurn } = attempt;
    const layers = marks(attempt);
    board.show({ position, mover: isPlayersTurn ? puzzle.side : null, layers, subject }, puzzle.side);
    update(heading, headline(attempt));
    update(text, detail(attempt));
    update(voice, attempt.shown > 0 && plyText(position));
    update(left, `She has ${count(position.roundsLeft, "move")} left`);
    update(key, legend(layers));
    beside.draw();

    hint.hidden = isOver;
    hint.disabled = !isPlayersTurn || attempt.isAnswerShown;
    hint.textContent = attempt.hint ? "Show the move" : "Hint";
    retry.hidden = verdict !== "wrong";
    next.className = verdict === "solved" ? "primary" : "quiet";
    next.textContent = isOver ? "Next puzzle" : "Skip";
    back.hidden = !isOver;
    forward.hidden = !isOver;
    main.dataset.verdict = verdict ?? "";
    if (verdict === "solved" && section === "mistakes") markDone(puzzle.id);
  }

  attempt.onChange = draw;
  document.title = `${goalText(puzzle)} · Puzzles · Angel`;
  main.dataset.status = "puzzle";
  const kicker = h("p", { class: "kicker" }, title ?? roleText(puzzle));
  const news = h("div", { "aria-live": "polite" }, heading, text);
  const status = h("section", { class: "status", "aria-label": "Status" }, kicker, news, fault, voice);
  fill(
    main,
    h("div", { class: "head" }, tabs(section), status, h("div", { class: "actions" }, retry, hint, next)),
    h("div", { class: "table" }, board.element, h("div", { class: "under" }, left, back, forward, key)),
    beside.element,
  );
  draw();
  // A long lesson gives way to shorter words, and the board must not move up under the finger.
  status.style.minHeight = `${status.offsetHeight}px`;
  board.focus();
}
