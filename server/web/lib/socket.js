// The page's one WebSocket. It reconnects by itself, and says hello again if this browser has a player.

import { apiUrl, get, Refusal } from "./api.js";
import { onRemembered, recall, remember } from "./storage.js";

/** @import { Messages, Player } from "./types.js" */
/** @typedef {{ type: string, [field: string]: unknown }} Request */

const PING_EVERY_MS = 20_000;
const PATIENCE_MS = 10_000;
const LONGEST_WAIT_MS = 5000;
/** The requests that take effect once however often they are sent, if they keep their key. */
const NEED_A_KEY = ["create", "seek"];
const SAFE_TO_REPEAT = [...NEED_A_KEY, "join", "move"];

class Socket {
  /** Who this browser is, once the server has said so. @type {Player | null} */
  player = null;
  online = false;
  /** @type {WebSocket | null} */
  #wire = null;
  #events = new EventTarget();
  /** @type {Map<number, { resolve: (answer: any) => void, reject: (refusal: Refusal) => void }>} */
  #unanswered = new Map();
  /** @type {Promise<unknown> | null} */
  #introduction = null;
  #lastId = 0;
  #failures = 0;
  #retry = 0;
  #silence = 0;

  constructor() {
    this.on("welcome", ({ player, token }) => {
      this.player = player;
      remember("token", token);
      remember("sign-up", null);
    });
    this.on("renamed", ({ player }) => (this.player = player));
    // A phone that wakes up holds a connection that only looks open.
    document.addEventListener("visibilitychange", () => document.hidden || this.#check());
    addEventListener("online", () => this.#check());
    addEventListener("pageshow", (event) => event.persisted && this.connect());
    addEventListener("pagehide", () => this.#hangUp());
    setInterval(() => this.#check(), PING_EVERY_MS);
    onRemembered("token", () => this.connect());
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
      const send = () => this.#send(request).then(resolve, (refusal) => refusal.code === "offline" || reject(refusal));
      this.on("online", send);
      if (this.online) send();
    });
  }

  /**
   * Sends a request as this browser's player, who is made on the spot if there is none yet. It waits for a
   * connection, and throws a Refusal. If the connection breaks before the answer, a request that is safe to
   * repeat is sent again on the next one, and any other is refused with the code `offline`.
   * @param {Request} request
   * @returns {Promise<any>}
   */
  async request(request) {
    const keyed = NEED_A_KEY.includes(request.type) ? { ...request, key: newKey() } : request;
    const send = async () => {
      await this.introduce();
      return this.#send(keyed);
    };
    const answer = await (SAFE_TO_REPEAT.includes(request.type) ? untilAnswered(send) : send());
    // The server withdraws a seek with the connection that lost its answer.
    const wasWithdrawn = request.type === "seek" && answer.outcome?.reason === "aborted";
    return wasWithdrawn ? this.request(request) : answer;
  }

  /**
   * Makes sure that this browser has a player.
   * @param {string} [name] For a new one; without it, a guest.
   */
  async introduce(name) {
    this.#introduction ??= untilAnswered(() => this.#signUp(name)).finally(() => (this.#introduction = null));
    await this.#introduction;
  }

  /** @param {string} [name] */
  async #signUp(name) {
    if (!this.online) await new Promise((resolve) => this.#events.addEventListener("online", resolve, { once: true }));
    if (this.player) return;
    // The key is kept until a welcome comes, so that a lost one costs no name, even across a reload.
    const key = recall("sign-up") ?? newKey();
    remember("sign-up", key);
    await this.#send({ type: "hello", name, key, token: recall("token") ?? undefined });
  }

  /** Starts a new connection, in place of any that is open. */
  connect() {
    this.#hangUp();
    const wire = (this.#wire = new WebSocket(apiUrl("ws").replace(/^http/, "ws")));
    wire.onopen = () => this.#greet().catch(() => wire === this.#wire && this.#lose());
    wire.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    wire.onclose = () => this.#lose();
    this.#expectAnswer();
  }

  async #greet() {
    const token = recall("token");
    this.player = null;
    await this.#send(token ? { type: "hello", token } : { type: "ping" }).catch((refusal) => {
      if (refusal.code === "bad_token") remember("token", null);
      else if (refusal.code !== "banned") throw refusal;
      this.#emit("disowned", refusal);
    });
    this.online = true;
    this.#failures = 0;
    this.#emit("online", {});
  }

  /**
   * @param {Request} request
   * @returns {Promise<any>}
   */
  #send(request) {
    return new Promise((resolve, reject) => {
      if (this.#wire?.readyState !== WebSocket.OPEN) {
        // A connection that is closing counts as lost at once, so that whoever asks again waits for the next.
        if (this.online) this.#lose();
        return reject(lost());
      }
      this.#unanswered.set(++this.#lastId, { resolve, reject });
      this.#wire.send(JSON.stringify({ ...request, id: this.#lastId }));
    });
  }

  /** @param {{ type: string, re: number, code: string, message: string }} message */
  #receive(message) {
    clearTimeout(this.#silence);
    this.#emit(message.type, message);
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

  #check() {
    if (this.online) {
      this.#wire?.send('{"type":"ping"}');
      this.#expectAnswer();
    } else if (!this.#wire && this.#failures > 0) {
      this.connect();
    }
  }

  #expectAnswer() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#lose(), PATIENCE_MS);
  }

  #lose() {
    const neverOpened = !this.online;
    this.#hangUp();
    this.#emit("offline", {});
    // A browser does not tell why an upgrade failed. If it was for the join code, any route asks for a new one.
    if (neverOpened) get("presets").catch(() => {});
    const wait = Math.min(LONGEST_WAIT_MS, 250 * 2 ** this.#failures++);
    this.#retry = setTimeout(() => this.connect(), wait * (0.5 + Math.random() / 2));
  }

  #hangUp() {
    clearTimeout(this.#retry);
    clearTimeout(this.#silence);
    if (this.#wire) Object.assign(this.#wire, { onopen: null, onmessage: null, onclose: null }).close();
    this.#wire = null;
    this.online = false;
    for (const { reject } of this.#unanswered.values()) reject(lost());
    this.#unanswered.clear();
  }
}

const lost = () => new Refusal("offline", "the connection was lost; try again");

/**
 * Asks again whenever the connection breaks before the answer.
 * @template T
 * @param {() => Promise<T>} ask It waits for a connection by itself.
 * @returns {Promise<T>}
 */
async function untilAnswered(ask) {
  for (;;) {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "offline") throw error;
    }
  }
}

/** A page on plain HTTP has no `crypto.randomUUID`. */
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).reduce((key, part) => key + part.toString(16).padStart(8, "0"), "");
}

export const socket = new Socket();
