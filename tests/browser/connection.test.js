import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { scenario } from "./harness.js";
import { abort, atPly, button, headline, matchOf, press, sees, type } from "./steps.js";

scenario(
  "a restart and a reload heal by themselves, and a move made meanwhile is kept",
  async ({ server, visit, tolerate }) => {
    tolerate(/ERR_CONNECTION_|ERR_EMPTY_RESPONSE|WebSocket connection/);
    const { path, match, angel, devil } = await server.table({ moves: [[3, 3]] });
    const [hers, his] = [await visit(path, { as: angel }), await visit(path, { as: devil })];
    await headline(hers, "Your turn");
    await atPly(his, 1);

    await server.kill();
    await sees(hers, "Reconnecting");
    await type(hers, 1, [0, 2]);
    await server.start();
    await hers.getByText("Reconnecting").waitFor({ state: "detached" });
    await type(his, 2, [4, 4]);
    await atPly(hers, 3);
    await hers.reload();
    await type(hers, 3, [0, 4]);
    await atPly(his, 4);
    assert.deepEqual((await server.get(`matches/${match}`)).moves, [
      [3, 3],
      [0, 2],
      [4, 4],
      [0, 4],
    ]);
  },
);

scenario("a connection that went silent, as on a sleeping phone, is replaced", async ({ server, visit }) => {
  const { path, angel, play } = await server.table();
  const lines = [];
  async function prepare(page) {
    await page.clock.install();
    await page.routeWebSocket(/ws$/, (browserEnd) => {
      const line = { dead: false };
      lines.push(line);
      browserEnd.connectToServer().onMessage((message) => line.dead || browserEnd.send(message));
    });
  }
  const page = await visit(path, { as: angel, prepare });
  await headline(page, "Devil's turn");
  lines.at(-1).dead = true;
  await play([5, 5]);
  await page.clock.fastForward(21_000);
  await page.clock.fastForward(11_000);
  await headline(page, "Your turn");
  assert.ok(lines.length > 1);
});

/** Serves `upstream` under a path, and nothing anywhere else. */
async function proxy(prefix, upstream) {
  const { hostname, port } = new URL(upstream);
  const strays = [];
  const inner = (url) => (url.startsWith(prefix) || strays.push(url), url.slice(prefix.length - 1));
  const front = http.createServer((request, response) => {
    const onward = http.request({
      hostname,
      port,
      path: inner(request.url),
      headers: request.headers,
      method: request.method,
    });
    request.pipe(onward).on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    onward.on("error", () => response.destroy());
  });
  front.on("upgrade", (request, client) => {
    const onward = net.connect(port, hostname);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${inner(request.url)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    client.pipe(onward).pipe(client);
    for (const end of [client, onward]) end.on("error", () => (client.destroy(), onward.destroy()));
  });
  await once(front.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://angel.test:${front.address().port}${prefix}`, strays };
}

scenario("everything works under a sub-path, over plain HTTP", async ({ server, visit }) => {
  const { url, strays } = await proxy("/games/angel/", server.url);
  const page = await visit(url);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await press(page, "Invite a friend");
  await press(page, "Start");
  const match = await matchOf(page);
  assert.equal(await page.getByLabel("Invitation link").inputValue(), `${url}m/${match}`);
  assert.equal(await page.getByText("only on this machine").count(), 0);
  await press(page, "Copy");
  await button(page, "Copied").waitFor();

  const devil = await server.player({ name: "Žofia 中" });
  await devil.must({ type: "join", match });
  await devil.must({ type: "move", match, ply: 0, at: [5, 5] });
  await type(page, 1, [1, 1]);
  await atPly(page, 2);
  await page.getByRole("link", { name: "Žofia 中" }).click();
  await headline(page, "Žofia 中");
  await page.getByRole("link", { name: "History" }).click();
  await sees(page, "private");
  assert.deepEqual(strays, []);
});

scenario(
  "links use the public address",
  async ({ server, visit }) => {
    const ada = await server.player();
    const { match } = await ada.must({ type: "create" });
    const page = await visit(`m/${match}`, { as: ada });
    assert.equal(await page.getByLabel("Invitation link").inputValue(), `https://angel.example/play/m/${match}`);
  },
  ["--public-url", "https://angel.example/play"],
);

scenario("a closed server asks for its code once, and takes it from a link", async ({ server, visit, tolerate }) => {
  tolerate(/403|WebSocket connection/);
  await server.asHost("PUT", "join-code", { code: "open-sesame" });
  const page = await visit("./");
  const enter = async (code) => (await page.getByLabel("Join code").fill(code), press(page, "Enter"));
  await enter("guess");
  await sees(page, "That code is wrong");
  await enter("open-sesame");
  await press(page, "Invite a friend");
  await press(page, "Start");
  await matchOf(page);

  const friend = await visit(await page.getByLabel("Invitation link").inputValue());
  await press(friend, "Play as the devil");
  await headline(friend, "Your turn");
  assert.doesNotMatch(friend.url(), /sesame/);

  await server.asHost("PUT", "join-code", { code: "new-moon" });
  await abort(page);
  await enter("new-moon");
  await headline(page, "Match aborted");
});

scenario("a link to no match says so", async ({ visit, tolerate }) => {
  tolerate(/404/);
  const page = await visit("m/00000000-0000-4000-8000-000000000000");
  await headline(page, "This page cannot be shown");
});

scenario("a lost welcome and a lost answer to create cost no name and make one match", async ({ server, visit }) => {
  const toLose = new Set(["welcome", "state"]);
  const welcomed = new Set();
  const prepare = (page) =>
    page.routeWebSocket(/ws$/, (browserEnd) => {
      browserEnd.connectToServer().onMessage((message) => {
        const { type, player } = JSON.parse(message);
        if (type === "welcome") welcomed.add(player.id);
        if (toLose.delete(type)) browserEnd.close();
        else browserEnd.send(message);
      });
    });
  const page = await visit("", { prepare });
  const match = await page.evaluate(async () => {
    const { socket } = await import("./static/lib/socket.js");
    await socket.introduce("ada");
    return (await socket.request({ type: "create" })).match;
  });
  const { matches } = await server.get("matches?player=ada");
  assert.deepEqual([toLose.size, welcomed.size, matches.map((record) => record.match)], [0, 1, [match]]);
});
