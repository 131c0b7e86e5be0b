// The list of contests, and the dialog that adds to it.

import { asHost } from "../host/session.js";
import { call, hostToken, presets } from "../lib/api.js";
import { field, h, segmented, update } from "../lib/dom.js";
import { go } from "../lib/links.js";
import { poll } from "../lib/poll.js";
import { count, dateText } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { clockForm, rulesForm } from "../ui/rules-form.js";
import { FORMATS, stageTag, termsText } from "./words.js";

/** @import { ContestInfo } from "./types.js" */

/** @type {Record<string, string>} */
const HINTS = {
  round_robin: "Everyone meets everyone, in two matches. It suits bots, and up to about six people.",
  swiss: "In each round, neighbours in the standings meet. It suits a class, and takes latecomers.",
  ladder: "Whoever is online is paired and rated, until you end it. It suits bots, over weeks.",
};

/**
 * A list that keeps itself up to date.
 * @param {(contest: ContestInfo) => boolean} wanted
 * @param {string} none What it says when it is empty.
 */
export async function contestList(wanted, none) {
  const list = h("ul", { class: "list contests" });
  /** @param {{ contests: ContestInfo[] }} answer */
  function draw({ contests }) {
    update(list, contests.filter(wanted).map(item), !contests.some(wanted) && h("li", { class: "empty" }, none));
  }
  await poll(
    () => call("GET", "contests", { token: hostToken() }),
    draw,
    () => 5000,
  );
  return list;
}

/** @param {ContestInfo} contest */
function item(contest) {
  const about = [h("strong", {}, h("bdi", {}, contest.name)), h("span", { class: "muted" }, termsText(contest))];
  const size = h("span", { class: "muted", title: dateText(contest.created_at) }, count(contest.entered, "entrant"));
  const parts = [h("span", { class: "lines" }, about), h("span", { class: "lines end" }, stageTag(contest), size)];
  return h("li", {}, h("a", { class: "item", href: `c/${contest.id}` }, parts));
}

export async function openNewContest() {
  const name = h("input", { required: true, maxlength: 80 });
  const [format, hint] = [segmented("Format", Object.entries(FORMATS), "round_robin"), h("p", { class: "muted" })];
  const [game, clock] = [rulesForm(await presets()), clockForm()];
  const rounds = h("input", { type: "number", min: 1, max: 15, placeholder: "as needed" });
  const opening = h("input", { type: "number", min: 0, max: 100 });
  const wait = h("input", { type: "number", min: 1, max: 604_800, value: 60, required: true });
  const rosterOnly = h("input", { type: "checkbox" });
  const rest = h("input", { type: "number", min: 0, max: 604_800, value: 60, required: true });
  const fields = [
    field("Opening, plies", opening),
    field("Forfeit after, seconds", wait),
    field("Rounds", rounds),
    field("Rest, seconds", rest),
  ];

  function draw() {
    fields[2].hidden = rounds.disabled = format.value !== "swiss";
    fields[3].hidden = rest.disabled = format.value !== "ladder";
    opening.placeholder = format.value === "ladder" ? "as suits the game" : "none";
    hint.textContent = HINTS[format.value];
  }

  async function submit() {
    const contest = await asHost("POST", "contests", {
      name: name.value,
      format: format.value,
      rules: game.read(),
      clock: clock.read(),
      rounds: (!rounds.disabled && rounds.valueAsNumber) || null,
      roster_only: rosterOnly.checked,
      opening: opening.valueAsNumber || 0,
      rest_ms: rest.disabled ? null : rest.valueAsNumber * 1000,
      wait_ms: wait.valueAsNumber * 1000,
    });
    await go(`c/${contest.id}`);
  }

  format.element.addEventListener("change", draw);
  draw();
  const system = h("div", { class: "stack tight" }, format.element, hint);
  const body = [field("Name", name), system, game.element, clock.element, h("div", { class: "fields" }, fields)];
  const closed = h("label", { class: "check" }, rosterOnly, "Only for those on the roster");
  openDialog({ title: "New contest", body: [...body, closed], action: "Create", submit });
}
