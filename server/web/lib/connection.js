// Keeps one WebSocket open: it notices one that has silently died, and dials until there is another.
// It knows nothing of players or requests.

import { apiUrl, glance } from "./api.js";

/**
 * @typedef {object} Listeners
 * @property {() => void} open
 * @property {(message: any) => void} message
 * @property {() => void} close The open socket is gone. Another may follow at once.
 * @property {() => void} failure An attempt to get another has come to nothing.
 */

/** How long an answer may take: one that the server gives at once, and any other. */
export const [PROMPT_MS, PATIENT_MS] = [1500, 10_000];
/** The longest silence before a ping. */
const SLOWEST_PULSE_MS = 20_000;
const PROBE_MS = 3000;
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [250, 5000];

export class Connection {
  #on;
  /** The socket in use. @type {WebSocket | null} */
  #wire = null;
  /** A socket that is still being opened. @type {WebSocket | null} */
  #dialled = null;
  #pulseMs = SLOWEST_PULSE_MS;
  /** When the socket in use must have spoken, if it owes an answer. */
  #answerDue = Infinity;
  #failures = 0;
  /** Counts the attempts, so that the probe of one that was called off does nothing. */
  #attempt = 0;
  #timers = { pulse: 0, answer: 0, dial: 0, retry: 0 };

  /** @param {Listeners} listeners */
  constructor(listeners) {
    this.#on = listeners;
  }

  /** Opens a new socket, in place of any that there is. */
  open() {
    this.close();
    this.#dial();
  }

  close() {
    this.#stopDialling();
    this.#hangUp();
  }

  /** Says that the socket works, so that its loss is not held against the next. */
  confirm() {
    this.#failures = 0;
  }

  /** Gives up on the socket or the attempt, and tries again after a wait that grows. */
  fail() {
    this.#redialLater();
    this.#on.failure();
  }

  /** Finds out now whether the socket lives, or else cuts short the wait for the next. */
  check() {
    if (this.#wire) this.#ping();
    else if (this.#timers.retry) this.#redial();
  }

  /** @param {number} ms The silence after which to ping. Infinity stands for the usual. */
  setPulse(ms) {
    const pulseMs = Math.min(Math.max(ms, PROMPT_MS), SLOWEST_PULSE_MS);
    if (pulseMs === this.#pulseMs) return;
    this.#pulseMs = pulseMs;
    if (this.#wire) this.#schedulePing();
  }

  /**
   * @param {object} message
   * @param {number} patienceMs After this much silence, another socket is tried.
   * @returns {boolean} Whether there was a socket to send it on.
   */
  send(message, patienceMs) {
    if (!this.#wire) return false;
    if (this.#wire.readyState !== WebSocket.OPEN) {
      // Closing can take many seconds. The socket counts as lost now, so that whoever asks again waits for the next.
      this.#redialLater();
      return false;
    }
    this.#wire.send(JSON.stringify(message));
    this.#expectAnswer(patienceMs);
    return true;
  }

  #ping() {
    // A ping would wait behind a slow request, and make a living socket look dead.
    if (this.#answerDue === Infinity) this.send({ type: "ping" }, PROMPT_MS);
  }

  #schedulePing() {
    clearTimeout(this.#timers.pulse);
    this.#timers.pulse = setTimeout(() => this.#ping(), this.#pulseMs);
  }

  /**
   * A silent socket is kept until another has opened, so a network that is only slow loses nothing.
   * @param {number} patienceMs
   */
  #expectAnswer(patienceMs) {
    const due = performance.now() + patienceMs;
    if (due >= this.#answerDue) return;
    this.#answerDue = due;
    clearTimeout(this.#timers.answer);
    this.#timers.answer = setTimeout(() => this.#dial(), patienceMs);
  }

  #expectNothing() {
    this.#answerDue = Infinity;
    clearTimeout(this.#timers.answer);
  }

  #dial() {
    this.#stopDialling();
    const wire = new WebSocket(apiUrl("ws").replace(/^http/, "ws"));
    wire.onopen = () => this.#adopt(wire);
    wire.onclose = () => this.fail();
    this.#dialled = wire;
    this.#timers.dial = setTimeout(() => this.fail(), PATIENT_MS);
  }

  /** @param {WebSocket} wire */
  #adopt(wire) {
    this.#dialled = null;
    this.close();
    this.#wire = wire;
    wire.onmessage = ({ data }) => this.#receive(data);
    wire.onclose = () => (this.#failures > 0 ? this.fail() : this.#redialLater());
    this.#on.open();
  }

  /** @param {string} text */
  #receive(text) {
    this.#stopDialling();
    this.#expectNothing();
    this.#schedulePing();
    this.#on.message(JSON.parse(text));
  }

  #redialLater() {
    this.close();
    const wait = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** this.#failures);
    this.#failures++;
    this.#timers.retry = setTimeout(() => this.#redial(), wait * (0.5 + Math.random() / 2));
  }

  /**
   * Firefox holds each dial back longer than the last one that failed, by up to a minute. So after one failure,
   * the server must first answer over HTTP. That also asks for a new join code, if the old one is the trouble.
   */
  async #redial() {
    this.#stopDialling();
    if (this.#failures <= 1) return this.#dial();
    const attempt = this.#attempt;
    const answer = await glance("presets", {}, PROBE_MS * Math.min(this.#failures - 1, 3)).catch(() => null);
    if (attempt !== this.#attempt) return;
    if (answer) this.#dial();
    else this.fail();
  }

  #stopDialling() {
    this.#attempt++;
    clearTimeout(this.#timers.dial);
    clearTimeout(this.#timers.retry);
    this.#timers.retry = 0;
    if (this.#dialled) discard(this.#dialled);
    this.#dialled = null;
  }

  #hangUp() {
    if (!this.#wire) return;
    clearTimeout(this.#timers.pulse);
    this.#expectNothing();
    discard(this.#wire);
    this.#wire = null;
    this.#on.close();
  }
}

/** @param {WebSocket} wire */
function discard(wire) {
  Object.assign(wire, { onopen: null, onmessage: null, onclose: null });
  wire.close();
}
