// What can be done only in a ladder: an entrant declares a version, and the host strikes one.

import { entrantName } from "../contest/words.js";
import { field, h, options } from "../lib/dom.js";
import { openDialog } from "../ui/dialog.js";
import { ratingText, versionName, versionsOf } from "./words.js";

/** @import { Entrant } from "../contest/types.js" */

/** @param {(version: { label: string }) => unknown} send */
export function declareVersion(send) {
  const label = h("input", { required: true, maxlength: 40 });
  const hint = h("p", { class: "muted" }, "It is rated afresh, and the old version keeps its rating beside it.");
  const submit = () => send({ label: label.value });
  openDialog({ title: "Declare a new version", body: [field("Label", label), hint], action: "Declare", submit });
}

/**
 * @param {Entrant[]} entrants
 * @param {(action: object) => unknown} act
 */
export function strikeVersion(entrants, act) {
  const byName = entrants.toSorted((a, b) => entrantName(a).localeCompare(entrantName(b)));
  const choices = byName.flatMap((entrant) => {
    const rated = versionsOf(entrant).filter(({ estimate }) => estimate);
    return rated.map((version) => [
      `${entrant.number} ${version.number}`,
      `${entrantName(entrant)}: ${versionName(version)} (${ratingText(version)})`,
    ]);
  });
  const which = h("select", { required: true }, options([["", "Choose…"], ...choices]));
  const hint = h("p", { class: "muted" }, "All its results so far leave everyone's ratings. This cannot be undone.");

  function submit() {
    const [entrant, version] = which.value.split(" ").map(Number);
    return act({ action: "strike", entrant, version });
  }

  openDialog({ title: "Strike a version", body: [field("Version", which), hint], action: "Strike", submit });
}
