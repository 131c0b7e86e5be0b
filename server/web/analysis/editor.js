// Setting up a position: the rules, the pieces, who moves and how many rounds are left.

import { Board } from "../board/board.js";
import { sameCell, Timeline } from "../board/position.js";
import { faultText } from "../lib/api.js";
import { field, fill, h, options, segmented } from "../lib/dom.js";
import { rulesForm } from "../ui/rules-form.js";
import { submitter } from "../ui/submitter.js";
import { setupText } from "./address.js";
import { judge } from "./sources.js";
import { Study } from "./study.js";

/** @import { Position } from "../board/position.js" */
/** @import { Cell, Preset, Rules, Setup, Side } from "../lib/types.js" */

/** @param {Rules} rules @returns {Setup} */
const emptyBoard = ({ dimensions }) => ({ angel: Array(dimensions).fill(0), blocked: [] });

/** The pieces of a position. A cell that is only cracked becomes free. @param {Position} position @returns {Setup} */
function piecesOf(position) {
  const blocked = position.timeline.marks.cells.filter((cell) => position.hits(cell) === position.rules.hits);
  return { angel: position.angel, blocked };
}

/**
 * Takes over the page until the viewer is done.
 * @param {HTMLElement} main
 * @param {Study} study Its present position is what is edited.
 * @param {Preset[]} presets
 * @param {(study: Study) => unknown} leave Is given the new position, or the old study back.
 */
export function edit(main, study, presets, leave) {
  const { position } = study;
  let rules = study.rules;
  let pieces = piecesOf(position);
  let board = newBoard();
  const table = h("div", { class: "table" });
  const tool = segmented(
    "Place",
    [
      ["block", "Blocks"],
      ["angel", "The angel"],
    ],
    "block",
  );
  const game = rulesForm(presets, study.preset ?? study.rules, { asksFirst: false });
  const turn = h(
    "select",
    { onchange: draw },
    options(
      [
        ["devil", "the devil"],
        ["angel", "the angel"],
      ],
      position.turn,
    ),
  );
  const roundsLeft = h("input", { type: "number", min: 1, required: true, value: position.roundsLeft, oninput: draw });
  const text = h("input", { onchange: readText, autocapitalize: "off", spellcheck: "false" });
  const done = submitter("Done", async () => {
    if (text.value !== setupText(setup())) await takeText();
    await leave(new Study(await judge({ rules: chosenRules(), setup: setup() })));
  });
  done.button.className = "primary";

  const chosenRules = () => ({ ...game.read(), first: /** @type {Side} */ (turn.value) });

  /** @returns {Setup} */
  function setup() {
    const rounds = roundsLeft.valueAsNumber;
    return { ...pieces, rounds_left: rounds === rules.rounds ? undefined : rounds };
  }

  function preview() {
    return new Timeline(rules, [], pieces).at(0);
  }

  function newBoard() {
    return new Board(preview(), place);
  }

  /** A block goes on a free cell and comes off a blocked one. @param {Cell} cell */
  async function place(cell) {
    const others = pieces.blocked.filter((block) => !sameCell(block, cell));
    if (tool.value === "angel") pieces = { angel: cell, blocked: others };
    else if (others.length < pieces.blocked.length) pieces = { ...pieces, blocked: others };
    else if (!sameCell(cell, pieces.angel)) pieces = { ...pieces, blocked: [...others, cell] };
    draw();
  }

  /** @param {unknown} error */
  function complain(error) {
    done.fault.textContent = faultText(error);
  }

  async function changeRules() {
    const judged = await judge({ rules: game.read() }).catch(complain);
    if (!judged) return;
    if (judged.rules.dimensions !== rules.dimensions) pieces = emptyBoard(judged.rules);
    if (judged.rules.rounds !== rules.rounds) roundsLeft.valueAsNumber = judged.rules.rounds;
    rules = judged.rules;
    board = newBoard();
    fill(table, board.element, tool.element);
    draw();
  }

  async function takeText() {
    const { setup } = await judge({ rules: chosenRules(), setup: text.value });
    pieces = setup ?? emptyBoard(rules);
    roundsLeft.valueAsNumber = setup?.rounds_left ?? rules.rounds;
    draw();
  }

  function readText() {
    takeText().catch(complain);
  }

  function clear() {
    pieces = emptyBoard(rules);
    roundsLeft.valueAsNumber = rules.rounds;
    turn.value = game.read().first;
    draw();
  }

  function draw() {
    done.fault.textContent = "";
    text.value = setupText(setup());
    board.show({ position: preview(), mover: null, layers: [] }, null, "Place here");
  }

  game.element.addEventListener("change", changeRules);
  const hint = h("p", { class: "muted" }, "Choose a cell to place a piece there, and a block to take it away.");
  const buttons = [
    done.button,
    h("button", { type: "button", onclick: clear }, "Clear the board"),
    h("button", { type: "button", onclick: () => leave(study) }, "Cancel"),
  ];
  const form = h(
    "form",
    { class: "stack", onsubmit: done.onsubmit },
    h("div", { class: "stack tight" }, h("div", { class: "row" }, buttons), done.fault),
    h("div", { class: "fields" }, field("To move", turn), field("Rounds left", roundsLeft)),
    game.element,
    field("The position as text", text),
  );
  fill(table, board.element, tool.element);
  fill(
    main,
    h("div", { class: "head" }, h("div", { class: "verdict" }, h("h1", {}, "Set up a position"), hint)),
    table,
    h("div", { class: "details" }, form),
  );
  draw();
  board.focus();
}
