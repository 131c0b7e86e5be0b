// A sound and a system notification when a match begins to wait for this player, for those who ask for them.

import { h } from "../lib/dom.js";
import { inbox } from "../lib/inbox.js";
import { go, matchPath } from "../lib/links.js";
import { recall, remember } from "../lib/storage.js";

/** How long a tab in the background leaves an alert to the one that is being looked at. */
const YIELD_MS = 300;
/** More than a player can have matches. */
const REMEMBERED = 300;

/** @type {AudioContext | undefined} */
let audio;

const wantsSound = () => recall("sound") !== null;
/** Browsers keep notifications to HTTPS and localhost. */
const canNotify = () => isSecureContext && "Notification" in window;
const wantsNotification = () => recall("notify") !== null && canNotify() && Notification.permission === "granted";

export function startAlerts() {
  inbox.onChange(() => {
    if (wantsSound() || wantsNotification()) setTimeout(alertOfNews, document.hasFocus() ? 0 : YIELD_MS);
  });
}

/** Each turn is told once, whichever tabs are open and however often they load. */
function takeNews() {
  /** @type {string[]} */
  const told = JSON.parse(recall("alerted") ?? "[]");
  const news = inbox.waiting().filter(({ key }) => !told.includes(key));
  if (news.length > 0) {
    remember("alerted", JSON.stringify([...told, ...news.map(({ key }) => key)].slice(-REMEMBERED)));
  }
  return news;
}

function alertOfNews() {
  const news = takeNews();
  if (news.length > 0 && wantsSound()) chime();
  if (wantsNotification() && !document.hasFocus()) news.forEach(showNotification);
}

/** @param {import("../lib/inbox.js").Waiting} waiting */
function showNotification({ match, text }) {
  try {
    const notification = new Notification("Angel", { body: text, tag: match, icon: "static/icon.svg" });
    notification.addEventListener("click", () => {
      focus();
      notification.close();
      if (!location.pathname.endsWith(match)) go(matchPath(match));
    });
  } catch {
    // Chrome on Android takes notifications only from a service worker.
  }
}

/** Two rising notes. A browser plays them only on a site that has been touched. */
function chime() {
  audio ??= new AudioContext();
  audio.resume();
  for (const [delay, frequency] of [
    [0, 660],
    [0.12, 880],
  ]) {
    const start = audio.currentTime + delay;
    const note = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.35);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + 0.35);
  }
}

/** The two switches. They take effect at once, and for this browser. */
export function alertChoices() {
  const sound = h("input", { type: "checkbox", checked: wantsSound() });
  const notification = h("input", { type: "checkbox", checked: wantsNotification(), disabled: !canNotify() });
  const unavailable = "This browser gives no notifications here. Most need an address that begins with https.";
  const remark = h("p", { class: "muted", role: "status" }, !canNotify() && unavailable);

  sound.addEventListener("change", () => {
    takeNews();
    remember("sound", sound.checked ? "on" : null);
    if (sound.checked) chime();
  });
  notification.addEventListener("change", async () => {
    takeNews();
    const isRefused = notification.checked && (await Notification.requestPermission()) !== "granted";
    if (isRefused) notification.checked = false;
    remark.textContent = isRefused ? "The browser blocks this site's notifications. Its settings can allow them." : "";
    remember("notify", notification.checked ? "on" : null);
  });

  return h(
    "fieldset",
    { class: "choices stack tight" },
    h("legend", {}, "When a match waits for you"),
    h("label", { class: "check" }, sound, "Play a sound"),
    h("label", { class: "check" }, notification, "Show a notification"),
    remark,
  );
}
