// Importing matches, and deleting them: one by its link, or old ones by a filter, once the host has seen what would go.

import { field, h, options } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { notify } from "../ui/notices.js";
import { asHost } from "./session.js";
import { hostForm } from "./form.js";

const MATCH_ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
const FOR_GOOD = "This cannot be undone. Ratings stay as they are until they are recomputed.";

/** @param {() => Promise<void>} refresh */
export function importForm(refresh) {
  const file = h("input", { type: "file", required: true });
  return hostForm("Import matches", [field("File of records", file)], "Import", async () => {
    const { added, known, refused, faults } = await asHost("POST", "import", file.files?.[0]);
    notify("host", `${count(added, "match", "matches")} imported, ${known} already there, ${refused} refused.`);
    await refresh();
    if (refused > 0) throw new Error(`The first fault is in line ${faults[0].line}: ${faults[0].message}`);
  });
}

/** @param {() => Promise<void>} refresh */
export function deleteForm(refresh) {
  const link = h("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  return hostForm("Delete a match", [field("Link or id", link)], "Delete…", async () => {
    const id = link.value.match(MATCH_ID)?.[0];
    if (!id) throw new Error("That is neither the link nor the id of a match.");
    async function submit() {
      await asHost("DELETE", `matches/${id}`);
      link.value = "";
      notify("host", "The match is deleted.");
      await refresh();
    }
    const body = [h("p", {}, h("code", {}, id)), h("p", { class: "muted" }, FOR_GOOD)];
    openDialog({ title: "Delete this match", body, action: "Delete", submit });
  });
}

/** @param {() => Promise<void>} refresh */
export function pruneForm(refresh) {
  const until = h("input", { type: "date", required: true });
  const player = h("input", { autocapitalize: "off", spellcheck: "false", placeholder: "anyone" });
  const preset = h("input", { autocapitalize: "off", spellcheck: "false", placeholder: "any" });
  const ending = h(
    "select",
    {},
    options([
      ["", "Any"],
      ["aborted", "Aborted"],
    ]),
  );

  const fields = [
    field("Created up to (UTC)", until),
    field("Of the player", player),
    field("Under the preset", preset),
    field("Ending", ending),
  ];
  return hostForm("Prune old matches", fields, "Count them…", async () => {
    const filter = {
      until: until.value,
      player: player.value.trim() || null,
      preset: preset.value.trim() || null,
      reason: ending.value || null,
    };
    const found = await asHost("POST", "prune", { ...filter, dry_run: true });
    if (found.matches === 0) throw new Error("No match that can be deleted fits.");
    async function submit() {
      const { matches } = await asHost("POST", "prune", filter);
      notify("host", `Deleted ${count(matches, "match", "matches")}.`);
      await refresh();
    }
    const doomed = `${count(found.matches, "match", "matches")} (${found.private} private)`;
    const kept = `${count(found.kept, "match", "matches")} will stay: unfinished, in a contest, or damaged.`;
    const body = [
      h("p", {}, `${doomed} with ${count(found.plies, "ply", "plies")} will be deleted.`),
      found.kept > 0 && h("p", {}, kept),
      h("p", { class: "muted" }, FOR_GOOD),
    ];
    openDialog({ title: "Prune old matches", body, action: "Delete them", submit });
  });
}
