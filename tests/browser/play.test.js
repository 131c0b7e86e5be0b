import assert from "node:assert/strict";
import { mainFlow, PHONE, scenario } from "./harness.js";
import { abort, atPly, board, button, headline, matchOf, painted, pointOf, press, sees, type } from "./steps.js";

mainFlow("two browsers play a whole match from an invitation, and then a rematch", async ({ server, visit }) => {
  const ada = await visit("./");
  await press(ada, "Invite a friend");
  await ada.getByText("Change the rules").click();
  // In Firefox, `fill` adds to what a number field holds.
  await ada.getByLabel("Escape distance").press("ControlOrMeta+a");
  await ada.keyboard.type("2");
  await press(ada, "Start");
  const match = await matchOf(ada);
  await sees(ada, "This link works only on this machine");
  await ada.waitForFunction(() => document.querySelector("img[alt*=QR]").naturalWidth > 0);

  const bob = await visit(await ada.getByLabel("Invitation link").inputValue());
  await headline(bob, "A seat is open");
  assert.equal(await bob.evaluate(() => localStorage.length), 0, "opening a link makes no player");
  assert.equal((await server.get(`matches/${match}`)).status, "waiting");
  await press(bob, "Play as the devil");

  const click = async (page, cell) => {
    await headline(page, "Your turn");
    assert.match(await page.title(), /^\(1\) Your turn/);
    await page.mouse.click(...(await pointOf(page, cell, 2)));
  };
  await click(bob, [1, 0]);
  await click(ada, [1, 0]);
  await sees(ada, "(1, 0) is blocked.");
  await click(ada, [0, 1]);
  await click(bob, [0, 2]);
  await painted(ada, await pointOf(ada, [1, 0], 2), "block");
  await click(ada, [-1, 2]);
  await headline(ada, "You win");
  await headline(bob, "The angel wins");
  await sees(bob, "The angel got 2 cells away and escaped.");
  const first = await server.get(`matches/${match}`);
  assert.deepEqual(first.moves, [
    [1, 0],
    [0, 1],
    [0, 2],
    [-1, 2],
  ]);

  await press(bob, "Rematch, sides swapped");
  await press(ada, "Accept the rematch");
  const second = await server.get(`matches/${await matchOf(ada, match)}`);
  assert.deepEqual(
    [second.players.angel, second.players.devil, second.rules],
    [first.players.devil, first.players.angel, first.rules],
  );
  await abort(ada);
  await headline(bob, "Match aborted");
});

scenario("a phone starts a game in one tap, and picks each move before it confirms", async ({ server, visit }) => {
  const phone = await visit("./", PHONE);
  await button(phone, "Play as the angel").tap();
  const match = await matchOf(phone);
  await headline(phone, "Your turn");
  const record = await server.get(`matches/${match}`);
  const { escape } = record.rules;
  assert.equal(record.players.devil.name, "house:level-1-devil");

  const step = record.moves[0][0] > 0 ? -1 : 1;
  // The finger lands a cell too far, and still means the nearest move.
  await phone.touchscreen.tap(...(await pointOf(phone, [2 * step, 0], escape)));
  assert.equal(await phone.getByLabel("Cell", { exact: true }).inputValue(), `${step}, 0`);
  assert.equal((await server.get(`matches/${match}`)).plies, 1);
  await button(phone, "Fly here").tap();
  await atPly(phone, 3);

  const { moves } = await server.get(`matches/${match}`);
  const next = [
    [step, 1],
    [step, -1],
    [0, 0],
  ].find((cell) => !moves.some((made) => `${made}` === `${cell}`));
  for (let taps = 0; taps < 2; taps++) await phone.touchscreen.tap(...(await pointOf(phone, next, escape)));
  await atPly(phone, 5);
  assert.deepEqual((await server.get(`matches/${match}`)).moves[3], next);

  await button(phone, "Resign").tap();
  await button(phone.getByRole("dialog"), "Resign").tap();
  await sees(phone, "The angel resigned.");
  await button(phone, "Rematch, sides swapped").tap();
  assert.equal((await server.get(`matches/${await matchOf(phone, match)}`)).players.angel.name, "house:level-1-angel");
});

mainFlow("a whole match is played by keyboard alone, and read out", async ({ server, visit }) => {
  const devil = await server.player({ name: "mephisto" });
  const { match } = await devil.must({ type: "create", side: "devil", rules: { power: 1, escape: 2 } });
  const page = await visit("./");
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  async function tabTo(target) {
    await target.waitFor();
    for (let tabs = 0; !(await target.evaluate((element) => element === document.activeElement)); tabs++) {
      assert.ok(tabs < 40, "Tab does not reach it");
      await keys("Tab");
    }
  }
  await tabTo(page.getByRole("link", { name: /mephisto/ }));
  await keys("Enter");
  await tabTo(button(page, "Play as the angel").and(page.locator(".actions *")));
  await keys("Enter");
  await headline(page, "Devil's turn");
  assert.ok(await board(page).evaluate((canvas) => canvas === document.activeElement), "the board has the focus");

  await devil.must({ type: "move", match, ply: 0, at: [1, 0] });
  await page.getByRole("log").getByText("The devil blocks (1, 0). Your turn.").waitFor();
  await keys("ArrowRight");
  await page.getByText("(1, 0): blocked, not legal").waitFor();
  await keys("ArrowUp", "Enter");
  await atPly(page, 2);
  await devil.must({ type: "move", match, ply: 2, at: [2, 2] });
  await atPly(page, 3);
  await keys("ArrowUp", "Space");
  await page.getByRole("log").getByText("The angel flies to (1, 2). You win.").waitFor();
});

scenario("a match in space is played to its end, through layers and cuts", async ({ server, visit }) => {
  const { path, match, angel, play } = await server.table({
    rules: { dimensions: 3, power: 1, escape: 2 },
    moves: [[0, 1, 1]],
  });
  const page = await visit(path, { as: angel });
  await headline(page, "Your turn");
  await press(page, "Higher layer");
  await page.mouse.click(...(await pointOf(page, [1, 0], 2)));
  await atPly(page, 2);
  await play([1, -1, 0]);
  await atPly(page, 3);

  // Across x, z runs to the right and y runs up.
  await page.getByLabel("Cut across").selectOption("x =");
  assert.equal(await page.getByLabel("Layer", { exact: true }).inputValue(), "1");
  await press(page, "Lower layer");
  await painted(page, await pointOf(page, [1, 1], 2), "block");
  await page.mouse.click(...(await pointOf(page, [2, 1], 2)));
  await headline(page, "You win");
  assert.deepEqual((await server.get(`matches/${match}`)).moves, [
    [0, 1, 1],
    [1, 0, 1],
    [1, -1, 0],
    [0, 1, 2],
  ]);
});

scenario(
  "a match with hits is played to its end, and a gentle devil is kept off her trail",
  async ({ server, visit }) => {
    const rules = { power: 1, angel: "northbound", hits: 2, blocks: 3, devil: "gentle", escape: 5, rounds: 5 };
    const { path, devil, play } = await server.table({ rules });
    const page = await visit(path, { as: devil });
    await type(page, 0, [-1, 2]);
    await page.getByRole("log").getByText("The devil hits (-1, 2): 1 of 2. Your turn: 2 hits left.").waitFor();
    await type(page, 1, [-1, 2]);
    await type(page, 2, [0, 2]);
    await atPly(page, 3);
    await play([0, 1]);
    await type(page, 4, [0, 0]);
    await page.getByText("(0, 0): spared, not legal").waitFor();
    await sees(page, "a gentle devil spares every cell that the angel has stood on");
    for (const [index, cell] of [
      [0, 2],
      [1, 2],
      [1, 2],
    ].entries())
      await type(page, 4 + index, cell);
    await headline(page, "You win");
    await sees(page, "The angel is trapped");
  },
);
