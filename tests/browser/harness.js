// The real server and a real browser, for one test file. Any error in any page's console fails the test.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import WebSocket from "ws";
import { IS_FIREFOX, launch } from "./browsers.js";
import { Network } from "./network.js";

/** Only a test that is going to fail waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);
export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const phone = (width, height) => ({ viewport: { width, height }, hasTouch: true, isMobile: true });
export const PHONE = phone(375, 700);

const TARGET = process.env.CARGO_TARGET_DIR ?? new URL("../../target", import.meta.url).pathname;
const BINARY = path.join(TARGET, "debug", "angel-server");

/** What `angel solve` says of a position. */
export function solve(rules, moves) {
  const flags = ["--rules", JSON.stringify(rules), "--opening", JSON.stringify(moves), "--json"];
  return JSON.parse(execFileSync(path.join(TARGET, "debug", "angel"), ["solve", ...flags], { encoding: "utf8" }));
}

export class Server {
  folder = mkdtempSync(path.join(tmpdir(), "angel-browser-"));
  database = path.join(this.folder, "angel.db");
  url = "http://127.0.0.1:0/";

  /** Starts it, or starts it again on the same database and port. */
  async start(flags = []) {
    const where = ["--listen", new URL(this.url).host, "--database", this.database];
    this.process = spawn(BINARY, [...where, "--no-rate-limits", ...flags]);
    let log = "";
    this.process.stderr.on("data", (text) => (log += text));
    const died = once(this.process, "close").then(() => [null]);
    const [line] = await Promise.race([once(createInterface(this.process.stdout), "line"), died]);
    assert.ok(line, `the server did not start: ${log}`);
    this.url = `${line}/`;
    return this;
  }

  async kill() {
    if (this.process.kill("SIGKILL")) await once(this.process, "exit");
  }

  /** With a player, it is asked with that player's token. */
  async get(route, as) {
    const answer = await fetch(`${this.url}api/v1/${route}`, {
      headers: as && { authorization: `Bearer ${as.token}` },
    });
    assert.equal(answer.status, 200, route);
    return answer.json();
  }

  /** A subcommand on this server's database, and what it prints. */
  run(name, ...words) {
    return execFileSync(BINARY, [name, "--database", this.database, ...words], {
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  /** Loads a record, which takes a restart. */
  async import(record) {
    const file = path.join(this.folder, "import.json");
    writeFileSync(file, JSON.stringify(record));
    await this.kill();
    this.run("import", file);
    await this.start();
  }

  async asHost(method, route, body) {
    const headers = { authorization: `Bearer ${this.run("host-token")}`, "content-type": "application/json" };
    const answer = await fetch(`${this.url}api/v1/host/${route}`, { method, headers, body: JSON.stringify(body) });
    assert.ok(answer.ok, `${route}: ${answer.status}`);
    return answer.json();
  }

  /** A player with no browser. `ask` resolves with the direct answer, be it an error or not. */
  async player(hello = {}) {
    const socket = new WebSocket(`${this.url.replace("http", "ws")}api/v1/ws`);
    const askers = [];
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      askers[message.re]?.(message);
    };
    await once(socket, "open");
    const ask = (request) =>
      new Promise((resolve) => socket.send(JSON.stringify({ ...request, id: askers.push(resolve) - 1 })));
    async function must(request) {
      const answer = await ask(request);
      assert.notEqual(answer.type, "error", answer.message);
      return answer;
    }
    const { token, player } = await must({ type: "hello", ...hello });
    return { ask, must, token, ...player };
  }

  /** A match between two new players, with some plies made. */
  async table({ moves = [], names = [], ...settings } = {}) {
    const [angel, devil] = [await this.player({ name: names[0] }), await this.player({ name: names[1] })];
    const { match } = await angel.must({ type: "create", side: "angel", ...settings });
    let { ply, turn } = await devil.must({ type: "join", match });
    async function play(...cells) {
      ({ ply, turn } = await angel.must({ type: "watch", match }));
      for (const at of cells) ({ turn } = await { angel, devil }[turn].must({ type: "move", match, ply: ply++, at }));
    }
    await play(...moves);
    return { match, path: `m/${match}`, angel, devil, play };
  }
}

let browser;
after(async () => (await browser)?.close());

/**
 * A test with a server of its own. Its body is given:
 * - `server`;
 * - `visit(path, { as, prepare, ...device })`, which opens a page in a new browser profile, as a player if one is given;
 * - `tolerate(pattern)`, for the console errors that the test provokes;
 * - `badNetwork()`, which gives a `Network` in front of the server, and tolerates the errors of its faults.
 */
export function scenario(name, body, flags = []) {
  if (!IS_FIREFOX) mainFlow(name, body, flags);
}

/** A `scenario` that runs in Firefox too. */
export function mainFlow(name, body, flags = []) {
  test(name, async (t) => {
    const server = await new Server().start(flags);
    const [contexts, errors, tolerated] = [[], [], []];
    t.after(async () => {
      await Promise.all(contexts.map((context) => context.close()));
      await server.kill();
      rmSync(server.folder, { recursive: true });
    });

    async function visit(address, { as, prepare, ...device } = {}) {
      const url = new URL(address, server.url);
      const origins = as ? [{ origin: url.origin, localStorage: [{ name: "angel:/:token", value: as.token }] }] : [];
      const settings = { ...DESKTOP, reducedMotion: "reduce", storageState: { cookies: [], origins }, ...device };
      const context = await (await (browser ??= launch(2 * PATIENCE_MS))).newContext(settings);
      contexts.push(context);
      context.setDefaultTimeout(PATIENCE_MS);
      context.on("console", (line) => line.type() === "error" && errors.push(`${line.text()} ${line.location().url}`));
      context.on("weberror", (thrown) => errors.push(thrown.error().stack));
      const page = await context.newPage();
      await prepare?.(page);
      await page.goto(url.href);
      return page;
    }

    async function badNetwork() {
      const network = await new Network().start(server.url);
      t.after(() => network.stop());
      tolerated.push(/net::ERR_|WebSocket connection|establish a connection|was interrupted|Loading failed/);
      return network;
    }

    try {
      await body({ server, visit, badNetwork, tolerate: (pattern) => tolerated.push(pattern) });
    } finally {
      // An error in the console is the likeliest cause of any other failure, so it goes first.
      assert.deepEqual(
        errors.filter((error) => !tolerated.some((pattern) => pattern.test(error))),
        [],
      );
    }
  });
}
