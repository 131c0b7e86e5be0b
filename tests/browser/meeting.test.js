// Finding each other, slow games, privacy, and what a page says of a challenge or an abort.

import assert from "node:assert/strict";
import { phone, scenario } from "./harness.js";
import { inspect, LOOKS } from "./looks.js";
import { board, button, headline, matchOf, press, sees } from "./steps.js";

const DAY = { per_move_ms: 86_400_000 };

const titleIs = (page, pattern) =>
  page.waitForFunction((source) => RegExp(source).test(document.title), pattern.source);

scenario("two who choose Anyone meet, talk, and get one rematch by asking at once", async ({ server, visit }) => {
  const pages = [await visit("./"), await visit("./")];
  for (const page of pages) {
    await press(page, "New match");
    await page.getByLabel("Anyone").check();
  }
  await Promise.all(pages.map((page) => press(page, "Start")));
  const match = await matchOf(pages[0]);
  assert.equal(await matchOf(pages[1]), match);

  const [ada, bob] = pages;
  await ada.getByText("Say something").click();
  await press(ada, "Good luck");
  await sees(bob, ": Good luck");
  await server.asHost("POST", `matches/${match}`, { action: "adjudicate", winner: "angel" });
  await press(bob, "Good game");
  await ada.reload();
  await sees(ada, ": Good game");

  const buttons = await Promise.all(pages.map((page) => button(page, "Rematch, sides swapped").elementHandle()));
  await Promise.all(buttons.map((handle) => handle.evaluate((element) => element.click())));
  const rematch = await matchOf(ada, match);
  assert.equal(await matchOf(bob, match), rematch);

  const { players } = await server.get(`matches/${rematch}`);
  await press(ada, "Abort");
  await sees(ada.getByRole("dialog"), "counts for nobody");
  assert.equal((await server.get(`matches/${rematch}`)).status, "playing");
  await press(ada.getByRole("dialog"), "Abort");
  await sees(ada, "You aborted the match");
  await sees(bob, RegExp(`(${players.angel.name}|${players.devil.name}) aborted the match`));
});

scenario("every page counts the matches that wait, and alerts once a turn if asked", async ({ server, visit }) => {
  const { match, angel, devil, play } = await server.table({ names: ["ada", "bob"], clock: DAY });
  const prepare = (page) =>
    page.addInitScript(() => {
      const note = (what) => (sessionStorage.alerts = `${sessionStorage.alerts ?? ""}${what}|`);
      document.hasFocus = () => false;
      OscillatorNode.prototype.start = () => note("note");
      OscillatorNode.prototype.stop = () => {};
      window.Notification = class extends EventTarget {
        static permission = "granted";
        static requestPermission = async () => "granted";
        constructor(title, { body }) {
          super();
          note(body);
        }
      };
    });
  const page = await visit("history", { as: angel, prepare });
  const alertsAre = (text) => page.waitForFunction((text) => sessionStorage.alerts === text, text);
  await press(page, "ada");
  await page.getByLabel("Play a sound").check();
  await page.getByLabel("Show a notification").check();
  await press(page, "Close");
  await page.evaluate(() => sessionStorage.clear());

  await play([3, 4]);
  await titleIs(page, /^\(1\) History/);
  await alertsAre("note|note|Your turn against bob.|");
  await page.goto(`${server.url}tour`);
  await sees(page.getByRole("banner"), "1 waiting");
  const challenge = await devil.must({ type: "create", opponent: { player: "ada" }, clock: DAY });
  await titleIs(page, /^\(2\) /);
  await alertsAre("note|note|Your turn against bob.|note|note|bob challenges you.|");

  await devil.must({ type: "abort", match: challenge.match });
  await page.getByRole("link", { name: /^1 waiting/ }).click();
  assert.equal(await matchOf(page), match);
  await titleIs(page, /^\(1\) Your turn/);
  await play([0, 1]);
  await titleIs(page, /^Devil's turn/);
});

scenario("a challenge shows its own terms, and its challenger hears how it ended", async ({ server, visit }) => {
  const { match, path, angel: ada, devil: bob } = await server.table({ names: ["ada", "bob"] });
  await bob.must({ type: "resign", match });
  const page = await visit(path, { as: ada });
  await headline(page, "You win");
  const hasty = { type: "create", side: "angel", opponent: { player: "ada" }, clock: { per_move_ms: 10_000 } };
  const trick = await bob.must(hasty);
  await sees(page, "bob challenges you to play the devil: classic, 10 s a move.");
  assert.equal(await button(page, "Accept the rematch").count(), 0);
  await bob.must({ type: "abort", match: trick.match });
  await bob.must({ type: "rematch", match });
  await sees(page, "bob offers a rematch, with you as the devil: classic, 5 min a move.");
  await press(page, "Decline");

  await page.goto(server.url);
  await sees(page, "Angel won by resignation");
  async function challenge() {
    const { match } = await ada.must({ type: "create", opponent: { player: "bob" } });
    await page.locator(`a[href="m/${match}"]`).waitFor();
    return match;
  }
  await bob.must({ type: "abort", match: await challenge() });
  await sees(page, "bob declined your challenge.");
  const unheard = await challenge();
  await page.goto("about:blank");
  await bob.must({ type: "abort", match: unheard });
  await page.goto(`${server.url}tour`);
  await sees(page, "bob declined your challenge.");
  await page.goto(`${server.url}m/${unheard}`);
  await headline(page, "Challenge declined");

  const silent = await ada.must({ type: "create", side: "angel", clock: { per_move_ms: 100 } });
  await bob.must({ type: "join", match: silent.match });
  await page.goto(`${server.url}m/${silent.match}`);
  await sees(page, "bob made no first move in time.");
});

scenario("a match from a private one is private, and any new one can be", async ({ server, visit }) => {
  const moves = [
    [3, 4],
    [0, 1],
  ];
  const { match, path, angel, devil } = await server.table({ private: true, moves });
  await devil.must({ type: "resign", match });
  const page = await visit(path, { as: angel });
  const privacy = page.getByRole("checkbox", { name: /^Private/ });
  const saysPrivate = () => sees(page.getByRole("region", { name: "Status" }), /^Private$/);
  await saysPrivate();
  await page.getByRole("button", { name: /^Play from/ }).click();
  assert.ok(await privacy.isChecked());
  await press(page, "Start");
  await matchOf(page, match);
  await saysPrivate();

  for (const [opener, action] of [
    ["New match", "Start"],
    ["Watch two bots", "Watch"],
  ]) {
    await page.goto(server.url);
    await press(page, opener);
    await privacy.check();
    await press(page, action);
    await saysPrivate();
  }
  assert.deepEqual((await server.get("matches")).matches, []);
});

scenario("the header, a player's ratings and the account fit every screen", async ({ server, visit }) => {
  const name = "Wolfgang Amadeus of the Far Nort";
  const [ada, bob] = [await server.player({ name }), await server.player({ name: "bob" })];
  async function start(side, settings) {
    const { match } = await ada.must({ type: "create", side, ...settings });
    await bob.must({ type: "join", match });
    return match;
  }
  let block = 3;
  async function lose(loser, side, settings) {
    const match = await start(side, settings);
    const [angel, devil] = side === "angel" ? [ada, bob] : [bob, ada];
    await devil.must({ type: "move", match, ply: 0, at: [block++, 0] });
    await angel.must({ type: "move", match, ply: 1, at: [0, 1] });
    await loser.must({ type: "resign", match });
  }
  for (const loser of [bob, bob, ada, bob]) await lose(loser, "angel");
  await lose(ada, "devil", { rules: "king" });
  const match = await start("devil", { clock: DAY, private: true });
  await bob.must({ type: "say", match, phrase: "good_luck" });

  const faults = [];
  for (const [device, colorScheme] of LOOKS) {
    const page = await visit(`p/${ada.id}`, { as: ada, colorScheme, ...device });
    await sees(page.getByRole("banner"), "1 waiting");
    await page.getByRole("img", { name: /^From 1500 to 1[5-9]/ }).click();
    await sees(page, "+162");
    if (await button(page, "Menu").isVisible()) await press(page, "Menu");
    await page.getByRole("link", { name: "History", exact: true }).waitFor();
    faults.push(...(await inspect(page, "ratings", colorScheme)));
    await press(page, name);
    await sees(page, "Play a sound");
    faults.push(...(await inspect(page, "account", colorScheme)));
    await page.goto(`${server.url}m/${match}`);
    await board(page).waitFor();
    await page.getByText("Say something").click();
    faults.push(...(await inspect(page, "remarks", colorScheme)));
  }
  assert.deepEqual(faults, []);

  const page = await visit("history", { as: ada, ...phone(360, 640) });
  await sees(page.getByRole("banner"), "1 waiting");
  await press(page, "Menu");
  const overflow = await page.getByRole("banner").evaluate((header) => {
    const parts = [header, ...header.querySelectorAll("*")];
    const sizes = parts.map((part) => parseFloat(getComputedStyle(part).fontSize));
    parts.forEach((part, index) => (part.style.fontSize = `${2 * sizes[index]}px`));
    return header.scrollWidth - header.clientWidth;
  });
  assert.equal(overflow, 0, "with text twice as large");
});
