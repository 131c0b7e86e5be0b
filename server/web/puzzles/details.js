// What stands beside a puzzle: the player's progress, the rules, and where to go deeper.

import { boardPath, positionQuery } from "../analysis/address.js";
import { get } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { saveFile } from "../lib/files.js";
import { matchPath } from "../lib/links.js";
import { count, rulesText } from "../lib/words.js";
import { actionButton } from "../ui/notices.js";
import { puzzlePath } from "./api.js";
import { placeOf } from "./mistakes.js";

/** @import { Overview, Puzzle, Section } from "./api.js" */
/** @import { Attempt } from "./attempt.js" */

/**
 * @param {Attempt} attempt
 * @param {Section} section
 * @param {Overview} overview As it was before the try.
 */
export function details(attempt, section, overview) {
  const element = h("div", { class: "details" });
  const { puzzle } = attempt;
  const parts = { lessons: lessonList, rated: standing, daily: standing, mistakes: origin };

  function draw() {
    const rules = rulesText(puzzle.rules);
    const about = h(
      "section",
      { class: "stack tight", "aria-label": "The game" },
      h("p", { class: "muted" }, `${rules.angel} ${rules.devil}`),
      attempt.isOver && h("p", { class: "row" }, links(puzzle)),
    );
    update(element, parts[section](attempt, overview), about);
  }

  return { element, draw };
}

/** @param {Attempt} attempt @param {Overview} overview */
function lessonList({ puzzle, verdict }, { lessons }) {
  const items = lessons.map(({ id, title, solved }) => {
    const isCurrent = id === puzzle.id;
    const isDone = solved || (isCurrent && verdict === "solved");
    const link = h("a", { href: puzzlePath(id), "aria-current": isCurrent && "step" }, title);
    return h("li", {}, link, isDone && h("span", { class: "done", role: "img", "aria-label": "solved" }, "✓"));
  });
  return h("section", { "aria-label": "Lessons" }, h("ol", { class: "lessons" }, items));
}

/** @param {Attempt} attempt @param {Overview} overview */
function standing({ puzzle, rating, wasHinted, hasFailed, isOver }, overview) {
  const change = (rating ?? overview.rating) - overview.rating;
  const sign = change > 0 ? "+" : "−";
  const solved = overview.solved + Number(change > 0);
  const tried = overview.solved + overview.failed + Number(change !== 0);
  let note = "";
  if (change === 0 && wasHinted && !hasFailed) note = "After a hint, a puzzle does not count.";
  else if (change === 0 && isOver) note = "Your rating stays. Only the first try at a puzzle counts.";
  return h(
    "section",
    { class: "stack tight", "aria-label": "Your rating" },
    h(
      "p",
      { class: "rating" },
      "Your rating ",
      h("strong", {}, overview.rating + change),
      change !== 0 && h("span", { class: change > 0 ? "done" : "fault" }, ` ${sign}${Math.abs(change)}`),
    ),
    h("p", { class: "muted" }, tried > 0 && `${solved} of ${count(tried, "puzzle")} solved. `, note),
    h("p", { class: "muted" }, `This one is from a game of ${puzzle.preset}, and is rated about ${puzzle.rating}.`),
  );
}

/** @param {Attempt} attempt */
function origin({ puzzle }) {
  const { match, ply } = placeOf(puzzle.id);
  const link = h("a", { href: `${matchPath(match)}?ply=${ply}` }, `ply ${ply} of this match`);
  return h("p", {}, "The win slipped away at ", link, ". Find a move that keeps it. Practice is not rated.");
}

/** @param {Puzzle} puzzle */
function links({ id, rules, setup, moves }) {
  async function saveProof() {
    const { proof } = await get("solution", { ...positionQuery({ rules, setup }, moves), proof: "true" });
    if (!proof) throw new Error("The server found no proof in the time that it has.");
    saveFile(`puzzle-${id}.json`, "application/json", JSON.stringify(proof));
  }
  return [
    h("a", { class: "button", href: boardPath({ rules, setup }, moves) }, "Explore on the board"),
    actionButton("Save the proof", saveProof),
  ];
}
