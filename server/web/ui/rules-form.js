// The controls that choose a game and a clock. The server judges what they give.

import { field, h, options } from "../lib/dom.js";
import { ANGELS, capital, clockText, DEVILS, rulesText, valueText } from "../lib/words.js";

/** @import { Clock, Preset, Rules, Side } from "../lib/types.js" */

/** The most power, blocks a turn or hits, the most rounds, and a clock's most seconds, that any server takes. */
const [MOST, MOST_ROUNDS, WEEK] = [1000, 500_000, 604_800];

/** @param {Record<string, string>} texts */
const choice = (texts) =>
  h("select", {}, options(Object.entries(texts).map(([value, text]) => [value, capital(text)])));

/** @param {import("../lib/dom.js").Attributes} attributes */
const number = (attributes = {}) => h("input", { type: "number", min: 1, max: MOST, required: true, ...attributes });

/** Presets as the options of a select, each with its value, and the fair ones first. @param {Preset[]} presets */
function presetOptions(presets) {
  /** @param {string} label @param {Preset[]} members */
  function group(label, members) {
    const choices = members.map(({ name, winner }) => [
      name,
      winner ? `${name} · the ${winner} can force a win` : name,
    ]);
    return h("optgroup", { label }, options(choices));
  }
  return [
    group(
      "Fair games",
      presets.filter(({ fair }) => fair),
    ),
    group(
      "Other games",
      presets.filter(({ fair }) => !fair),
    ),
  ];
}

/**
 * A choice of preset, with every rule open to change beneath it. Its element sends `change` events.
 * @param {Preset[]} presets
 * @param {string | Rules} [chosen] A preset's name, or other rules. By default, the first fair game.
 * @param {{ asksFirst?: boolean }} parts Whether it asks who moves first.
 */
export function rulesForm(presets, chosen, { asksFirst = true } = {}) {
  const preset = h("select", { onchange: load }, presetOptions(presets), options([["", "your own rules"]]));
  if (chosen) preset.value = typeof chosen === "string" ? chosen : "";
  const about = h("p", { class: "muted" });
  const power = h("input", {
    required: true,
    pattern: String.raw`\s*\d{1,4}([\s,x×]+\d{1,4}){0,2}\s*`,
    title: "A number up to 1000, or one for each axis: 1, 2",
  });
  const [blocks, hits, rounds, planes] = [number(), number(), number({ max: MOST_ROUNDS }), number({ max: null })];
  const escape = number({ max: MOST * MOST_ROUNDS, required: false, placeholder: "none" });
  const [first, dimensions] = [choice({ devil: "the devil", angel: "the angel" }), choice({ 2: "2", 3: "3" })];
  const [angel, devil] = [choice(ANGELS), choice(DEVILS)];
  const planesField = field("Planes", planes);
  const fields = h(
    "div",
    { class: "fields", onchange: customise },
    [field("Power", power), field("Blocks a turn", blocks), field("Hits to block", hits), field("Rounds", rounds)],
    [field("Escape distance", escape), field("Dimensions", dimensions), field("The angel", angel)],
    [field("The devil", devil), asksFirst && field("First to move", first), planesField],
  );
  const details = h("details", {}, h("summary", {}, "Change the rules"), fields);
  // A fault in a folded field could not be pointed at.
  fields.addEventListener("invalid", () => (details.open = true), true);

  function load() {
    const rules = presets.find(({ name }) => name === preset.value)?.rules;
    if (rules) enter(rules);
    else details.open = true;
    describe();
  }

  /** @param {Rules} rules */
  function enter(rules) {
    power.value = [rules.power].flat().join(", ");
    for (const [name, control] of Object.entries({ blocks, hits, rounds, escape, first, dimensions, angel })) {
      control.value = String(rules[/** @type {keyof Rules} */ (name)] ?? "");
    }
    devil.value = typeof rules.devil === "object" ? "planes" : rules.devil;
    planes.value = String(typeof rules.devil === "object" ? rules.devil.planes : 3);
  }

  function customise() {
    preset.value = "";
    describe();
  }

  function describe() {
    planesField.hidden = planes.disabled = devil.value !== "planes";
    const named = presets.find(({ name }) => name === preset.value);
    const sentences = named ? [named.description, valueText(named)] : Object.values(rulesText(read()));
    about.textContent = sentences.join(" ");
  }

  /** @returns {Rules} */
  function read() {
    const powers = (power.value.match(/\d+/g) ?? ["0"]).map(Number);
    return {
      power: powers.length > 1 ? powers : powers[0],
      blocks: Number(blocks.value),
      hits: Number(hits.value),
      first: /** @type {Side} */ (first.value),
      rounds: Number(rounds.value),
      escape: escape.value ? Number(escape.value) : null,
      dimensions: Number(dimensions.value),
      angel: angel.value,
      devil: devil.value === "planes" ? { planes: Number(planes.value) } : devil.value,
    };
  }

  if (typeof chosen === "object") enter(chosen);
  load();
  return { element: h("div", { class: "stack tight" }, field("Game", preset), about, details), read };
}

/** @type {Clock[]} */
const CLOCKS = [
  { per_move_ms: 300_000 },
  { per_move_ms: 30_000 },
  { per_move_ms: 10_000 },
  { initial_ms: 60_000, increment_ms: 1000 },
  { initial_ms: 180_000, increment_ms: 2000 },
  { initial_ms: 600_000, increment_ms: 5000 },
  { per_move_ms: 86_400_000 },
];

/** A choice of the usual clocks, or any other. */
export function clockForm() {
  const usual = CLOCKS.map((clock, index) => [String(index), clockText(clock)]);
  const others = [
    ["each", "another time a move"],
    ["store", "another time for the match"],
  ];
  const kind = h("select", { onchange: reveal }, options([...usual, ...others]));
  const seconds = number({ value: 60, min: 0.1, max: WEEK, step: 0.1 });
  const increment = number({ value: 0, min: 0, max: WEEK, step: 0.1 });
  const fields = [field("Seconds", seconds), field("Seconds added a move", increment)];
  const custom = h("div", { class: "fields" }, fields);

  function reveal() {
    custom.hidden = seconds.disabled = kind.selectedIndex < CLOCKS.length;
    fields[1].hidden = increment.disabled = kind.value !== "store";
  }

  /** @returns {Clock} */
  function read() {
    const [ms, added] = [seconds, increment].map((input) => Math.round(input.valueAsNumber * 1000));
    return (
      CLOCKS[kind.selectedIndex] ??
      (kind.value === "each" ? { per_move_ms: ms } : { initial_ms: ms, increment_ms: added })
    );
  }

  reveal();
  return { element: h("div", { class: "stack tight" }, field("Clock", kind), custom), read };
}
