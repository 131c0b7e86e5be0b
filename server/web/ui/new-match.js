// The dialogs that start a match.

import { bots, presets } from "../lib/api.js";
import { field, h, segmented } from "../lib/dom.js";
import { enterMatch } from "../lib/links.js";
import { remember } from "../lib/storage.js";
import { otherSide, SIDES } from "../lib/words.js";
import { botPicker } from "./bot-picker.js";
import { openDialog } from "./dialog.js";
import { clockForm, rulesForm } from "./rules-form.js";

/** @import { Bot, Cell, Rules, Setup, Side } from "../lib/types.js" */

/**
 * A position to begin from: a ply of a match, or else these plies.
 * @typedef {{ rules: Rules, setup?: Setup | null, ply: number, match?: string, plies?: Cell[], private?: boolean }} Origin
 */

const OPPONENTS = [
  ["house", "House bot"],
  ["link", "By link"],
  ["anyone", "Anyone"],
  ["player", "By name"],
];

/** @type {Record<string, string>} */
const HINTS = {
  link: "You get a link and a QR code. The match stays out of the lobby and the public history.",
  anyone: "You meet whoever wants the same game and clock, or wait in the lobby for the first to take the seat.",
};

/**
 * Starts a match against a house bot at once. The bot's side decides the player's.
 * @param {string} house
 * @param {string} preset
 */
export const playHouse = (house, preset) => enterMatch({ type: "create", rules: preset, opponent: { house } });

/**
 * @param {object} wishes What the form starts with.
 * @param {string} [wishes.preset]
 * @param {Side} [wishes.side]
 * @param {"house" | "link" | "anyone" | "player"} [wishes.opponent]
 * @param {string} [wishes.name] The house bot's or the player's.
 * @param {string[]} [wishes.rivals] A house bot for each side, for whichever the player leaves.
 * @param {Origin} [wishes.from]
 */
export async function openNewMatch(wishes = {}) {
  const { preset, from } = wishes;
  // The lobby offers no seat in a match from a set-up.
  const opponents = OPPONENTS.filter(([kind]) => kind !== "anyone" || !from?.setup);
  const side = segmented(
    "You play",
    [
      ["angel", "Angel"],
      ["devil", "Devil"],
      ["random", "Either"],
    ],
    wishes.side ?? "angel",
  );
  const opponent = segmented("Opponent", opponents, wishes.opponent ?? "house");
  const game = from ? { element: null, read: () => from.rules } : rulesForm(await presets(), preset);
  const bot = botPicker("Bot", { wanted: wishes.rivals ?? [wishes.name], fromOpening: Boolean(from?.ply) });
  const name = h("input", {
    required: true,
    value: wishes.opponent === "player" && wishes.name,
    autocapitalize: "off",
    spellcheck: "false",
  });
  const [nameField, hint, clock] = [field("Player's name", name), h("p", { class: "muted" }), clockForm()];
  const privacy = privacyChoice(from?.private);
  let hasChosenSide = wishes.side !== undefined;
  side.element.addEventListener("click", () => (hasChosenSide = true));
  const drawn = SIDES[Math.floor(Math.random() * 2)];
  const sideAgainstBot = () => SIDES.find((one) => one === side.value) ?? drawn;
  const fits = await trackFits(game, draw, from?.setup);

  function draw() {
    bot.element.hidden = opponent.value !== "house";
    nameField.hidden = name.disabled = opponent.value !== "player";
    privacy.element.hidden = opponent.value in HINTS;
    // Two who both left the side as it was would both want the angel, and never meet.
    if (!hasChosenSide) side.value = opponent.value === "anyone" ? "random" : "angel";
    const exposes = from?.private && opponent.value === "anyone";
    hint.textContent = exposes
      ? "This makes the moves so far public, which are private now."
      : (HINTS[opponent.value] ?? "");
    bot.offer(fits.bots, otherSide(sideAgainstBot()));
  }

  function submit() {
    /** @type {Record<string, object>} */
    const seating = {
      house: { side: sideAgainstBot(), opponent: { house: bot.read() } },
      player: { opponent: { player: name.value.trim() } },
    };
    const start = from && { setup: from.setup, opening: from.plies ?? { match: from.match, ply: from.ply } };
    const match = { side: side.value, rules: game.read(), clock: clock.read(), ...start, ...seating[opponent.value] };
    if (opponent.value === "anyone" && !from) return enterMatch({ type: "seek", ...match, linger: true });
    const isPrivate = privacy.element.hidden ? opponent.value === "link" : privacy.read();
    return enterMatch({ type: "create", ...match, private: isPrivate, publish: from?.private && !isPrivate });
  }

  for (const { element } of [side, opponent]) element.addEventListener("change", draw);
  draw();
  openDialog({
    title: from?.match ? `Play from ply ${from.ply}` : from ? "Play from this position" : "New match",
    body: [side.element, game.element, opponent.element, bot.element, nameField, hint, clock.element, privacy.element],
    action: "Start",
    submit,
  });
}

function privacyChoice(checked = false) {
  const box = h("input", { type: "checkbox", checked });
  const element = h("label", { class: "check" }, box, "Private: in no public list, and not rated");
  return { element, read: () => box.checked };
}

/** Under this key the browser remembers its latest exhibition, since only its maker may stop one. */
export const exhibitionKey = "exhibition";

/**
 * Sets two house bots against each other, and goes to watch.
 * @param {Rules | string} rules
 * @param {{ angel: string, devil: string, pace_ms: number }} exhibition
 * @param {boolean} isPrivate
 */
function exhibit(rules, exhibition, isPrivate) {
  const request = { type: "create", rules, exhibition, private: isPrivate };
  return enterMatch(request, { onAnswer: (match) => remember(exhibitionKey, match) });
}

export async function openExhibition() {
  const game = rulesForm(await presets());
  const pickers = { angel: botPicker("Angel"), devil: botPicker("Devil") };
  const pace = segmented(
    "Pace",
    [
      ["1500", "Slow"],
      ["600", "Easy"],
      ["100", "Fast"],
      ["1", "Flat out"],
    ],
    "600",
  );
  const privacy = privacyChoice();
  const draw = () => SIDES.forEach((side) => pickers[side].offer(fits.bots, side));
  const fits = await trackFits(game, draw);
  draw();
  openDialog({
    title: "Watch two bots",
    body: [game.element, pickers.angel.element, pickers.devil.element, pace.element, privacy.element],
    action: "Watch",
    submit: () =>
      exhibit(
        game.read(),
        { angel: pickers.angel.read(), devil: pickers.devil.read(), pace_ms: Number(pace.value) },
        privacy.read(),
      ),
  });
}

/**
 * The house bots, with their fit to whatever rules the form holds.
 * @param {{ element: HTMLElement | null, read: () => Rules }} game
 * @param {() => void} onChange
 * @param {Setup | null} [setup]
 * @returns {Promise<{ bots: Bot[] }>}
 */
async function trackFits(game, onChange, setup) {
  const fits = { bots: await bots(game.read(), setup) };
  let asked = 0;
  game.element?.addEventListener("change", async () => {
    const mine = ++asked;
    // Rules that are half edited may be refused; submitting them says why.
    const answer = await bots(game.read()).catch(() => fits.bots.map((bot) => ({ ...bot, fit: undefined })));
    if (mine !== asked) return;
    fits.bots = answer;
    onChange();
  });
  return fits;
}
