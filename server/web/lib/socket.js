// Requests and messages over the page's one connection. On each new one it says hello, if this browser has a player.

import { isOffline, Refusal } from "./api.js";
import { Connection, PATIENT_MS, PROMPT_MS } from "./connection.js";
import { deviceName, useKey } from "./keyring.js";
import { onRemembered, recall, remember } from "./storage.js";

/** @import { Messages, Player } from "./types.js" */
/** @typedef {{ type: string, [field: string]: unknown }} Request */

/** The requests that take effect once however often they are sent, if they keep their key. */
const NEED_A_KEY = ["create", "seek"];
const SAFE_TO_REPEAT = [...NEED_A_KEY, "join", "move", "rematch", "say"];
/** Nothing announces that a ban is lifted, so a banned player's page asks this often. */
const BAN_CHECK_MS = 5000;

class Socket {
  /** Who this browser is, once the server has said so. @type {Player | null} */
  player = null;
  online = false;
  /** The token that this connection began with. @type {string | null} */
  #token = null;
  /** A token that the server does not know. It is kept, since the server may be on the wrong database. */
  #unknownToken = "";
  #connection = new Connection({
    open: () => this.#greet(),
    message: (message) => this.#receive(message),
    close: () => this.#lose(),
    failure: () => this.#fail(),
  });
  #events = new EventTarget();
  /** @type {Map<number, { resolve: (answer: any) => void, reject: (refusal: Refusal) => void }>} */
  #unanswered = new Map();
  /** Those who wait to hear whether the next attempt to connect works. @type {((isOnline: boolean) => void)[]} */
  #waiting = [];
  /** The key of each request that has had no answer, by the request's text. @type {Map<string, string>} */
  #keys = new Map();
  /** @type {Promise<unknown> | null} */
  #introduction = null;
  #lastId = 0;
  #banCheck = 0;

  constructor() {
    this.on("welcome", ({ player, token }) => {
      this.player = player;
      this.#unknownToken = "";
      // Another tab may have changed the player meanwhile, and an answer about the old one must not undo that.
      if (token === this.#token) return this.#noteName();
      this.#token = token;
      useKey({ token, name: player.name });
      remember("sign-up", null);
    });
    this.on("renamed", ({ player }) => {
      this.player = player;
      this.#noteName();
    });
    // A phone that wakes up holds a connection that only looks open.
    document.addEventListener("visibilitychange", () => document.hidden || this.#connection.check());
    addEventListener("online", () => this.#connection.check());
    addEventListener("pageshow", (event) => event.persisted && this.connect());
    addEventListener("pagehide", () => this.#connection.close());
    onRemembered("token", () => this.connect());
  }

  /** Whether this browser holds a token that the server does not know. */
  get isDisowned() {
    return recall("token") === this.#unknownToken;
  }

  #noteName() {
    if (this.player && recall("token") === this.#token) remember("name", this.player.name);
  }

  /** Starts a new connection, in place of any that is open. */
  connect() {
    this.#connection.open();
  }

  /**
   * Has a dead connection noticed and replaced well within this time.
   * @param {number} ms What the player has on the clock, or Infinity if none runs.
   */
  setUrgency(ms) {
    this.#connection.setPulse(ms / 5);
  }

  /**
   * @template {keyof Messages} Type
   * @param {Type} type
   * @param {(message: Messages[Type]) => unknown} listener
   */
  on(type, listener) {
    this.#events.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /**
   * Sends a request such as `watch` now and on every new connection. Resolves with the first answer.
   * @param {Request} request
   */
  subscribe(request) {
    return new Promise((resolve, reject) => {
      const send = () => this.#send(request).then(resolve, (refusal) => isOffline(refusal) || reject(refusal));
      this.on("online", send);
      if (this.online) send();
    });
  }

  /**
   * Sends a request as this browser's player, who is made on the spot if there is none yet. It throws a Refusal.
   *
   * If the connection breaks before the answer, a request that is safe to repeat is sent again on the next one.
   * Only a move outlasts an outage. Any other request is refused with the code `offline` as soon as an attempt to
   * connect fails, so that no press takes effect long after it was made.
   * @param {Request} request
   * @returns {Promise<any>}
   */
  async request(request) {
    if (NEED_A_KEY.includes(request.type)) return this.#requestWithKey(request);
    const send = () => this.#sendAsPlayer(request);
    return SAFE_TO_REPEAT.includes(request.type) ? this.#untilAnswered(send, request.type === "move") : send();
  }

  /**
   * A request that was given up may have arrived. Asking for the same again uses its key, and so finds its match.
   * @param {Request} request
   * @returns {Promise<any>}
   */
  async #requestWithKey(request) {
    const text = JSON.stringify(request);
    const key = this.#keys.get(text) ?? newKey();
    this.#keys.set(text, key);
    const state = await this.#untilAnswered(() => this.#sendAsPlayer({ ...request, key }));
    this.#keys.delete(text);
    // The match was withdrawn, or ran out of time, while its answer was lost.
    return state.outcome?.reason === "aborted" ? this.#requestWithKey(request) : state;
  }

  /** @param {Request} request */
  async #sendAsPlayer(request) {
    await this.introduce();
    return this.#send(request);
  }

  /**
   * Makes sure that this browser is connected and has a player.
   * @param {string} [name] For a new one; without it, a guest.
   */
  async introduce(name) {
    this.#introduction ??= this.#untilAnswered(() => this.#signUp(name)).finally(() => (this.#introduction = null));
    await this.#introduction;
  }

  /** @param {string} [name] */
  async #signUp(name) {
    if (this.player) return;
    // The key is kept until a welcome comes, so that a lost one costs no name, even across a reload.
    const key = recall("sign-up") ?? newKey();
    remember("sign-up", key);
    const token = this.isDisowned ? undefined : (recall("token") ?? undefined);
    await this.#send({ type: "hello", name, key, token, device: deviceName() });
  }

  /**
   * Asks once there is a connection, and again whenever that breaks before the answer.
   * @template T
   * @param {() => Promise<T>} ask
   * @returns {Promise<T>}
   */
  async #untilAnswered(ask, outlastsOutages = false) {
    if (!this.online) this.#connection.check();
    for (;;) {
      const isOnline = this.online || (await new Promise((resolve) => this.#waiting.push(resolve)));
      if (!isOnline && !outlastsOutages)
        throw new Refusal("offline", "there is no connection; try again when it is back");
      if (!isOnline) continue;
      try {
        return await ask();
      } catch (error) {
        if (!isOffline(error)) throw error;
      }
    }
  }

  async #greet() {
    const token = recall("token");
    this.#token = token;
    this.player = null;
    try {
      await this.#send(token ? { type: "hello", token, device: deviceName() } : { type: "ping" });
    } catch (error) {
      const refusal = /** @type {Refusal} */ (error);
      if (isOffline(refusal)) return;
      if (refusal.code === "bad_token") this.#unknownToken = token ?? "";
      else if (refusal.code === "banned") this.#banCheck = setInterval(() => this.#checkBan(), BAN_CHECK_MS);
      else return this.#connection.fail();
      this.#emit("disowned", refusal);
    }
    this.online = true;
    this.#connection.confirm();
    this.#emit("online", {});
    this.#wakeWaiting();
  }

  #checkBan() {
    if (this.player || !recall("token")) clearInterval(this.#banCheck);
    else this.introduce().catch(() => {});
  }

  /**
   * @param {Request} request
   * @returns {Promise<any>}
   */
  #send(request) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const patienceMs = request.type === "move" ? PROMPT_MS : PATIENT_MS;
      if (this.#connection.send({ ...request, id }, patienceMs)) this.#unanswered.set(id, { resolve, reject });
      else reject(lost());
    });
  }

  /** @param {{ type: string, re: number, code: string, message: string }} message */
  #receive(message) {
    // Only clients that know no set-ups need to tell the two kinds of challenge apart.
    this.#emit(message.type === "setup_challenge" ? "challenge" : message.type, message);
    const asker = this.#unanswered.get(message.re);
    this.#unanswered.delete(message.re);
    if (message.type === "error") asker?.reject(new Refusal(message.code, message.message));
    else asker?.resolve(message);
  }

  /**
   * @param {string} type
   * @param {object} detail
   */
  #emit(type, detail) {
    this.#events.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #lose() {
    this.online = false;
    clearInterval(this.#banCheck);
    for (const { reject } of this.#unanswered.values()) reject(lost());
    this.#unanswered.clear();
    this.#emit("offline", {});
  }

  #fail() {
    this.#emit("offline", {});
    this.#wakeWaiting();
  }

  #wakeWaiting() {
    for (const wake of this.#waiting.splice(0)) wake(this.online);
  }
}

const lost = () => new Refusal("offline", "the connection was lost; try again");

/** A page on plain HTTP has no `crypto.randomUUID`. */
export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).reduce((key, part) => key + part.toString(16).padStart(8, "0"), "");
}

export const socket = new Socket();
