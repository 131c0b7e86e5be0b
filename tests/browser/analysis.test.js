// The analysis board, studies, and what other sites may frame.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { PHONE, scenario } from "./harness.js";
import { inspect, LOOKS } from "./looks.js";
import { board, button, headline, matchOf, painted, pointOf, press, sees } from "./steps.js";

const STUDY = "5f0c1d5e-7a53-4b8e-9d53-0c6f6f6f0001";
const COMMENT = "<img src=x onerror=alert(1)> Only this block holds her.";
/** With him to move, she has one exit, and one round to take it. */
const LAST_EXIT = "board?rules=guard&setup=a7,0b8,-1b8,1r1";

/** Chooses a cell by keyboard alone. */
async function choose(page, cell) {
  await page.getByLabel("Cell", { exact: true }).fill(cell.join(", "));
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
}

async function drop(page, text) {
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "games.jsonl"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, text);
}

async function saveStudy(server) {
  const { token } = await server.player({ name: "ada" });
  const nodes = [
    { comment: "She is three steps from the rim. Where must he block?", marks: [[8, 2]] },
    { parent: 0, at: [8, 1], comment: "He builds ahead of her." },
    { parent: 0, at: [6, 1], comment: "Too close: she steps round it." },
    { parent: 1, at: [6, 2] },
    { parent: 2, at: [6, 2] },
    { parent: 3, at: [8, 3] },
  ];
  const study = { study: 1, title: "Building ahead", rules: "guard", setup: "a5,1b8,-1b8,4r4", nodes };
  const request = { method: "PUT", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(study) };
  assert.equal((await fetch(`${server.url}api/v1/studies/${STUDY}`, request)).status, 200);
}

scenario("a position is set up, explored, annotated and saved, and a stranger opens it", async (t) => {
  const { server, visit, tolerate } = t;
  tolerate(/status of 400/);
  const page = await visit("board?rules=guard", { as: await server.player({ name: "ada" }) });
  await press(page, "Set up");
  for (const y of [1, -1]) await page.mouse.click(...(await pointOf(page, [8, y], 8)));
  await page.getByLabel("The angel", { exact: true }).first().check();
  await choose(page, [8, 0]);
  await press(page, "Done");
  await sees(page, "has already escaped");
  await choose(page, [7, 0]);
  await page.getByLabel("Rounds left").fill("1");
  assert.equal(await page.getByLabel("The position as text").inputValue(), "a7,0b8,1b8,-1r1");
  await press(page, "Done");

  await sees(page, "The devil wins");
  await sees(page, "Unmarked blocks lose");
  await painted(page, await pointOf(page, [8, 0], 8), "plan");
  await choose(page, [8, 1]);
  await sees(page, "Not legal: (8, 1) is blocked.");
  await choose(page, [8, 0]);
  await button(page, "0 devil 8, 0").waitFor();
  await page.getByLabel("Comment on this position").fill(COMMENT);
  await press(page, "Previous ply");
  await choose(page, [6, 0]);
  await sees(page, "The angel wins");
  await choose(page, [8, 0]);
  await headline(page, "The angel has escaped");
  await page.getByLabel("Mark", { exact: true }).check();
  await choose(page, [7, 1]);
  await button(page, "0 devil 6, 0").click();
  await press(page, "Take back");
  await press(page, "Undo");

  await press(page, "Save");
  await page.getByLabel("Title").fill("The last exit");
  await page.keyboard.press("Enter");
  const link = await page.getByLabel("Link to the study").inputValue();
  assert.ok((await page.getByLabel("To embed it").inputValue()).includes(`src="${link.replace("/s/", "/embed/s/")}"`));
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download the study")]);
  const file = readFileSync(await download.path(), "utf8");
  assert.deepEqual(JSON.parse(file).nodes, [
    {},
    { parent: 0, at: [8, 0], comment: COMMENT },
    { parent: 0, at: [6, 0] },
    { parent: 2, at: [8, 0], marks: [[7, 1]] },
  ]);

  const stranger = await visit(link);
  await sees(stranger, "The last exit");
  await stranger.getByRole("link", { name: "ada" }).waitFor();
  await sees(stranger, COMMENT);
  await button(stranger, "0 devil 8, 0").click();
  await stranger.keyboard.press("ArrowDown");
  await stranger.keyboard.press("ArrowRight");
  await headline(stranger, "The angel has escaped");
  await press(stranger, "Save");
  await sees(stranger, "Save your own copy");

  await page.goto(`${server.url}board`);
  await board(page).waitFor();
  await drop(page, `\ufeff${file}`);
  await sees(page, COMMENT);
  await press(page, "Open");
  await page.getByRole("link", { name: "The last exit" }).click();
  await page.waitForURL(link);
});

scenario("on a phone a bot is asked, and a match starts from the position", async ({ visit }) => {
  const page = await visit(LAST_EXIT, PHONE);
  await page.getByText("Ask a bot").tap();
  await press(page, "Ask for its move");
  await sees(page, "master-devil would play (8, 0).");
  await board(page).scrollIntoViewIfNeeded();
  await page.touchscreen.tap(...(await pointOf(page, [0, 0], 8)));
  await press(page, "Block here");
  await headline(page, "Angel to move");
  await press(page, "Play from here");
  await press(page.getByRole("dialog"), "Start");
  await matchOf(page);
  await sees(page, "It began from a set-up");
  await painted(page, await pointOf(page, [8, 1], 8), "block");
  await choose(page, [8, 0]);
  await press(page, "Open on the analysis board");
  await headline(page, "The angel has escaped");
  await button(page, "0 devil 0, 0").waitFor();
});

scenario("a file of records is dropped on the board, and another file is refused", async ({ server, visit }) => {
  const { match } = await server.table({
    rules: "guard",
    moves: [
      [3, 4],
      [1, 1],
    ],
  });
  const record = JSON.stringify(await server.get(`matches/${match}`));
  const page = await visit("board");
  await board(page).waitFor();
  await drop(page, "match,winner\r\n");
  await sees(page, "Line 1 of that file is not JSON");
  await drop(page, `${record}\r\n\r\n${record}\r\n`);
  await page.getByRole("dialog", { name: "2 games in this file" }).getByRole("button", { name: "Open" }).click();
  await button(page, "1 angel 1, 1").waitFor();
  await page.waitForURL(/board\?rules=guard&plies=3,4_1,1$/);
});

scenario("another site frames a replay and a study, and no other page", async ({ server, visit, tolerate }) => {
  tolerate(/frame-ancestors/);
  await saveStudy(server);
  const { path } = await server.table({
    rules: "guard",
    moves: [
      [3, 4],
      [1, 1],
    ],
  });
  const frames = [`embed/${path}`, `embed/s/${STUDY}`, path].map(
    (address) => `<iframe src="${server.url}${address}" width="400" height="560"></iframe>`,
  );
  const html = `<!doctype html><link rel="icon" href="data:,">${frames.join("")}`;
  const site = createServer((_, answer) => answer.setHeader("content-type", "text/html").end(html));
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const sockets = [];
  const prepare = (page) => page.on("websocket", (socket) => sockets.push(socket.url()));
  const page = await visit(`http://127.0.0.1:${site.address().port}/`, { prepare });
  const [replay, study, plain] = [0, 1, 2].map((place) => page.locator("iframe").nth(place).contentFrame());
  await press(replay, "Next ply");
  await sees(replay, "1 / 2");
  await sees(study, "He builds ahead of her.");
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/framed.png` });
  assert.equal(await plain.locator(".masthead").count(), 0);
  assert.deepEqual(sockets, []);
});

scenario("the analysis board and its editor are accessible and fit the screen", async ({ server, visit }) => {
  await saveStudy(server);
  const faults = [];
  for (const [device, colorScheme] of LOOKS.slice(0, 2)) {
    const page = await visit(`s/${STUDY}`, { ...device, colorScheme });
    await sees(page, "Unmarked blocks");
    faults.push(...(await inspect(page, "study", colorScheme)));
    await press(page, "Set up");
    faults.push(...(await inspect(page, "editor", colorScheme)));
  }
  assert.deepEqual(faults, []);
});

scenario("by keyboard, other rules are chosen and both sides moved, and a friend is challenged", async (t) => {
  const { server, visit } = t;
  const friend = await visit("", { as: await server.player({ name: "bob" }) });
  const page = await visit("board");
  await press(page, "Set up");
  await page.getByLabel("Game").selectOption("one-plane");
  await page.getByLabel("Layer", { exact: true }).waitFor();
  await choose(page, [0, 1, 0]);
  await press(page, "Done");
  await headline(page, "Devil to move");
  for (const key of ["ArrowUp", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await headline(page, "Angel to move");
  for (const key of ["Escape", "ArrowLeft"]) await page.keyboard.press(key);
  await headline(page, "Devil to move");

  await press(page, "Play from here");
  await page.getByLabel("By name").check();
  await page.getByLabel("Player's name").fill("bob");
  await page.keyboard.press("Enter");
  await sees(friend, "from a set-up");
});
