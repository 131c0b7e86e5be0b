// A bad network: a TCP proxy in front of a test's server, whose faults the test chooses.

import { EventEmitter, once } from "node:events";
import net from "node:net";

/** A WebSocket frame that begins the closing handshake, with code 1001. */
const CLOSE_FRAME = Buffer.from([0x88, 2, 0x03, 0xe9]);

export class Network extends EventEmitter {
  /** The path of each request that the browser has tried, whatever became of it. */
  requests = [];
  #lines = new Set();
  /** Requests whose path fits this are cut off. */
  #refused = null;
  /** Requests whose path fits this wait. */
  #held = null;
  #listener = net.createServer((browser) => this.#accept(browser));
  #upstream;

  /** @param {string} upstream The server's address. */
  async start(upstream) {
    this.#upstream = new URL(upstream);
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#listener.address().port}/`;
    return this;
  }

  stop() {
    this.#listener.close();
    this.cut();
  }

  /** How many WebSockets the browser has tried to open. */
  get dials() {
    return this.requests.filter((path) => path.startsWith("/api/v1/ws")).length;
  }

  /** Resolves once the browser has tried so many more requests. */
  async tried(count) {
    for (let seen = 0; seen < count; seen++) await once(this, "request");
  }

  /** Resolves once the browser has tried a request whose path fits, leaving out so many first ones. */
  async sawRequest(pattern, skipped = 0) {
    while (!this.requests.slice(skipped).some((path) => pattern.test(path))) await this.tried(1);
  }

  /** Breaks every connection, so that both ends know. */
  cut() {
    for (const line of this.#lines) line.destroy();
  }

  /** Every connection loses all that is sent from now on, and nobody is told. New ones work. */
  freeze() {
    for (const line of this.#lines) line.passesUp = line.passesDown = false;
  }

  /** Like `freeze`, but what the browser sends still arrives. */
  loseAnswers() {
    for (const line of this.#lines) line.passesDown = false;
  }

  /** Leaves every WebSocket closing: the browser answers a Close, and the connection then stays open and silent. */
  async beginClosing() {
    const sockets = [...this.#lines].filter((line) => line.isWebSocket);
    this.freeze();
    for (const { browser } of sockets) browser.write(CLOSE_FRAME);
    await Promise.all(sockets.map(({ browser }) => once(browser, "data")));
  }

  refuse(pattern) {
    this.#refused = pattern;
  }

  hold(pattern) {
    this.#held = pattern;
  }

  goDown() {
    this.refuse(/./);
    this.cut();
  }

  /** Ends `refuse`, `hold` and `goDown`. */
  heal() {
    this.#refused = this.#held = null;
    this.emit("healed");
  }

  #accept(browser) {
    const server = net.connect(this.#upstream.port, this.#upstream.hostname);
    const line = { browser, passesUp: true, passesDown: true, isWebSocket: false };
    line.destroy = () => {
      this.#lines.delete(line);
      browser.destroy();
      server.destroy();
    };
    this.#lines.add(line);
    browser.on("data", async (bytes) => {
      const path = /^[A-Z]+ (\/\S*) HTTP\/1/.exec(bytes.toString("latin1"))?.[1];
      if (path) {
        line.isWebSocket = path.startsWith("/api/v1/ws");
        this.requests.push(path);
        this.emit("request", path);
        if (this.#refused?.test(path)) return line.destroy();
        if (this.#held?.test(path)) await once(this, "healed");
      }
      if (line.passesUp) server.write(bytes);
    });
    server.on("data", (bytes) => line.passesDown && browser.write(bytes));
    browser.on("close", line.destroy);
    server.on("close", () => line.passesDown && browser.end());
    for (const end of [browser, server]) end.setNoDelay().on("error", () => {});
  }
}
