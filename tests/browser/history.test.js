import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { mainFlow, scenario } from "./harness.js";
import { button, press, sees } from "./steps.js";

const shows = (page, rows) =>
  page.waitForFunction((rows) => document.querySelectorAll(".list:not([aria-busy]) a").length === rows, rows);

mainFlow("the history filters, pages and exports, and a player's page adds up", async ({ server, visit }) => {
  const [ada, bob, cy] = await Promise.all(["ada", "bob", "cy"].map((name) => server.player({ name })));
  async function resigned(angel, devil, rules, loser) {
    const { match } = await angel.must({ type: "create", side: "angel", rules });
    await devil.must({ type: "join", match });
    await loser.must({ type: "resign", match });
  }
  await resigned(ada, bob, "king", bob);
  await resigned(ada, bob, "king", ada);
  await resigned(ada, bob, "siege", bob);
  await resigned(bob, ada, "king", bob);
  await resigned(ada, cy, "king", cy);
  for (let extra = 0; extra < 21; extra++) await resigned(bob, cy, "narrow", cy);

  const page = await visit("history");
  const enter = async (label, text) => (
    await page.getByLabel(label, { exact: true }).fill(text),
    page.keyboard.press("Enter")
  );
  await shows(page, 25);
  await press(page, "Show more");
  await shows(page, 26);
  assert.equal(await button(page, "Show more").isVisible(), false);
  await enter("Player", "ada");
  await shows(page, 5);
  await enter("Opponent", "bob");
  await shows(page, 4);
  for (const [label, value, rows] of [
    ["Player's side", "angel", 3],
    ["Preset", "king", 2],
    ["Winner", "devil", 1],
    ["Reason", "trapped", 0],
    ["Reason", "resigned", 1],
  ]) {
    await page.getByLabel(label).selectOption(value);
    await shows(page, rows);
  }
  await enter("To (UTC)", "2001-01-01");
  await sees(page, "No match fits.");
  await enter("To (UTC)", "");
  await enter("From (UTC)", "2001-01-01");
  await page.reload();
  await shows(page, 1);
  const exported = await fetch(await page.getByRole("link", { name: "JSON Lines" }).getAttribute("href"));
  assert.deepEqual((await exported.json()).outcome, { winner: "devil", reason: "resigned" });

  await page.goto(`${server.url}p/ada`);
  await page.getByRole("row", { name: "All 3–1 1–0" }).waitFor();
  await page.getByRole("link", { name: "2–1" }).click();
  await page.waitForURL(/history/);
  await shows(page, 3);
});

scenario("the history finds a part of a name and one's own matches, and exports what was just typed", async (tools) => {
  const { server, visit } = tools;
  const { angel: ada } = await server.table({ names: ["Ada Lovelace", "bob"] });
  const { angel: cy } = await server.table({ names: ["cy", "dee"] });
  const { match } = await cy.must({ type: "create", opponent: { house: "kloster" } });
  await ada.must({ type: "create", private: true });
  const page = await visit("history", { as: ada });
  const player = page.getByLabel("Player", { exact: true });
  await shows(page, 4);

  await player.pressSequentially("kloster");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "JSON Lines" }).click({ delay: 100 }),
  ]);
  assert.equal(JSON.parse(await readFile(await download.path(), "utf8")).match, match);
  await shows(page, 1);

  await player.fill("love");
  await shows(page, 2);
  const { width, height } = await player.boundingBox();
  await player.click({ position: { x: width - 17, y: height / 2 } });
  assert.equal(await player.inputValue(), "", "the click lands on the field's ×");
  await shows(page, 4);

  await press(page, "My matches");
  await shows(page, 2);
  await sees(page, "private");
  assert.equal(new URL(page.url()).search, "?player=Ada+Lovelace");
});

scenario("the history says which filters of its address it left out", async ({ server, visit }) => {
  await server.table();
  const unknown = ["reason=trapt", "playr=ada", "side=angel", "contest=7", "since=yesterday"];
  const page = await visit(`history?${unknown.join("&")}&winner=&status=playing.`);
  await page
    .getByText(`Not understood, and so left out of this search: ${unknown.join(", ")}`, { exact: true })
    .waitFor();
  await shows(page, 1);
  assert.equal(new URL(page.url()).search, "?status=playing");
});
