// The page says what is true, in a player's words.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { mainFlow, PHONE, scenario } from "./harness.js";
import { TRAPPED } from "./matches.js";
import { atPly, headline, isInSight, press, sees } from "./steps.js";

mainFlow("the wait for an opponent is on nobody's clock, and both players see the same time", async (tools) => {
  const { server, visit } = tools;
  const WAIT_MS = 4000;
  const ada = await server.player();
  const { match } = await ada.must({ type: "create", side: "devil", clock: { initial_ms: 600_000, increment_ms: 0 } });
  const [maker, joiner] = [await visit(`m/${match}`, { as: ada }), await visit(`m/${match}`)];
  await headline(maker, "Waiting for an opponent");
  await headline(joiner, "A seat is open");
  await sleep(WAIT_MS);
  const beforeJoining = Date.now();
  await press(joiner, "Play as the angel");
  await headline(maker, "Your turn");
  await headline(joiner, "Devil's turn");

  for (const page of [maker, joiner]) {
    const face = (side) => page.getByRole("timer", { name: `The ${side}'s clock` });
    assert.equal(await face("angel").textContent(), "10:00");
    await face("devil").filter({ hasText: /^9:/ }).waitFor();
    const [minutes, seconds] = (await face("devil").textContent()).split(":").map(Number);
    // A face rounds down to the second.
    const spentMs = 600_000 - (60 * minutes + seconds + 1) * 1000;
    assert.ok(spentMs <= Date.now() - beforeJoining, `${spentMs} ms are gone`);
  }
  await ada.must({ type: "move", match, ply: 0, at: [3, 3] });
  const stopped = [];
  for (const page of [maker, joiner]) {
    await atPly(page, 1);
    stopped.push(await page.getByRole("timer", { name: "The devil's clock" }).textContent());
  }
  assert.equal(stopped[0], stopped[1]);
});

scenario("New match shows its refusal beside Start, in a player's words", async ({ visit, tolerate }) => {
  tolerate(/400.*bots\?rules=/);
  const page = await visit("./", PHONE);
  await press(page, "New match");
  await page.getByText("Change the rules").click();
  await page.getByLabel("Rounds").fill("5");
  await page.keyboard.press("Enter");
  const fault = page.getByRole("dialog").getByRole("alert");
  await fault.filter({ hasText: /^Escape is 7, but must be from 1 to 5/ }).waitFor();
  assert.ok(await isInSight(fault));

  await page.getByLabel("Rounds").fill("8");
  await page.getByLabel("The devil", { exact: true }).selectOption("planes");
  await page.getByLabel("Planes", { exact: true }).fill("99999999999");
  await page.keyboard.press("Enter");
  await sees(page, "That is not a possible value for “planes”.");
});

scenario("a link opens with a full stop after it, and a broken one says so plainly", async (tools) => {
  const { server, visit, tolerate } = tools;
  tolerate(/40[04]/);
  const { path } = await server.table({ ...TRAPPED, names: ["Ada L.", "bob"] });
  const page = await visit(`${path}.`);
  await headline(page, "The devil wins");
  await page.goto(`${server.url}${path}?ply=3).`);
  await atPly(page, 3);
  for (const [link, text] of [
    ["p/bob.", /^bob$/],
    ["p/Ada L..", /^Ada L\.$/],
    [path.slice(0, -2), "This link leads to no match"],
    ["histroy", "There is no page at this address."],
    ["leaderboard?only=robots", "That is not a possible value for “only”."],
  ]) {
    await page.goto(server.url + link);
    await sees(page, text);
  }
});

scenario("a program's failure is told, and not passed off as a resignation", async ({ server, visit }) => {
  const bot = await server.player();
  const { match } = await bot.must({ type: "create", side: "devil", opponent: { house: "random-angel" } });
  const page = await visit(`m/${match}`, PHONE);
  await headline(page, "Devil's turn");
  await bot.must({ type: "resign", match, failure: "crashed" });
  await sees(page, "The devil's program crashed.");
  await page.reload();
  await sees(page, "The devil's program crashed.");
});
