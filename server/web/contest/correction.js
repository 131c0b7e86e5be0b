// The host's dialog for a wrong result.

import { field, h, options } from "../lib/dom.js";
import { openDialog } from "../ui/dialog.js";
import { offerEntrants } from "./entrant-picker.js";
import { entrantName, entrantOf, groundText } from "./words.js";

/** @import { Contest, Pairing } from "./types.js" */

const EFFECT = "The standings change, and show that the host corrected them. The matches stay as they were played.";

/**
 * @param {Contest} contest
 * @param {Pairing} pairing
 */
export const canBeCorrected = ({ format, stage }, { second, verdict }) =>
  format !== "ladder" && second !== null && (verdict !== null || stage === "ended");

/**
 * @param {Contest} contest
 * @param {(action: object) => unknown} act
 */
export function openCorrection(contest, act) {
  const [one, other, result] = [1, 2, 3].map(() => h("select", { required: true }));
  const standing = h("p", { class: "muted", role: "status" });
  const name = (/** @type {number | null} */ number) => entrantName(entrantOf(contest, number));
  const correctable = contest.pairings.filter((pairing) => canBeCorrected(contest, pairing));
  /** @type {(a: number, b: number) => Pairing | undefined} */
  const between = (a, b) =>
    correctable.find(({ first, second }) => (first === a && second === b) || (first === b && second === a));
  const chosen = () => between(Number(one.value), Number(other.value));

  function offerOpponents() {
    offerEntrants(
      other,
      contest.entrants.filter(({ number }) => between(Number(one.value), number)),
    );
    offerResults();
  }

  function offerResults() {
    const pairing = chosen();
    const choices = [["", "Choose…"]];
    standing.textContent = "";
    if (pairing) {
      const { round, first, second, verdict, ruling } = pairing;
      const winner = verdict?.winner ? `${name(verdict.winner)} ` : "";
      standing.textContent = `Round ${round}: ${winner}${groundText(pairing) || "not decided"}.`;
      choices.push(["first", `${name(first)} wins`], ["second", `${name(second)} wins`]);
      choices.push(["draw", "A draw"], ["neither", "Neither scores"]);
      if (ruling) choices.push(["played", "As it was played"]);
    }
    result.replaceChildren(...options(choices));
  }

  function submit() {
    const ruling = result.value === "played" ? null : result.value;
    return act({ action: "correct", round: chosen()?.round, pairing: chosen()?.number, ruling });
  }

  one.addEventListener("change", offerOpponents);
  other.addEventListener("change", offerResults);
  offerEntrants(one, contest.entrants);
  offerOpponents();
  const fields = [field("Entrant", one), field("Opponent", other), standing, field("The right result", result)];
  openDialog({
    title: "Correct a result",
    body: [...fields, h("p", { class: "muted" }, EFFECT)],
    action: "Correct",
    submit,
  });
}
