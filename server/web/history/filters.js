// The controls that filter the history.

import { field, h, options } from "../lib/dom.js";
import { isId } from "../lib/links.js";
import { SIDES } from "../lib/words.js";

/** @import { ContestInfo } from "../contest/types.js" */
/** @import { Preset } from "../lib/types.js" */

const REASONS = "escaped survived confined trapped resigned timeout forfeit adjudicated aborted".split(" ");
/** These are about the player, and mean nothing without one. */
const NEED_A_PLAYER = ["opponent", "side"];

/** @param {string[][]} choices Each is a value and its text. */
const choice = (choices) => h("select", {}, options([["", "any"], ...choices]));

/** @param {string[]} values */
const oneOf = (values) => choice(values.map((value) => [value, value]));

const name = () =>
  h("input", { type: "search", placeholder: "name or part", autocapitalize: "off", spellcheck: "false" });

const day = () => h("input", { type: "date", min: "1970-01-01", max: "9999-12-31" });

/**
 * @param {Preset[]} presets
 * @param {ContestInfo[]} contests
 */
export function filterForm(presets, contests) {
  /** By the name that each has in an address. @type {Map<string, [string, HTMLInputElement | HTMLSelectElement]>} */
  const controls = new Map();
  const player = name();
  const contest = choice(contests.map(({ id, name }) => [id, name]));
  controls.set("player", ["Player", player]);
  controls.set("opponent", ["Opponent", name()]);
  controls.set("side", ["Player's side", oneOf(SIDES)]);
  controls.set("preset", ["Preset", oneOf(presets.map(({ name }) => name))]);
  controls.set("winner", ["Winner", oneOf(SIDES)]);
  controls.set("reason", ["Reason", oneOf(REASONS)]);
  controls.set("status", ["Status", oneOf(["waiting", "playing", "ended"])]);
  controls.set("contest", ["Contest", contest]);
  controls.set("since", ["From (UTC)", day()]);
  controls.set("until", ["To (UTC)", day()]);
  const fields = [...controls.values()].map(([label, control]) => field(label, control));

  /** The filters that are in force, by name. @returns {Record<string, string>} */
  function read() {
    /** @type {Record<string, string>} */
    const filters = {};
    for (const [key, [, control]] of controls) {
      control.disabled = NEED_A_PLAYER.includes(key) && !filters.player;
      if (control.value.trim() && !control.disabled && control.validity.valid) filters[key] = control.value.trim();
    }
    return filters;
  }

  /**
   * Sets the controls from an address.
   * @param {URLSearchParams} query
   * @returns {string[]} The parts of it that are not in force.
   */
  function load(query) {
    const wanted = [...query].map(([key, value]) => [key, value.trim()]).filter(([, value]) => value);
    const linked = query.get("contest") ?? "";
    // The list has only the latest contests.
    if (isId(linked) && !contests.some(({ id }) => id === linked))
      contest.append(...options([[linked, "the linked one"]]));
    for (const [key, value] of wanted) {
      const [, control] = controls.get(key) ?? [];
      if (!control) continue;
      control.value = value;
      if (control.value !== value || !control.validity.valid) control.value = "";
    }
    const filters = read();
    return wanted.filter(([key, value]) => filters[key] !== value).map(([key, value]) => `${key}=${value}`);
  }

  return { element: h("div", { class: "fields", role: "search" }, fields), player, read, load };
}
