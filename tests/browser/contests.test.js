// What can go wrong on a contest's evening: clocks, the join code, the projector and the host's own slips.

import assert from "node:assert/strict";
import { PHONE, scenario } from "./harness.js";
import { answer, signIn, until } from "./hosting.js";
import { inspect } from "./looks.js";
import { button, headline, matchOf, press, sees, type } from "./steps.js";

const HOUR_MS = 3_600_000;

/** An open contest of these players, and a way for the host to act on it. */
async function contestOf(server, players, wish = {}) {
  const { id } = await server.asHost("POST", "contests", { name: "Club night", rules: "king", seed: 1, ...wish });
  const act = (action) => server.asHost("POST", `contests/${id}`, action);
  for (const { name } of players) await act({ action: "enter", player: name });
  return { id, path: `c/${id}`, act };
}

async function adjudicateLeg(server, id, leg, winner) {
  const { pairings } = await until(server, id, ({ pairings }) => pairings[0].legs.length === leg);
  await server.asHost("POST", `matches/${pairings[0].legs.at(-1).match}`, { action: "adjudicate", winner });
}

const twoPlayers = (server) => Promise.all(["Ada", "Bob"].map((name) => server.player({ name })));

scenario("an entrant sees the time that it has, and is led to the second leg", async ({ server, visit }) => {
  const players = await twoPlayers(server);
  const { id, path, act } = await contestOf(server, players, { clock: { per_move_ms: 1_200_000 }, wait_ms: 600_000 });
  const { pairings } = await act({ action: "start" });
  // The first angel's clock stands still, since the devil is to move.
  const page = await visit(path, { as: players[pairings[0].first - 1] });
  const first = await matchOf(page);
  const clock = page.getByRole("timer", { name: "The angel's clock" });
  assert.equal(await clock.innerText(), "10:00");
  await server.asHost("POST", `matches/${first}`, { action: "add_time", side: "angel", ms: 60_000 });
  await clock.getByText("11:00").waitFor();

  await adjudicateLeg(server, id, 1, "angel");
  await page.getByRole("link", { name: "Play your next match" }).waitFor();
  await page.goto(server.url + path);
  const second = await matchOf(page, first);
  await headline(page, "Your turn");
  await page.goto(server.url + path);
  await sees(page, "is under way");
  assert.ok((await page.getByRole("link", { name: "Play your match" }).getAttribute("href")).endsWith(second));
});

scenario(
  "a closed server lets its host in, and the projector follows the code",
  async ({ server, visit, tolerate }) => {
    tolerate(/WebSocket|403/);
    const { path } = await contestOf(server, []);
    await server.asHost("PUT", "join-code", { code: "owls" });
    const host = await visit("host");
    await signIn(server, host);
    assert.equal(await host.getByLabel("Join code").inputValue(), "owls");

    await host.goto(`${server.url}${path}?projector`);
    const pupil = await visit(`${path}?projector&join=owls`);
    await sees(host, "join=owls");
    await sees(pupil, "join=owls");
    await server.asHost("PUT", "join-code", { code: "larks" });
    await answer(pupil, "Enter", { "Join code": "larks" });
    for (const page of [host, pupil]) {
      await sees(page, "join=larks");
      const picture = new URL(await page.getByAltText("The link as a QR code").getAttribute("src"));
      assert.equal(picture.searchParams.get("text"), `${server.url}${path}?join=larks`);
    }

    await pupil.goto(`${server.url}${path}?join=owls`);
    await headline(pupil, "Club night");
    await server.asHost("PUT", "join-code", { code: "wrens" });
    await pupil.goto(`${server.url}${path}?join=wrens`);
    await headline(pupil, "Club night");
  },
);

scenario("a new code waits for the end of a match", async ({ server, visit, tolerate }) => {
  tolerate(/WebSocket|403/);
  const table = await server.table();
  const page = await visit(table.path, { as: table.devil });
  await headline(page, "Your turn");
  await server.asHost("PUT", "join-code", { code: "owls" });
  // This makes the page ask over HTTP for the match's record, which is refused.
  const refused = page.waitForResponse((response) => response.status() === 403);
  await server.asHost("POST", `matches/${table.match}`, { action: "add_time", side: "devil", ms: 1000 });
  await refused;
  await type(page, 0, [5, 5]);
  await headline(page, "Angel's turn");
  assert.equal(await page.getByRole("dialog").count(), 0);
  await table.angel.must({ type: "resign", match: table.match });
  await answer(page, "Enter", { "Join code": "owls" });
  await headline(page, "You win");
});

scenario("an entrant gives a new code between two legs, and plays on", async ({ server, visit, tolerate }) => {
  tolerate(/WebSocket|403/);
  const ada = await server.player({ name: "Ada" });
  const { path, act } = await contestOf(server, []);
  await act({ action: "enter", player: ada.name });
  await act({ action: "yardstick", angel: "casual-angel", devil: "casual-devil" });
  await act({ action: "start" });
  const page = await visit(path, { as: ada });
  const first = await matchOf(page);
  await page.getByRole("timer", { name: "The angel's clock" }).waitFor();
  await server.asHost("PUT", "join-code", { code: "owls" });
  await server.asHost("POST", `matches/${first}`, { action: "adjudicate", winner: "angel" });
  await answer(page, "Enter", { "Join code": "owls" });
  await page.getByRole("link", { name: "Play your next match" }).click();
  await matchOf(page, first);
  await headline(page, "Your turn");
});

scenario("the host removes nobody by a slip, and corrects a result", async ({ server, visit }) => {
  const { id, path, act } = await contestOf(server, await twoPlayers(server), { format: "swiss", rounds: 5 });
  await act({ action: "start" });
  const host = await visit("host", PHONE);
  await signIn(server, host);
  await host.goto(server.url + path);
  await sees(host, "Only 1 of the 5 rounds can be played");
  await press(host, "Remove…");
  await button(host.getByRole("dialog"), "Remove").click();
  assert.equal(await host.locator("select:invalid").count(), 1);
  await press(host, "Close");

  for (const leg of [1, 2]) await adjudicateLeg(server, id, leg, "angel");
  await sees(host, "share first place");
  const correct = async (result) => {
    await press(host, "Correct a result…");
    await host.getByLabel("Entrant", { exact: true }).selectOption("Ada");
    await host.getByLabel("Opponent").selectOption("Bob");
    await host.getByLabel("The right result").selectOption(result);
    assert.deepEqual(await inspect(host, "correction", "light"), []);
    await answer(host, "Correct");
  };
  await correct("Bob wins");
  await host.getByRole("heading", { name: "Bob wins" }).waitFor();
  await sees(host, "corrected by the host");
  assert.deepEqual(await inspect(host, "corrected", "light"), []);
  await correct("As it was played");
  await sees(host, "share first place");
});

scenario("the projector shows every entrant", async ({ server, visit }) => {
  const showsAll = (size) => {
    const boxes = [...document.querySelectorAll(".entrant")].map((name) => name.getBoundingClientRect());
    return (
      boxes.filter(({ width, right, bottom }) => width && right <= innerWidth && bottom <= innerHeight).length === size
    );
  };
  const page = await visit("./");
  const players = [];
  for (const size of [14, 28]) {
    while (players.length < size) players.push(await server.player({ name: `Alexandra Pupil ${players.length + 1}` }));
    const { path, act } = await contestOf(server, players, { format: "swiss", clock: { per_move_ms: HOUR_MS } });
    await page.goto(`${server.url}${path}?projector`);
    for (const [stage, text] of Object.entries({ open: `${size} entrants`, running: "decided" })) {
      if (stage === "running") await act({ action: "start" });
      await sees(page, text);
      for (const [width, height] of [
        [1920, 1080],
        [1024, 768],
      ]) {
        await page.setViewportSize({ width, height });
        await page.waitForFunction(showsAll, size);
      }
      assert.deepEqual(await inspect(page, `projector-${size}-${stage}`, "light"), []);
    }
  }
});
