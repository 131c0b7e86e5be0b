// The roster: uploading it, which is seen first, and the grade sheet.

import { get } from "../lib/api.js";
import { field, h } from "../lib/dom.js";
import { saveFile } from "../lib/files.js";
import { count } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { actionButton } from "../ui/notices.js";
import { asHost } from "./session.js";

/** @typedef {{ name: string, player: string, notes: string[] }} Change */
/**
 * @typedef {object} Report
 * @property {string[]} name_columns
 * @property {string[]} id_columns
 * @property {Change[]} added
 * @property {Change[]} changed
 * @property {number} unchanged
 * @property {Change[]} missing
 * @property {Change[]} dropped
 * @property {number} tokens
 * @property {string | null} sheet
 */

const CSV_FILES = ".csv,.tsv,.txt,text/csv";

/** @param {() => Promise<void>} refresh Called when the roster has changed. */
export function rosterButtons(refresh) {
  const upload = actionButton("Upload a roster", () => openUpload(refresh));
  return h("div", { class: "row" }, upload, actionButton("Grade sheet", openGrades));
}

/** @param {string} label */
function checkbox(label) {
  const box = h("input", { type: "checkbox" });
  return { box, element: h("label", { class: "check" }, box, h("bdi", {}, label)) };
}

/** @param {() => Promise<void>} refresh */
function openUpload(refresh) {
  const file = h("input", { type: "file", accept: CSV_FILES, required: true });
  const names = h("input", { placeholder: "automatic" });
  const ids = h("input", { placeholder: "automatic" });
  const anonymous = checkbox("Give new players made-up names");
  const bots = checkbox("Mark new players as programs");
  const drop = checkbox("Drop whomever the file leaves out");

  async function submit() {
    const query = new URLSearchParams({
      name_columns: names.value,
      id_columns: ids.value,
      anonymous: String(anonymous.box.checked),
      bots: String(bots.box.checked),
      drop_missing: String(drop.box.checked),
      home: document.baseURI,
    });
    // What is stored must be what was shown, even if the file is saved again meanwhile.
    const copy = new Blob([(await file.files?.[0].arrayBuffer()) ?? ""]);
    const report = await asHost("POST", `roster?${query}&dry_run=true`, copy);
    confirm(report, async () => {
      handOver(await asHost("POST", `roster?${query}`, copy));
      await refresh();
    });
  }

  const hint = "A row for each person, whose name becomes their player's. Only you see any other columns.";
  const body = [
    field("CSV file", file),
    h("p", { class: "muted" }, hint),
    h("div", { class: "fields" }, field("Columns of names", names), field("Columns of ids", ids)),
    h("div", {}, anonymous.element, bots.element, drop.element),
  ];
  openDialog({ title: "Upload a roster", body, action: "Check it…", submit });
}

/**
 * @param {Report} report
 * @param {() => Promise<void>} submit
 */
function confirm({ name_columns, id_columns, added, changed, unchanged, missing, dropped }, submit) {
  const marks = [...id_columns, ...name_columns].join(", ");
  const body = [
    h("p", { class: "muted" }, `Names are read from ${name_columns.join(", ")}. People are told apart by ${marks}.`),
    changeList("added", added),
    changeList("changed", changed),
    changeList("dropped", dropped),
    changeList("not in the file, but kept", missing),
    unchanged > 0 && h("p", {}, `${unchanged} unchanged`),
  ];
  openDialog({ title: "What will change", body, action: "Store it", submit });
}

/**
 * @param {string} what
 * @param {Change[]} changes
 */
function changeList(what, changes) {
  const item = (/** @type {Change} */ { name, player, notes }) => {
    const details = [player !== name && `plays as ${player}`, ...notes].filter(Boolean).join("; ");
    const lines = [h("bdi", {}, name), h("bdi", { class: "muted" }, details)];
    return h("li", { class: "item wrapping" }, h("span", { class: "lines" }, lines));
  };
  const summary = h("summary", {}, `${changes.length} ${what}`);
  const list = h("ul", { class: "list" }, changes.map(item));
  return changes.length > 0 && h("details", { open: changes.length <= 10 }, summary, list);
}

/** @param {Report} report */
function handOver({ tokens, sheet }) {
  const save = () => saveFile("angel-tokens.csv", "text/csv", sheet ?? "");
  const news = `The sheet has ${count(tokens, "token")} with sign-in links, for those who have yet to sign in.`;
  const advice = "Send each person only their own row. Every earlier token still works.";
  const body = [h("p", {}, news), h("p", { class: "muted" }, advice)];
  openDialog({ title: "The roster is stored", body, action: "Download the tokens", submit: save });
}

/**
 * @param {string[]} contests Their ids.
 * @param {{ title: string, csv: string }[]} results
 */
export async function saveGrades(contests, results = []) {
  /** @type {{ sheet: string, notes: string[] }} */
  const { sheet, notes } = await asHost("POST", "grades", { contests, results });
  saveFile("angel-grades.csv", "text/csv", sheet);
  if (notes.length === 0) return;
  const items = notes.map((note) => h("li", { class: "item wrapping" }, note));
  const body = [h("p", {}, "These have rows of their own, at the end."), h("ul", { class: "list" }, items)];
  openDialog({ title: "Some results are nobody's", body, action: "OK" });
}

async function openGrades() {
  /** @type {{ contests: import("../contest/types.js").ContestInfo[] }} */
  const { contests } = await get("contests");
  const choices = contests.map((contest) => ({ contest, ...checkbox(contest.name) }));
  const files = h("input", { type: "file", accept: CSV_FILES, multiple: true });

  async function submit() {
    const chosen = choices.filter(({ box }) => box.checked).map(({ contest }) => contest.id);
    const results = [];
    for (const file of files.files ?? []) {
      results.push({ title: file.name.replace(/\.\w+$/, ""), csv: await file.text() });
    }
    await saveGrades(chosen, results);
  }

  const boxes = choices.map(({ element }) => element);
  const body = [
    h("p", { class: "muted" }, "A row for each person on the roster, with their results beside it."),
    boxes.length > 0 && h("fieldset", { class: "choices" }, h("legend", {}, "Contests"), boxes),
    field("Standings of a final, as CSV", files),
  ];
  openDialog({ title: "Grade sheet", body, action: "Download", submit });
}
