// A bad network heals, and doubles nothing. Every fault is made by the proxy in `network.js`.

import assert from "node:assert/strict";
import { mainFlow, PHONE, scenario } from "./harness.js";
import { atPly, button, headline, matchOf, painted, pointOf, press, sees, type } from "./steps.js";

const KING = { rules: { power: 1, escape: 8 }, moves: [[3, 3]] };
const plies = async (server, match) => (await server.get(`matches/${match}`)).moves.join(" ");

/** Opens a page whose timers run only when the test says so, once it has loaded. */
async function visitOnInventedTime(visit, address, as, heading) {
  const page = await visit(address, { as, prepare: (page) => page.clock.install() });
  await headline(page, heading);
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 1000);
  return page;
}

scenario("a move on a silently dead connection arrives within two seconds", async ({ server, visit, badNetwork }) => {
  const network = await badNetwork();
  const { path, match, angel } = await server.table(KING);
  const page = await visitOnInventedTime(visit, network.url + path, angel, "Your turn");
  network.freeze();
  await type(page, 1, [0, 1]);
  await page.clock.runFor(2000);
  await headline(page, "Devil's turn");
  assert.equal(await plies(server, match), "3,3 0,1");
});

scenario("on a short clock, the opponent's move gets past a dead connection", async ({ server, visit, badNetwork }) => {
  const network = await badNetwork();
  const { path, match, angel, play } = await server.table({ clock: { per_move_ms: 10_000 } });
  // The server's clock is real, so only the page's player is left on a short one.
  await server.asHost("POST", `matches/${match}`, { action: "add_time", side: "devil", ms: 600_000 });
  const page = await visitOnInventedTime(visit, network.url + path, angel, "Devil's turn");
  network.freeze();
  await play([3, 3]);
  await page.clock.runFor(4000);
  await atPly(page, 1);
});

scenario("a move whose answer is lost is played once", async ({ server, visit, badNetwork }) => {
  const network = await badNetwork();
  const { path, match, devil } = await server.table({ rules: { blocks: 2 } });
  const page = await visit(network.url + path, { as: devil });
  await headline(page, "Your turn");
  network.loseAnswers();
  await type(page, 0, [3, 3]);
  await headline(page, "Your turn: 1 block left");
  assert.equal(await plies(server, match), "3,3");
});

scenario("a move made while the socket is closing is sent on the next", async ({ server, visit, badNetwork }) => {
  const network = await badNetwork();
  const { path, match, angel } = await server.table(KING);
  const page = await visit(network.url + path, { as: angel });
  await headline(page, "Your turn");
  const point = await pointOf(page, [0, 1], 8);
  await network.beginClosing();
  await page.mouse.click(...point);
  await headline(page, "Devil's turn");
  assert.equal(await plies(server, match), "3,3 0,1");
});

mainFlow("a move that waits says so, and an outage is probed, not dialled", async ({ server, visit, badNetwork }) => {
  const network = await badNetwork();
  const { path, match, devil } = await server.table({ rules: KING.rules });
  const page = await visit(network.url + path, { as: devil });
  await headline(page, "Your turn");
  const before = network.requests.length;
  network.goDown();
  await page.mouse.click(...(await pointOf(page, [3, 3], 8)));
  await headline(page, "Sending your move");
  await sees(page, "(3, 3) is played as soon as it reaches the server.");
  await painted(page, await pointOf(page, [3, 3], 8), "devil");
  await page.mouse.click(...(await pointOf(page, [4, 4], 8)));
  await sees(page, "(4, 4) was not played: (3, 3) was already on its way.");

  await network.sawRequest(/presets$/, before);
  const dials = network.dials;
  await network.tried(2);
  assert.equal(network.dials, dials, network.requests.join(" "));
  network.heal();
  await headline(page, "Angel's turn");
  assert.equal(await plies(server, match), "3,3");
});

mainFlow("a page that loads during an outage opens when that ends", async ({ server, visit, badNetwork }) => {
  const network = await badNetwork();
  const { path } = await server.table(KING);
  for (const lost of [/lib\/dom\.js/, /pages\/match\.js/, /match\.css/, /^\/api\//]) {
    network.refuse(lost);
    const page = await visit(network.url + path);
    await sees(page, "The server cannot be reached.");
    network.heal();
    await headline(page, "Angel's turn");
    await page.close();
  }
});

scenario(
  "a history that failed to load is tried again, by hand or by itself",
  async ({ server, visit, badNetwork }) => {
    const network = await badNetwork();
    await server.table({ names: ["ada", "bob"] });
    network.refuse(/^\/api\/v1\/matches/);
    const page = await visit(`${network.url}history`);
    await sees(page, "The server cannot be reached.");
    network.heal();
    await press(page, "Try again");
    await sees(page, "ada");

    network.goDown();
    await page.getByLabel("Status").selectOption("ended");
    await button(page, "Try again").waitFor();
    network.heal();
    await sees(page, "No match fits.");
  },
);

scenario("a lifted ban reaches the open page", async ({ server, visit }) => {
  const ada = await server.player({ name: "ada" });
  const page = await visit("history", { as: ada });
  await button(page, "My matches").waitFor();
  await server.asHost("POST", "players/ada", { action: "ban" });
  await button(page, "My matches").waitFor({ state: "hidden" });
  await sees(page, /banned/);
  await server.asHost("POST", "players/ada", { action: "unban" });
  await button(page, "My matches").waitFor();
  await page.getByText(/banned/).waitFor({ state: "detached" });
});

scenario(
  "taps on start buttons make one match, while its page is slow to come",
  async ({ server, visit, badNetwork }) => {
    const network = await badNetwork();
    const page = await visit(network.url, PHONE);
    const points = [];
    for (const name of ["Play as the angel", "Play as the devil"]) {
      const { x, y } = await button(page, name).boundingBox();
      points.push([x + 20, y + 20]);
    }
    network.hold(/^\/m\//);
    await page.touchscreen.tap(...points[0]);
    await network.sawRequest(/^\/m\//);
    for (const point of [...points, ...points]) await page.touchscreen.tap(...point);
    network.heal();
    const match = await matchOf(page);
    const { matches } = await server.get("matches");
    assert.deepEqual(
      matches.map((record) => record.match),
      [match],
    );
  },
);

scenario("presses made offline are refused, and one whose answer was lost counts once", async (tools) => {
  const { server, visit, badNetwork } = tools;
  const network = await badNetwork();
  const ada = await server.player({ name: "ada" });
  const page = await visit(network.url, { as: ada });
  const count = async () => (await server.get("matches?player=ada")).matches.length;
  const refusal = "There is no connection; try again when it is back.";
  await press(page, "New match");
  await button(page, "Start").waitFor();
  network.goDown();
  for (const side of ["Devil", "Angel"]) {
    await page.getByRole("radio", { name: side }).check();
    await press(page, "Start");
    await sees(page, refusal);
  }
  await sees(page, "Reconnecting");
  network.heal();
  await page.getByText("Reconnecting").waitFor({ state: "detached" });
  assert.equal(await count(), 0);

  network.loseAnswers();
  await press(page, "Start");
  while ((await count()) === 0);
  network.goDown();
  await sees(page, refusal);
  network.heal();
  await press(page, "Start");
  await matchOf(page);
  assert.equal(await count(), 1);
});

scenario("a double tap on Pause pauses", async ({ server, visit }) => {
  const { path, match } = await server.table(KING);
  const page = await visit("host");
  await page.getByLabel("Host token").fill(server.run("host-token"));
  await press(page, "Sign in");
  await press(page, "Pause");
  // The second half of the double click lands on the button that has taken the first one's place.
  await button(page, "Resume").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.goto(`${server.url}${path}?ply=0`);
  await headline(page, "Paused by the host");
  const { interventions } = await server.get(`matches/${match}`);
  assert.equal(interventions.length, 1);
});
