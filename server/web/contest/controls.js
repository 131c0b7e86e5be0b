// What a player, and the host, can do on a contest's page.

import { nameField } from "../account/name-field.js";
import { signUp } from "../account/players.js";
import { asHost } from "../host/session.js";
import { declareVersion, strikeVersion } from "../ladder/dialogs.js";
import { bots, call } from "../lib/api.js";
import { field, h } from "../lib/dom.js";
import { lastName } from "../lib/keyring.js";
import { matchPath } from "../lib/links.js";
import { socket } from "../lib/socket.js";
import { recall } from "../lib/storage.js";
import { SIDES } from "../lib/words.js";
import { botPicker } from "../ui/bot-picker.js";
import { openDialog } from "../ui/dialog.js";
import { actionButton } from "../ui/notices.js";
import { canBeCorrected, openCorrection } from "./correction.js";
import { offerEntrants } from "./entrant-picker.js";
import { entrantName } from "./words.js";

/** @import { Contest, Entrant } from "./types.js" */

/**
 * Buttons outlive a drawing, so they ask for the contest as it is when they are pressed.
 * @typedef {{ contest: Contest, show: (contest: Contest) => unknown }} View
 */

const FINAL = "This is final. Unplayed matches are forfeited, and finished ones stand.";
const OFF_THE_LADDER = "It keeps its rating and is paired no more. Only you can add it again.";

/** @param {Contest} contest */
export function takesEntries({ stage, format, rounds, pairings }) {
  const takesLatecomers = format === "ladder" || (format === "swiss" && pairings.at(-1)?.round !== rounds);
  return stage === "open" || (stage !== "ended" && takesLatecomers);
}

/**
 * @param {View} view
 * @param {Entrant} [me]
 */
export function playerControls(view, me) {
  const { id, stage, format, pairings } = view.contest;
  const isLadder = format === "ladder";
  const declare = async (/** @type {object} */ body) =>
    view.show(await call("PUT", `contests/${id}/version`, { token: recall("token"), body }));
  const send = async (/** @type {string} */ method) =>
    view.show(await call(method, `contests/${id}/entry`, { token: recall("token") }));

  /** On a shared computer, another name is another person, and so a new player. @param {string} [suggested] */
  function enter(suggested) {
    const name = nameField("Your name", suggested, () => {
      name.input.value = lastName();
      name.input.form?.requestSubmit();
    });
    const effect = h("p", { class: "note", role: "status" });
    const isPresentPlayer = () =>
      Boolean(recall("token")) &&
      !socket.isDisowned &&
      name.input.value.trim().toLowerCase() === lastName().toLowerCase();

    function explain() {
      const present = socket.player?.name;
      if (!present) effect.textContent = "";
      else if (isPresentPlayer()) effect.textContent = `If you are not ${present}, type your own name.`;
      else effect.textContent = `This makes a new player. ${present} keeps all results, and leaves this browser.`;
    }

    async function submit() {
      if (!isPresentPlayer()) await name.claim(signUp);
      await send("PUT");
    }

    name.input.addEventListener("input", explain);
    explain();
    const hint = h("p", { class: "muted" }, "Then keep this page open: it takes you to each of your matches.");
    openDialog({ title: "Enter the contest", body: [name.element, effect, hint], action: "Enter", submit });
  }

  function withdraw() {
    const submit = () => send("DELETE");
    if (view.contest.stage === "open" || isLadder) return submit();
    openDialog({ title: "Withdraw from the contest?", body: [h("p", {}, FINAL)], action: "Withdraw", submit });
  }

  if (!me) return [takesEntries(view.contest) && actionButton("Enter", () => enter(socket.player?.name), "primary")];
  if (stage === "ended") return [];
  if (me.withdrawn_at) return [isLadder && actionButton("Enter again", () => send("PUT"), "primary")];
  const mine = pairings.filter(({ first, second }) => [first, second].includes(me.number));
  const live = mine.flatMap(({ legs }) => legs).find(({ outcome }) => !outcome);
  const isDone = !takesEntries(view.contest) && mine.every(({ verdict }) => verdict);
  if (isDone) return [h("span", { class: "muted" }, "You have played all your matches.")];
  return [
    live
      ? h("a", { class: "button primary", href: matchPath(live.match) }, "Play your match")
      : h("span", { class: "muted" }, `You are in as ${entrantName(me)}. Your next match opens here by itself.`),
    isLadder && actionButton("New version…", () => declareVersion(declare)),
    actionButton("Withdraw", withdraw),
    !live && takesEntries(view.contest) && actionButton("Not you?", () => enter(), "quiet"),
  ];
}

/** @param {View} view */
export function hostControls(view) {
  const { id, stage, format, rules, entrants } = view.contest;
  const act = async (/** @type {object} */ action) => view.show(await asHost("POST", `contests/${id}`, action));

  function addPlayer() {
    const name = h("input", { required: true, autocapitalize: "off", spellcheck: "false" });
    const hint = h(
      "p",
      { class: "muted" },
      "A person or a bot who has connected before. A running bot needs no change.",
    );
    const submit = () => act({ action: "enter", player: name.value });
    openDialog({ title: "Add a player", body: [field("Name or id", name), hint], action: "Add", submit });
  }

  async function addYardstick() {
    const able = (await bots(rules)).filter(({ fit }) => fit !== "declines");
    const pickers = { angel: botPicker("Angel"), devil: botPicker("Devil") };
    SIDES.forEach((side) => pickers[side].offer(able, side));
    const hint = h("p", { class: "muted" }, "A house bot plays one side, so two enter as one.");
    const submit = () => act({ action: "yardstick", angel: pickers.angel.read(), devil: pickers.devil.read() });
    const body = [hint, pickers.angel.element, pickers.devil.element];
    openDialog({ title: "Add house bots", body, action: "Add", submit });
  }

  function remove() {
    const who = h("select", { required: true });
    offerEntrants(
      who,
      view.contest.entrants.filter(({ withdrawn_at }) => !withdrawn_at),
    );
    const effect = h("p", { class: "muted" }, format === "ladder" ? OFF_THE_LADDER : FINAL);
    const body = [field("Entrant", who), view.contest.stage !== "open" && effect];
    const submit = () => act({ action: "withdraw", entrant: Number(who.value) });
    openDialog({ title: "Remove an entrant", body, action: "Remove", submit });
  }

  function end() {
    const body = [h("p", {}, "Live matches are aborted, no others start, and the standings are final.")];
    openDialog({
      title: "End the contest now?",
      body,
      action: "End the contest",
      submit: () => act({ action: "end" }),
    });
  }

  const correct =
    view.contest.pairings.some((pairing) => canBeCorrected(view.contest, pairing)) &&
    actionButton("Correct a result…", () => openCorrection(view.contest, act));
  const strike =
    entrants.some(({ versions }) => versions?.some(({ estimate }) => estimate)) &&
    actionButton("Strike a version…", () => strikeVersion(view.contest.entrants, act));
  if (stage === "ended") return correct || strike ? [h("strong", {}, "Host"), correct, strike] : [];
  return [
    h("strong", {}, "Host"),
    stage === "open" && actionButton("Start", () => act({ action: "start" }), "primary"),
    stage === "running" && actionButton("Pause", () => act({ action: "pause" })),
    stage === "paused" && actionButton("Resume", () => act({ action: "resume" }), "primary"),
    ...(takesEntries(view.contest)
      ? [actionButton("Add a player", addPlayer), actionButton("Add house bots", addYardstick)]
      : []),
    entrants.length > 0 && actionButton("Remove…", remove),
    correct,
    strike,
    actionButton("End…", end),
  ];
}
