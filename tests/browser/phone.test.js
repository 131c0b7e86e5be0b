// Playing on a small screen, upright and on its side.

import assert from "node:assert/strict";
import { phone, scenario } from "./harness.js";
import { SEESAW } from "./matches.js";
import { atPly, board, headline, isInSight, painted, pointOf, sees } from "./steps.js";

const SCREENS = [
  phone(320, 568),
  phone(390, 844),
  phone(844, 390),
  phone(568, 320),
  { viewport: { width: 1024, height: 700 } },
];

scenario("on every screen the board and both clocks are in sight, whatever notice there is", async (tools) => {
  const { server, visit } = tools;
  const { path, angel, devil } = await server.table({ rules: "guard", names: ["ada", "bob"] });
  await angel.must({ type: "create", opponent: { player: "bob" } });
  const page = await visit(path, { as: devil, ...SCREENS[0] });
  await headline(page, "Your turn");
  await sees(page, "ada challenges you");
  const clocks = await page.getByRole("timer").all();
  for (const { viewport } of SCREENS) {
    await page.setViewportSize(viewport);
    for (const clock of clocks) assert.ok(await isInSight(clock), JSON.stringify(viewport));
  }
  for (const { viewport } of SCREENS.slice(0, 4)) {
    await page.setViewportSize(viewport);
    const { width, height } = await board(page).boundingBox();
    assert.ok(await isInSight(board(page)), JSON.stringify(viewport));
    assert.ok(Math.min(width, height) >= 0.9 * Math.min(viewport.width, viewport.height), JSON.stringify(viewport));
  }
});

scenario("no coordinate covers the gold of the one-tap game", async ({ server, visit }) => {
  const targets = [
    [-8, 0],
    [0, -8],
    [-8, -4],
    [4, -8],
    [-8, 8],
    [8, -8],
  ];
  const { path } = await server.table({
    rules: { power: 1, escape: 8, blocks: 8 },
    moves: [...targets, [3, 3], [4, 4], [0, 1], [5, 5]],
  });
  const page = await visit(path, phone(390, 844));
  await atPly(page, 10);
  for (const cell of targets) {
    const [x, y] = await pointOf(page, cell, 8);
    for (const offset of [-6, -3, 0, 3, 6]) await painted(page, [x + offset, y + Math.abs(offset) / 2], "block");
  }
});

scenario("the replay's buttons stay where they are from ply to ply", async ({ server, visit }) => {
  const ended = await server.table(SEESAW);
  const live = await server.table({ ...SEESAW, moves: SEESAW.moves.slice(0, 11) });
  const page = await visit("./", SCREENS[0]);
  for (const [{ path }, text] of [
    [ended, "Legal moves"],
    [live, "Angel's turn"],
  ]) {
    await page.goto(server.url + path);
    await sees(page, text);
    for (const { viewport } of SCREENS) {
      await page.setViewportSize(viewport);
      const places = await page.evaluate(() => {
        const steps = [...document.querySelectorAll(".steps .square")];
        const places = new Set();
        steps[0].click();
        for (let ply = 0; ply <= 16; ply++) {
          places.add(steps.map((step) => JSON.stringify(step.getBoundingClientRect())).join());
          steps[3].click();
        }
        return places.size;
      });
      assert.equal(places, 1, `${text}: ${JSON.stringify(viewport)}`);
    }
  }
});
