// How a try at a puzzle stands, in words and in marks for the board.

import { sideOf } from "../board/position.js";
import { ANGELS, cellText, count } from "../lib/words.js";
import { cellLayer } from "../match/lessons.js";

/** @import { Layer } from "../lib/types.js" */
/** @import { Puzzle } from "./api.js" */
/** @import { Attempt } from "./attempt.js" */

const NUMBERS = ["no", "one", "two", "three"];
/** The board shows a whole refutation, and the words name so many of its replies. */
const NAMED = 3;

/** @param {Puzzle} puzzle */
export function goalText({ side, answers, rounds_left }) {
  if (answers === null) return `The ${side} had a win here`;
  if (side === "angel") return `The angel escapes in ${rounds_left}`;
  if (answers === 1) return "The devil has one block that holds her";
  return `The devil has ${NUMBERS[answers] ?? answers} blocks that hold her`;
}

/** The puzzles come from several games, so a restriction on her must not be missed. @param {Puzzle} puzzle */
export function roleText({ side, rules }) {
  return `You are the ${side}${rules.angel === "free" ? "" : `. She ${ANGELS[rules.angel] ?? rules.angel}`}`;
}

/** @param {Attempt} attempt */
export function headline({ verdict, played, puzzle }) {
  if (verdict === "solved") return "Solved";
  if (verdict === "wrong") return `${cellText(played)} loses`;
  return verdict === "right" ? "Right. Keep going" : goalText(puzzle);
}

/** @param {Attempt} attempt */
export function detail(attempt) {
  const { verdict, puzzle, position, hint, isAnswerShown } = attempt;
  const isAngel = puzzle.side === "angel";
  if (verdict === "solved") return isAngel ? "She is out." : "She is held: no move of hers makes a threat any more.";
  if (verdict === "wrong") return refutationText(attempt);
  if (hint && isAnswerShown) return `Play ${cellText(hint.at)}.`;
  if (hint) return isAngel ? "She needs the marked cells of the gold." : "Left alone, she escapes by the marked cells.";
  if (puzzle.lesson && !verdict) return puzzle.lesson.text;
  if (!attempt.isPlayersTurn) return isAngel ? "He answers…" : "She answers…";
  if (isAngel) return "Fly to a dot. You must reach the gold, whatever he blocks.";
  const blocks = position.rules.blocks > 1 ? ` You have ${count(position.blocksLeft, "block")} before she moves.` : "";
  return `Pick a cell. You must keep her off the gold until her moves run out.${blocks}`;
}

/** @param {Attempt} attempt */
function refutationText({ puzzle, plies, judgement }) {
  const line = judgement?.line ?? [];
  const first = puzzle.moves.length + plies.length - line.length;
  const replies = line.filter((_, index) => sideOf(puzzle.rules, first + index) !== puzzle.side).map(cellText);
  const named = replies.slice(0, NAMED).join(", then ") + (replies.length > NAMED ? " and so on" : "");
  if (puzzle.side === "devil") return `She flies to ${named}, and is out.`;
  if (replies.length === 0) return "From there she cannot reach the gold in time.";
  return `He blocks ${named}, and she cannot get out in time.`;
}

/** @param {Attempt} attempt @returns {Layer[]} */
export function marks({ verdict, judgement, hint, isAnswerShown, played, puzzle, position }) {
  if (verdict === "wrong") return [cellLayer("Your move", "urgent", [played])];
  if (verdict === "solved" && puzzle.side === "devil") {
    const blocks = judgement?.cells.filter((cell) => position.hits(cell) > 0) ?? [];
    return [cellLayer("The blocks that hold her", "holding", blocks)];
  }
  if (!hint) return [];
  const needed = cellLayer("The cells that her escape needs", "needed", hint.cells);
  return isAnswerShown ? [needed, cellLayer("A winning move", "better", [hint.at])] : [needed];
}
