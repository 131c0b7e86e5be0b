// The puzzles, as a newcomer and a regular meet them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { scenario } from "./harness.js";
import { inspect, LOOKS } from "./looks.js";
import { SEESAW } from "./matches.js";
import { button, headline, press, sees } from "./steps.js";

const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();

/** Plays a cell through the coordinate box, once it is the player's turn. */
async function play(page, cell) {
  await button(page, "Hint").and(page.locator(":enabled")).or(button(page, "Show the move")).waitFor();
  await page.getByLabel("Cell", { exact: true }).fill(cell.join(", "));
  await page.keyboard.press("Enter");
  const [answer] = await Promise.all([page.waitForResponse(/attempt$/), page.keyboard.press("Enter")]);
  return answer.json();
}

/** Plays on to the end with moves that another visitor is hinted. */
async function finish(page, server, plies = []) {
  const url = `${server.url}api/v1/puzzles/${new URL(page.url()).searchParams.get("id")}/hint`;
  for (;;) {
    const { at } = await (await fetch(url, { method: "POST", body: JSON.stringify({ plies }) })).json();
    const { verdict, line } = await play(page, at);
    if (verdict !== "right") return headline(page, "Solved");
    plies = [...plies, at, ...line];
  }
}

scenario("a newcomer fails a lesson, sees why, and goes on to win by another move than the hint's", async (world) => {
  const page = await world.visit("./");
  await follow(page, "Puzzles");
  await headline(page, "The angel escapes in 2");
  await sees(page, "Lesson 1 of 12: The double threat");
  await play(page, [0, 6]);
  await headline(page, "(0, 6) loses");
  await sees(page, "He blocks (1, 7), and she cannot get out in time.");
  await page.getByRole("log").getByText("The devil blocks (1, 7).").waitFor({ state: "attached" });
  await press(page, "Previous ply");
  await page.getByRole("log").getByText("The angel flies to (0, 6).").waitFor({ state: "attached" });
  await press(page, "Try again");
  await finish(page, world.server);
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Save the proof")]);
  assert.equal(JSON.parse(readFileSync(await saved.path(), "utf8")).winner, "angel");
  await press(page, "Next puzzle");
  await sees(page, "Lesson 2 of 12");
  assert.equal(await page.getByRole("img", { name: "solved" }).count(), 1);

  await follow(page, "Stop the double threat");
  await headline(page, "The devil has three blocks that hold her");
  await press(page, "Hint");
  await sees(page, "Left alone, she escapes by the marked cells.");
  await press(page, "Show the move");
  const shown = await page.getByText(/^Play \(/).textContent();
  // The puzzle stores (1, 6) first.
  const other = shown === "Play (2, 7)." ? [1, 7] : [2, 7];
  const { verdict, line } = await play(page, other);
  assert.equal(verdict, "right");
  await finish(page, world.server, [other, ...line]);
});

for (const [device, colorScheme] of LOOKS) {
  const name = `a regular is rated and practises a mistake, at ${device.viewport.width} pixels, ${colorScheme}`;
  scenario(name, async ({ server, visit }) => {
    const { angel } = await server.table(SEESAW);
    const page = await visit("puzzles", { ...device, colorScheme, as: angel });
    const findings = [];
    const check = async (name) => findings.push(...(await inspect(page, `puzzle-${name}`, colorScheme)));
    await sees(page, "Lesson 1 of 12");
    await check("lesson");

    await follow(page, "Rated");
    await sees(page, "Your rating 1100");
    await finish(page, server);
    await sees(page, "1 of 1 puzzle solved.");
    await check("solved");
    const rating = await page.locator(".rating strong").textContent();
    assert.ok(Number(rating) > 1100);
    await follow(page, "Of the day");
    await page.waitForURL(`**/puzzles?id=${(await server.get("puzzles")).daily}`);
    await sees(page, `Your rating ${rating}`);
    await press(page, "Hint");
    await button(page, "Show the move").waitFor();
    await check("hint");

    await follow(page, "My mistakes");
    await headline(page, "The angel had a win here");
    await sees(page, "ply 5 of this match");
    await play(page, SEESAW.moves[5]);
    await headline(page, "(-2, -1) loses");
    await check("wrong");
    await press(page, "Next puzzle");
    await sees(page, "ply 7 of this match");
    await press(page, "Skip");
    await headline(page, "No mistakes to practise");
    assert.deepEqual(findings, []);
  });
}
