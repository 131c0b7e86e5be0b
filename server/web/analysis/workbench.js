// A study on the page: the board, and the parts around it, which all draw from the study.

import { Board } from "../board/board.js";
import { faultText } from "../lib/api.js";
import { field, fill, h, segmented, update } from "../lib/dom.js";
import { playerPath } from "../lib/links.js";
import { gameName } from "../lib/words.js";
import { openNewMatch } from "../ui/new-match.js";
import { actionButton, dismiss, notify } from "../ui/notices.js";
import { botAdvice } from "./bot-advice.js";
import { browse, save, share } from "./library.js";
import { judge } from "./sources.js";
import { steps } from "./steps.js";
import { MOST, pliesTo } from "./study.js";
import { marksLayer, variations } from "./variations.js";
import { verdict } from "./verdict.js";

/** @import { Cell } from "../lib/types.js" */
/** @import { Study } from "./study.js" */

/**
 * @param {HTMLElement} main
 * @param {Study} study
 * @param {object} page
 * @param {AbortSignal} page.signal Tells that the page has gone on to something else.
 * @param {() => void} page.edit
 * @param {(file: File) => unknown} page.openFile
 * @param {() => void} page.onDraw
 */
export async function workbench(main, study, { signal, edit, openFile, onDraw }) {
  const advice = await botAdvice(study, { play, onChange: draw });
  if (signal.aborted) return;
  const board = new Board(study.position, choose);
  const news = verdict(study, draw, signal);
  const [stepper, tree] = [steps(study, signal), variations(study)];
  const tool = segmented(
    "A cell is",
    [
      ["play", "Play"],
      ["mark", "Mark"],
    ],
    "play",
  );
  const comment = h("textarea", { rows: 2, maxlength: MOST.comment });
  const byline = h("p", { class: "byline muted" });
  const hint = h("p", { class: "muted" }, "Choose a cell on the board. You move for both sides.");
  const takeBack = h("button", { type: "button", class: "quiet", onclick: remove }, "Take back");
  const promote = h("button", { type: "button", class: "quiet", onclick: makeMain }, "Make main line");
  const startMatch = actionButton("Play from here", playFromHere);

  /** @param {Cell} cell */
  async function choose(cell) {
    dismiss("refusal");
    try {
      if (tool.value === "mark") study.toggleMark(cell);
      else await play(cell);
    } catch (error) {
      notify("refusal", faultText(error));
    }
  }

  /** @param {Cell} cell */
  async function play(cell) {
    const from = study.current;
    dismiss("undo");
    if (!study.childAt(cell)) await judge(study, [...pliesTo(from), cell]).catch(withoutPlyNumber);
    if (study.current === from) study.play(cell);
  }

  function remove() {
    const { children, comment, marks } = study.current;
    const undo = study.remove();
    dismiss("undo");
    if (children.length === 0 && !comment && marks.length === 0) return;
    const restore = actionButton("Undo", () => {
      dismiss("undo");
      undo();
    });
    notify("undo", "The ply is gone, with its notes and all that followed it.", restore);
  }

  function makeMain() {
    study.promote();
    board.focus();
  }

  function playFromHere() {
    const { rules, setup, position, current } = study;
    const from = { rules, setup, ply: current.ply, plies: pliesTo(current), private: study.isPrivate };
    return openNewMatch({ side: position.turn, from });
  }

  function draw() {
    if (signal.aborted) return;
    const { position, current, saved } = study;
    const isMarking = tool.value === "mark";
    const layers = [...news.layers(), ...advice.layers(), marksLayer(current)];
    const mover = isMarking || news.isOver() ? null : position.turn;
    board.show({ position, mover, layers }, null, isMarking ? "Mark" : null);
    for (const part of [news, stepper, tree, advice]) part.draw();
    if (comment.value !== current.comment) comment.value = current.comment;
    hint.hidden = study.root.children.length > 0;
    takeBack.disabled = !current.parent;
    promote.hidden = study.isOnMainLine;
    startMatch.disabled = news.isOver();
    update(
      byline,
      study.title && [h("strong", {}, h("bdi", {}, study.title)), " · "],
      saved && ["by ", h("a", { href: playerPath(saved.owner) }, h("bdi", {}, saved.owner.name)), " · "],
      gameName(study),
      saved && study.hasUnsavedWork && " · not saved",
    );
    onDraw();
  }

  study.onChange = draw;
  comment.addEventListener("input", () => study.comment(comment.value));
  tool.element.addEventListener("change", draw);
  const actions = [
    actionButton("Set up", edit),
    actionButton("Open", () => browse(openFile)),
    actionButton("Save", () => void save(study)),
    actionButton("Share", () => share(study)),
  ];
  fill(
    main,
    h("div", { class: "head" }, byline, news.element),
    h("div", { class: "table" }, board.element, h("div", { class: "bar" }, stepper.element, tool.element)),
    h(
      "div",
      { class: "details" },
      h("section", { class: "row toolbar", "aria-label": "The study" }, actions),
      hint,
      tree.element,
      h("div", { class: "row line-actions" }, takeBack, promote),
      field("Comment on this position", comment),
      advice.element,
      h("div", { class: "stack" }, startMatch),
    ),
  );
  draw();
  board.focus();
}

/** The referee names the ply at fault, which is plain when it was just tried. @param {Error} refusal */
function withoutPlyNumber({ message }) {
  throw new Error(message.replace(/^plies: ply \d+ is illegal/i, "Not legal"));
}
