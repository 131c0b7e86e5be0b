// Keeping studies: saving, sharing, downloading and opening them.

import { call } from "../lib/api.js";
import { field, fill, h, options } from "../lib/dom.js";
import { saveFile } from "../lib/files.js";
import { publicLink } from "../lib/links.js";
import { newKey, socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { count, whenText } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { embedBox } from "../ui/embed-box.js";
import { actionButton } from "../ui/notices.js";
import { shareBox } from "../ui/share.js";
import { boardPath, studyPath } from "./address.js";
import { fromItem, itemsIn, recordTitle } from "./sources.js";
import { MOST, pliesTo } from "./study.js";

/** @import { Study } from "./study.js" */

/** Of a file with more records, the dialog offers the first so many. */
const MOST_OFFERED = 1000;

/** @param {string} method @param {string} route @param {unknown} [body] */
const asPlayer = (method, route, body) => call(method, route, { body, token: recall("token") });

/** @param {Study} study */
export const isOwn = ({ saved }) => saved !== null && saved.owner.id === socket.player?.id;

/** Saves over the viewer's own study, and otherwise as a new one. @param {Study} study */
export async function save(study) {
  const title = h("input", { required: true, maxlength: MOST.title, value: study.title });
  const note = h("p", { class: "muted" }, "It is saved under your name, and anyone who has its link can read it.");
  // Made once, so that a second try after a lost answer saves no second copy.
  const newId = newKey();

  async function submit() {
    const { version } = study;
    const document = { ...study.toDocument(), title: title.value.trim() };
    if (new Blob([JSON.stringify(document)]).size > MOST.bytes) {
      throw new Error("A saved study is at most 64 KiB. Shorten some comments, or download it.");
    }
    await socket.introduce();
    const { id, owner } = await asPlayer("PUT", `studies/${isOwn(study) ? study.saved?.id : newId}`, document);
    Object.assign(study, { title: document.title, saved: { id, owner }, keptVersion: version });
    study.onChange();
  }

  const isNew = !isOwn(study);
  const heading = isNew && study.saved ? "Save your own copy" : "Save the study";
  const wasSaved = await openDialog({ title: heading, body: [field("Title", title), note], action: "Save", submit });
  if (wasSaved && isNew) share(study);
}

/** @param {Study} study */
export function share(study) {
  const { saved } = study;
  const heading = (/** @type {string} */ text) => h("h3", {}, text);
  const ofStudy = saved && [
    heading(study.hasUnsavedWork ? "The study, as it was last saved" : "The study"),
    shareBox("Link to the study", publicLink(studyPath(saved.id))),
    embedBox(studyPath(saved.id)),
  ];
  const body = [
    ofStudy,
    heading("This position alone"),
    shareBox("Link to the position", publicLink(boardPath(study, pliesTo(study.current)))),
    !saved && h("p", { class: "muted" }, "Save the study to share its variations and comments too."),
    actionButton("Download the study", () => download(study)),
  ];
  openDialog({ title: "Share", body });
}

/** @param {Study} study */
function download(study) {
  const title = study.title || "Study";
  const text = `${JSON.stringify({ ...study.toDocument(), title })}\n`;
  saveFile(`${title.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`, "application/json", text);
  if (!study.saved) study.keptVersion = study.version;
}

/**
 * Opens a file of records or a downloaded study. Of several records, it asks which.
 * @param {File} file
 * @param {(study: Study) => unknown} show
 */
export async function openFile(file, show) {
  const items = await itemsIn(file);
  if (items.length === 1) return void (await show(await fromItem(items[0])));
  const labels = items.slice(0, MOST_OFFERED).map((item, place) => [String(place), `${place + 1}. ${itemText(item)}`]);
  const choice = h("select", {}, options(labels));
  openDialog({
    title: `${count(items.length, "game")} in this file`,
    body: [field(items.length > MOST_OFFERED ? `One of the first ${MOST_OFFERED}` : "Game", choice)],
    action: "Open",
    submit: async () => show(await fromItem(items[choice.selectedIndex])),
  });
}

/** @param {any} item A record or a study. */
function itemText(item) {
  if (item.study) return String(item.title);
  const result = item.outcome?.winner ? `, the ${item.outcome.winner} won` : "";
  return `${recordTitle(item)}: ${count(item.moves.length, "ply", "plies")}${result}`;
}

/** The viewer's saved studies, and a way to choose a file. @param {(file: File) => unknown} open */
export async function browse(open) {
  const picker = h("input", { type: "file", accept: ".json,.jsonl,.ndjson,.txt", onchange: pick });
  const list = h("ul", { class: "list", "aria-label": "Your studies" });

  function pick() {
    picker.closest("dialog")?.close();
    if (picker.files?.[0]) open(picker.files[0]);
  }

  /** @param {{ id: string, title: string, saved_at: string }} study */
  function row({ id, title, saved_at }) {
    async function submit() {
      await asPlayer("DELETE", `studies/${id}`);
      await load();
    }
    const body = [h("p", {}, h("bdi", {}, title), " is deleted for good, and its link stops working.")];
    const remove = () => void openDialog({ title: "Delete the study?", body, action: "Delete", submit });
    const link = h("a", { href: studyPath(id) }, h("bdi", {}, title));
    const lines = h("span", { class: "lines" }, link, h("span", { class: "muted" }, whenText(saved_at)));
    return h("li", { class: "item" }, lines, actionButton("Delete", remove, "quiet"));
  }

  async function load() {
    const { studies } = recall("token") ? await asPlayer("GET", "studies") : { studies: [] };
    fill(list, studies.length > 0 ? studies.map(row) : h("li", { class: "empty" }, "You have saved no study yet."));
  }

  await load();
  openDialog({ title: "Open", body: [field("A record or a study. You can also drop it on the page.", picker), list] });
}
