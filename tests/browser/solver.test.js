// What the solver gives the pages: values, mistakes, fair games and levels.

import assert from "node:assert/strict";
import { PHONE, scenario, solve } from "./harness.js";
import { SEESAW } from "./matches.js";
import { abort, atPly, button, headline, matchOf, painted, pointOf, press, sees } from "./steps.js";

const cellText = (cell) => `(${cell.join(", ")})`;

/** Presses "Play from here" and "Start", and gives the new match's record. */
async function retry(page, server, match) {
  await press(page, "Play from here");
  await press(page, "Start");
  return server.get(`matches/${await matchOf(page, match)}`);
}

scenario("a replay marks every mistake, and draws the move that kept the win", async ({ server, visit }) => {
  const { path, match } = await server.table(SEESAW);
  const { mistakes, values } = await server.get(`matches/${match}/analysis`);
  assert.deepEqual(new Set(mistakes.map(({ side }) => side)), new Set(["angel", "devil"]));
  const page = await visit(path);
  const bar = page.getByRole("group", { name: "Who wins" });
  await bar.waitFor();
  assert.equal(await bar.getByRole("img").count(), values.length);
  assert.equal(await bar.getByRole("button").count(), mistakes.length);
  assert.equal(await page.getByRole("button", { name: /, a mistake$/ }).count(), mistakes.length);

  for (const { ply, side, at } of mistakes) {
    await press(bar, `The ${side}'s mistake, ply ${ply}`);
    await atPly(page, ply);
    await sees(page, `Won for the ${side}`);
    await sees(page, `The better move, ${cellText(at)}`);
    await sees(page, side === "angel" ? "The cells that her escape needs" : "The blocks that hold her");
    // The middle of the cell has the star.
    await painted(page, await pointOf(page, [at[0], at[1] - 0.4], SEESAW.rules.escape), "plan");
  }
});

scenario("another try starts before the mistake, from the end or from the move list", async ({ server, visit }) => {
  const { path, match } = await server.table(SEESAW);
  const { mistakes } = await server.get(`matches/${match}/analysis`);
  const page = await visit(path);
  await page.getByRole("button", { name: `Last chance at ply ${mistakes.at(-1).ply}.` }).waitFor();
  assert.equal((await retry(page, server, match)).given, mistakes.at(-1).ply);

  for (const [index, { ply, side }] of mistakes.entries()) {
    await page.goto(server.url + path);
    await page
      .getByRole("button", { name: /, a mistake$/ })
      .nth(index)
      .click();
    await atPly(page, ply + 1);
    const again = await retry(page, server, match);
    assert.deepEqual([again.given, again.players[side].bot], [ply, false]);
    await abort(page);
    await headline(page, "Match aborted");
  }
});

scenario("a match that was lost from the start says so, and where to resist", async ({ server, visit }) => {
  // She is one round short, and never threatens anything.
  const rules = { power: 1, escape: 7, rounds: 7 };
  const table = await server.table({ rules });
  const moves = [];
  for (const step of [
    [0, 1],
    [0, 0],
  ]) {
    const [block] = solve(rules, moves).line;
    moves.push(block, step);
    await table.play(block, step);
  }
  await table.angel.must({ type: "resign", match: table.match });
  const { resistance } = (await server.get(`matches/${table.match}/analysis`)).lost_from_start;
  const page = await visit(table.path);
  await sees(page, "The angel never had a win");
  await page.getByRole("button", { name: `Best resistance at ply ${resistance.ply}.` }).click();
  await sees(page, `The better move, ${cellText(resistance.at)}`);
});

scenario("one tap gives a side that can win, and a win is remembered as the next level", async ({ server, visit }) => {
  const { presets } = await server.get("presets");
  const ada = await server.player({ name: "ada" });
  const phone = await visit("./", { ...PHONE, as: ada });
  await button(phone, "Play as the devil").tap();
  const asDevil = await server.get(`matches/${await matchOf(phone)}`);
  assert.equal(presets.find(({ name }) => name === asDevil.preset).winner, "devil");
  assert.equal(asDevil.players.angel.name, "house:level-1-angel");
  await ada.must({ type: "abort", match: asDevil.match });

  await phone.goto(server.url);
  await button(phone, "Play as the angel").tap();
  const match = await matchOf(phone);
  await sees(phone, "With best play the angel wins, but only just.");
  for (let ply = 1, outcome = null; !outcome; ply += 2) {
    await atPly(phone, ply);
    const { rules, moves } = await server.get(`matches/${match}`);
    ({ outcome } = await ada.must({ type: "move", match, ply, at: solve(rules, moves).line[0] }));
  }
  await headline(phone, "You win");
  await button(phone, "Next: Level 2").tap();
  const next = await matchOf(phone, match);
  assert.equal((await server.get(`matches/${next}`)).players.devil.name, "house:level-2-devil");
  await ada.must({ type: "abort", match: next });

  await phone.goto(server.url);
  await sees(phone, "Level 2");
  await button(phone, "Play as the angel").tap();
  assert.equal((await server.get(`matches/${await matchOf(phone)}`)).players.devil.name, "house:level-2-devil");
});

scenario("the form puts fair games first, and offers levels only where they can play", async ({ server, visit }) => {
  const fair = (await server.get("presets")).presets.find(({ fair }) => fair);
  const page = await visit("./");
  await press(page, "New match");
  const game = page.getByLabel("Game");
  const bot = page.getByLabel("Bot", { exact: true });
  assert.equal(await game.getByRole("option").first().getAttribute("value"), fair.name);
  assert.deepEqual([await game.inputValue(), await bot.inputValue()], [fair.name, "level-1-devil"]);
  await game.selectOption("king");
  await sees(page, "With best play the devil wins.");
  await game.selectOption("classic");
  await bot.getByRole("option", { name: "master-devil" }).waitFor({ state: "detached" });
  assert.equal(await bot.inputValue(), "casual-devil");
});

scenario("an imported record is reviewed though it is unfinished", async ({ server, visit }) => {
  const { match } = await server.table({ ...SEESAW, moves: SEESAW.moves.slice(0, -2) });
  const record = { ...(await server.get(`matches/${match}`)), match: crypto.randomUUID() };
  await server.import(record);
  const page = await visit(`m/${record.match}`);
  await page.getByRole("group", { name: "Who wins" }).waitFor();
});
