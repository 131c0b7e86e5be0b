// The HTTP API. Every address is relative to <base>, so that the app works under any path.

import { onRemembered, recall, remember } from "./storage.js";

/** @import { Bot, Preset, Rules, ServerInfo } from "./types.js" */
/** @typedef {Record<string, string | number | null | undefined>} Query */

/** How long an answer that costs the server next to nothing may take. */
export const GLANCE_MS = 20_000;
/** How the server tells a programmer that a field's value is of the wrong kind or size. */
const MISFIT =
  /^(?:\w+\.)*(\w+?)(?:_ms)?(?:\[\d+\])*: .*\b(?:expected|invalid|unknown variant|parsing failed|target type)\b/;

/** The server said no, or could not be reached. The message is a sentence for people. */
export class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(sentence(message));
    this.code = code;
  }
}

/** A message of the server's, as a player should read it. @param {string} message */
function sentence(message) {
  const field = MISFIT.exec(message)?.[1].replaceAll("_", " ");
  const plain = field ? `that is not a possible value for “${field}”` : message.replace(/^(rules|clock): /, "");
  return plain.replace(/^[a-z](?=[a-z]*:? )/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
}

/** What to tell a player about something thrown. The browser's own errors are for the console. @param {unknown} error */
export function faultText(error) {
  if (error instanceof Error && error.name === "Error") return error.message;
  console.error(error);
  return "Something went wrong on this page. Loading it again may help.";
}

/** Whether something failed only because the server could not be reached. @param {unknown} error */
export const isOffline = (error) => error instanceof Refusal && error.code === "offline";

/** @type {ServerInfo} Filled in by `admit`, before any page is shown. */
export const server = { version: "", public_url: null, closed: false };

/** @type {(wasWrong: boolean) => Promise<string>} */
let askForCode;
/** @type {Promise<void> | null} */
let asking = null;
/** The code in the link that led here, until it has been tried. @type {string | null} */
let invitedWith = null;
/** @type {Set<() => void>} */
const codeListeners = new Set();

/**
 * Learns about the server, and gets past a closed one's door.
 * @param {typeof askForCode} ask Is also used later, if the host changes the code.
 * @param {{ knocks?: boolean }} extras A page that needs only the host's token does not knock.
 */
export async function admit(ask, { knocks = true } = {}) {
  askForCode = ask;
  const address = new URL(location.href);
  // An invitation may be older than the code that this browser has, so it is kept for when that is refused.
  invitedWith = address.searchParams.get("join");
  if (invitedWith !== null) {
    address.searchParams.delete("join");
    history.replaceState(null, "", address);
  }
  onRemembered("join", () => codeListeners.forEach((listener) => listener()));
  Object.assign(server, await glance("server"));
  if (!server.closed || !knocks) return;
  if (!recall("join")) await renewCode();
  await presets();
}

/** @param {string | null} code Null says that the server is open. */
export function useJoinCode(code) {
  remember("join", code);
  server.closed = code !== null;
  codeListeners.forEach((listener) => listener());
}

/** Tells when links need another join code. @param {() => void} listener */
export const onJoinCode = (listener) => void codeListeners.add(listener);

function renewCode() {
  server.closed = true;
  asking ??= findCode()
    .then(useJoinCode)
    .finally(() => (asking = null));
  return asking;
}

/** The invitation's code, or the one that the host's token can read, or else the visitor's word. */
async function findCode() {
  const invited = invitedWith;
  invitedWith = null;
  if (invited) return invited;
  const token = hostToken();
  const overview = token && (await call("GET", "host/overview", { token }).catch(() => null));
  return overview ? overview.join_code : askForCode(recall("join") !== null);
}

/** This browser keeps it until the host signs out, and sends it only in a header. */
export const hostToken = () => recall("host");

/**
 * The address of a route under `api/v1/`, for links and images too. Empty values are left out.
 * @param {string} route
 * @param {Query} query
 */
export function apiUrl(route, query = {}) {
  const url = new URL(`api/v1/${route}`, document.baseURI);
  for (const [name, value] of Object.entries({ ...query, join: server.closed ? recall("join") : null })) {
    if ((value ?? "") !== "") url.searchParams.set(name, String(value));
  }
  return url.href;
}

/**
 * Any request. Its body is sent as JSON, unless it is a file. It throws a Refusal.
 * @param {string} method
 * @param {string} route
 * @param {{ query?: Query, body?: unknown, token?: string | null, patienceMs?: number, signal?: AbortSignal }} parts
 * @returns {Promise<any>}
 */
export async function call(method, route, parts = {}) {
  const { query, body, token, patienceMs } = parts;
  const code = recall("join");
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  const isFile = body instanceof Blob;
  if (body !== undefined && !isFile) headers.set("content-type", "application/json");
  const signal = patienceMs ? AbortSignal.timeout(patienceMs) : parts.signal;
  const request = { method, headers, body: isFile ? body : JSON.stringify(body), signal };
  const response = await fetch(apiUrl(route, query), request).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer !== undefined) return answer;
  if (!answer?.code) throw new Refusal("offline", "the server cannot be reached");
  if (answer.code !== "bad_join_code") throw new Refusal(answer.code, answer.message);
  // A late answer may be about a code that has been replaced since.
  if (recall("join") === code) await renewCode();
  return call(method, route, parts);
}

/**
 * @param {string} route
 * @param {Query} [query]
 */
export const get = (route, query) => call("GET", route, { query });

/**
 * Like `get`, for a route that answers at once. On a connection that has silently died it gives up.
 * @param {string} route
 * @param {Query} [query]
 */
export const glance = (route, query, patienceMs = GLANCE_MS) => call("GET", route, { query, patienceMs });

/** @type {Preset[] | undefined} */
let knownPresets;

/** @returns {Promise<Preset[]>} */
export async function presets() {
  return (knownPresets ??= (await glance("presets")).presets);
}

/**
 * The house bots; with rules, also how each stands to them.
 * @param {Rules | string} [rules]
 * @param {import("./types.js").Setup | null} [setup] What the game starts from.
 * @returns {Promise<Bot[]>}
 */
export async function bots(rules, setup) {
  const game = typeof rules === "object" ? JSON.stringify(rules) : rules;
  return (await glance("bots", { rules: game, setup: setup && JSON.stringify(setup) })).bots;
}
