// A starter bot for either side. Change `choose`; the rest is plumbing.
//
//     npm install ws
//     node bot.mjs [NAME]
//
// It plays until it is stopped, on the server in ANGEL_SERVER, with the code in ANGEL_JOIN_CODE if that is closed.

import { randomInt, randomUUID } from "node:crypto";
import { on, once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";

/** @typedef {number[]} Cell */
/** @typedef {Record<string, any>} Json */

/**
 * The strategy. `game` is the match's `state`, with `moves` and `angel` kept up to date.
 * The angel flies as far out as she can, and the devil blocks the cell that she wants.
 * @param {Json} game
 * @param {Cell[]} options
 * @returns {Cell}
 */
function choose(game, options) {
  return options.reduce((best, cell) => (Math.hypot(...cell) > Math.hypot(...best) ? cell : best));
}

const NAME = process.argv[2] ?? "js-starter";
const SEEK = { side: "random", rules: "classic" };

const [ADDRESS = "", QUERY] = (process.env.ANGEL_SERVER || "127.0.0.1:8080").split("?");
const SERVER = (ADDRESS.includes("://") ? ADDRESS : `http://${ADDRESS}`).replace(/\/+$/, "");
const JOIN = QUERY ?? new URLSearchParams({ join: process.env.ANGEL_JOIN_CODE ?? "" });

/** The unfinished matches, by id. They outlive a connection. @type {Map<string, Json>} */
const games = new Map();

// A request with a key takes effect once, however often it is sent.
const signUp = { name: NAME, bot: true, key: randomUUID() };
const seek = { ...SEEK, key: randomUUID() };

/** The connection is no good, but the next one may be. */
class Lost extends Error {}

/** Where the `angel` command keeps an identity's tokens for this server, so that both are the same player. */
function tokenFile(/** @type {string} */ stem) {
  /** @type {Record<string, string>} */
  const usual = { darwin: "Library/Application Support/angel", win32: "AppData/Roaming/angel/config" };
  const elsewhere = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "angel");
  const config = process.platform in usual ? join(homedir(), usual[process.platform]) : elsewhere;
  const { protocol, hostname, port, pathname } = new URL(SERVER);
  const host = hostname === "localhost" ? "127.0.0.1" : hostname;
  const server = `${protocol.slice(0, -1)}-${host}-${port || (protocol === "https:" ? 443 : 80)}${pathname}`;
  const escape = (/** @type {string} */ c) => `%${c.charCodeAt(0).toString(16)}`;
  const parts = [server.replace(/\/$/, ""), `${stem}.token`].map((part) => part.replace(/[^\w.\x80-\uffff-]/g, escape));
  return join(process.env.ANGEL_CONFIG_DIR || config, "identities", ...parts);
}

/** @type {(file: string) => string[]} */
const readTokens = (file) => (existsSync(file) && readFileSync(file, "utf8").match(/\S+/g)) || [];

/** The tokens to try: the name's own, that of the player it got instead, and that of release 0.1.0's starter. */
function keptTokens() {
  const own = tokenFile(`name-${NAME.toLowerCase()}`);
  const older = join(own, "../../../starters", encodeURIComponent(`${NAME}@${SERVER}`));
  return [own, tokenFile(`bot-${NAME}`), older].flatMap(readTokens);
}

/** @type {(token: string, name: string) => void} */
function keepToken(token, name) {
  for (const file of [`name-${name.toLowerCase()}`, `bot-${NAME}`].map(tokenFile)) {
    const tokens = readTokens(file);
    if (!tokens.includes(token)) writeFileSync(file, [token, ...tokens, ""].join("\n"), { mode: 0o600 });
  }
}

/**
 * The angel's moves, up to 8 cells away. The devil may block these, or any other free cell.
 * @param {Json} game
 * @returns {Cell[]}
 */
function legalCells({ rules, you, ...game }) {
  const { angel: here, moves } = /** @type {{angel: Cell, moves: Cell[]}} */ (game);
  const blocks = moves.filter((_, ply) => ply % (rules.blocks + 1) !== (rules.first === "angel" ? 0 : rules.blocks));
  // Far away, in one plane, suits every restriction.
  if (you === "devil" && rules.devil !== "free") return [[1e9 - moves.length, ...(blocks[0] ?? here).slice(1)]];
  const hits = new Map();
  for (const at of blocks) hits.set(`${at}`, (hits.get(`${at}`) ?? 0) + 1);

  let reach = /** @type {Cell[]} */ ([[]]);
  for (const [axis, c] of here.entries()) {
    const power = Math.min(rules.power[axis] ?? rules.power, 8);
    reach = reach.flatMap((cell) => Array.from({ length: 2 * power + 1 }, (_, step) => [...cell, c - power + step]));
  }
  return reach.filter((to) => {
    const axes = to.filter((c, axis) => c !== here[axis]).length;
    /** @type {Record<string, boolean>} */
    const headings = {
      northbound: to[1] > here[1],
      never_south: to[1] >= here[1],
      outward: to.reduce((gain, c, axis) => gain + (c - here[axis]) * (c + here[axis]), 0) > 0,
      orthogonal: axes === 1,
    };
    return axes > 0 && (hits.get(`${to}`) ?? 0) < rules.hits && (headings[rules.angel] ?? true);
  });
}

/**
 * Serves one connection. After any doubt it is enough to connect again: the server then repeats what matters.
 * @param {WebSocket} socket
 */
async function play(socket) {
  /** The answer carries the id back, as `re`. @type {(type: string, fields: Json) => void} */
  const send = (type, fields) => socket.send(JSON.stringify({ type, id: type, ...fields }));

  const tokens = keptTokens();
  send("hello", { ...signUp, token: tokens.shift() });
  for await (const [text] of on(socket, "message", { close: ["close"] })) {
    const message = JSON.parse(text);
    const { type, match, ply, outcome, code, re } = message;
    const game = games.get(match);
    if (type === "state" && re === "seek") seek.key = randomUUID(); // The next seek is for another match.
    // Whatever is not listed here is ignored, so that a newer server does no harm.
    if (type === "welcome") {
      keepToken(message.token, message.player.name);
      console.log(`connected to ${SERVER} as ${message.player.name}`);
      if (message.matches.length === 0) send("seek", seek);
      // Those that are not listed ended while we were away.
      for (const known of games.keys()) if (!message.matches.includes(known)) send("watch", { match: known });
    } else if (type === "challenge") {
      send("join", { match });
    } else if ((type === "state" || type === "ended") && outcome) {
      const result = outcome.winner === game?.you ? "won" : outcome.winner ? "lost" : "no result";
      if (game) console.log(`${SERVER}/m/${match}: ${result} as the ${game.you} (${outcome.reason})`);
      games.delete(match);
      if (games.size === 0) send("seek", seek);
    } else if (type === "state") {
      message.moves ??= (await fetchMoves(match)).slice(0, ply);
      games.set(match, message);
    } else if (type === "moved" && game) {
      game.moves[ply] = message.at; // By its number, since it may be a repeat.
    } else if (type === "your_turn" && game) {
      const options = legalCells(Object.assign(game, { angel: message.angel, time_ms: message.time_ms, ply }));
      if (options.length > 0) send("move", { match, ply, at: choose(game, options) });
      else send("resign", { match });
    } else if (type === "error") {
      const busy = code === "rate_limited" || code === "unavailable" || (code === "limit_reached" && re === "seek");
      if (busy) throw new Lost(message.message);
      if (code === "name_taken") signUp.name = `${NAME.slice(0, 27)}-${randomInt(10_000)}`;
      // A server may forget a player who never had a match.
      if (code === "bad_token" || code === "name_taken") send("hello", { ...signUp, token: tokens.shift() });
      else if (code === "no_such_match") games.delete(match);
      else if (re === "hello" || re === "seek") quit(message.message);
      else console.error(`refused: ${message.message}`);
    }
  }
}

/** The moves of a match that is too long for one message. @type {(match: string) => Promise<Cell[]>} */
async function fetchMoves(match) {
  const answer = await fetch(`${SERVER}/api/v1/matches/${match}?${JOIN}`).catch(() => null);
  const record = /** @type {Json | null | undefined} */ (await answer?.json().catch(() => null));
  if (!record?.moves) throw new Lost("cannot fetch a match's moves");
  return record.moves;
}

/** @param {string} why */
function quit(why) {
  console.error(why);
  process.exit(1);
}

mkdirSync(dirname(tokenFile(NAME)), { recursive: true, mode: 0o700 });
for (;;) {
  const socket = new WebSocket(`${SERVER.replace("http", "ws")}/api/v1/ws?${JOIN}`);
  // A connection can die unnoticed. The host decides how often the server pings, so we send pings of our own.
  let unanswered = 0;
  const watchdog = setInterval(() => {
    if (++unanswered > 3) socket.terminate();
    else if (socket.readyState === WebSocket.OPEN) socket.ping();
  }, 20_000);
  socket.on("pong", () => (unanswered = 0));
  let failure = /** @type {unknown} */ (null);
  socket.on("error", (error) => (failure = error));
  try {
    await once(socket, "open");
    await play(socket);
  } catch (error) {
    if (error !== failure && !(error instanceof Lost)) throw error; // A bug, most likely in `choose`.
    if (`${error}`.endsWith("response: 403")) quit(`${SERVER} is closed: put its join code in ANGEL_JOIN_CODE`);
    console.error(`${SERVER}: ${error}; trying again`);
  }
  clearInterval(watchdog);
  socket.terminate();
  await sleep(500 + 1000 * Math.random()); // Chance keeps a room full of bots from returning all at once.
}
