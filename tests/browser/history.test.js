import assert from "node:assert/strict";
import { mainFlow } from "./harness.js";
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
