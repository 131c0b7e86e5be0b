import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { mainFlow, scenario } from "./harness.js";
import { longMatch, TRAPPED } from "./matches.js";
import { atPly, button, headline, matchOf, painted, pointOf, press, sees } from "./steps.js";

scenario("a watcher follows a match, looks back and returns, and sees the host step in", async ({ server, visit }) => {
  const { path, match, play } = await server.table({
    rules: { power: 1, escape: 8 },
    moves: [
      [3, 3],
      [0, 1],
    ],
  });
  const page = await visit(path);
  await headline(page, "Devil's turn");
  await play([4, 4]);
  await atPly(page, 3);
  await page.keyboard.press("ArrowLeft");
  await play([0, 2], [5, 5]);
  await page.getByRole("button", { name: "devil 5, 5" }).waitFor();
  await atPly(page, 2);
  await painted(page, await pointOf(page, [4, 4], 8), "board");
  await press(page, "Back to live");
  await painted(page, await pointOf(page, [4, 4], 8), "block");
  assert.equal(await page.evaluate(() => localStorage.length), 0);

  await server.asHost("POST", `matches/${match}`, { action: "pause" });
  await headline(page, "Paused by the host");
  await server.asHost("POST", `matches/${match}`, { action: "add_time", side: "angel", ms: 60_000 });
  await sees(page, "The host gave the angel 1 min more.");
  await server.asHost("POST", `matches/${match}`, { action: "adjudicate", winner: "devil" });
  await sees(page, "The host declared the devil the winner.");
  await page.reload();
  await sees(page, "The host paused the match.");
});

scenario("a replay opens at a linked ply, steps, plays, and gives its record", async ({ server, visit }) => {
  const { path, match } = await server.table(TRAPPED);
  const page = await visit(`${path}?ply=3`);
  await atPly(page, 3);
  await press(page, "Next ply");
  await page.waitForURL(/ply=4$/);
  await press(page, "Share");
  assert.equal(await page.getByLabel("Link", { exact: true }).inputValue(), `${server.url}${path}?ply=4`);
  for (const [name, kind] of [
    ["Position as SVG", /svg/],
    ["Animation", /gif/],
  ]) {
    const picture = await fetch(await page.getByRole("link", { name }).getAttribute("href"));
    assert.match(picture.headers.get("content-type"), kind);
  }
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Record" }).click(),
  ]);
  assert.deepEqual(JSON.parse(await readFile(await download.path(), "utf8")), await server.get(`matches/${match}`));
  await press(page, "Close");

  await page.getByRole("button", { name: "angel 0, 11" }).click();
  await atPly(page, 22);
  await press(page, "Autoplay");
  await sees(page, "The angel is trapped");
});

mainFlow("the analysis shows where a match was lost, and another try starts there", async ({ server, visit }) => {
  const { path, match } = await server.table(TRAPPED);
  const { chart, seal, forced } = await server.get(`matches/${match}/analysis`);
  const page = await visit(path);
  await page.getByRole("button", { name: `Sealed in at ply ${seal.ply}.` }).click();
  await sees(page, "The region that she was sealed in");

  const slider = page.getByRole("slider", { name: "Ply" });
  const { width, height } = await slider.boundingBox();
  await slider.click({ position: { x: (width * 4) / TRAPPED.moves.length, y: height / 2 } });
  await atPly(page, 4);
  await sees(page, `Legal moves ${chart.points[4].moves}`);
  await sees(page, "Distance 2");

  const { ply, at } = forced.instead;
  await page.getByRole("button", { name: `Last chance at ply ${ply}.` }).click();
  await sees(page, `The better move, (${at.join(", ")})`);
  await page.getByLabel("Bot to ask").selectOption("random-angel");
  await press(page, "What would it play?");
  const suggestion = await server.get(`matches/${match}/suggestion?bot=random-angel&ply=${ply}`);
  await sees(page, `random-angel would play (${suggestion.at.join(", ")})`);

  assert.ok(ply < seal.ply, "her last chance comes before she is sealed in");
  await press(page, "Play from here");
  await page.getByLabel("Bot", { exact: true }).selectOption("wall");
  await press(page, "Start");
  const again = await server.get(`matches/${await matchOf(page, match)}`);
  assert.deepEqual([again.given, again.moves], [ply, TRAPPED.moves.slice(0, ply)]);
  await headline(page, "Your turn");
  await sees(page, "No guarantee: it has one only from the empty board.");
});

scenario("a match past 10,000 plies loads in pages, and plays on from a linked ply", async ({ server, visit }) => {
  const { path, moves } = await longMatch(server, 21_000);
  const page = await visit(`${path}?ply=20500`);
  await atPly(page, 20_500);
  await page.locator("[aria-current=step]").getByText(moves[20_499].join(", ")).waitFor();
  await press(page, "Last ply");
  await atPly(page, moves.length);

  await page.goto(`${server.url}${path}?ply=100&autoplay`);
  const place = await page.waitForFunction(() => {
    const ply = document.querySelector("[aria-label=Ply]")?.valueAsNumber;
    return ply > 100 && ply;
  });
  assert.ok((await place.jsonValue()) < 10_000);
  await button(page, "Autoplay").and(page.locator("[aria-pressed=true]")).waitFor();
});

scenario("a long match's chart says which ply its numbers are of", async ({ server, visit }) => {
  const { path } = await longMatch(server, 3000);
  const { step, points } = (await server.get(`matches/${path.slice(2)}/analysis`)).chart;
  const { ply, moves, distance } = points.find((point) => point.distance === 1);
  assert.ok(step > 1);
  const page = await visit(`${path}?ply=${ply + 1}`);
  await sees(page, `Legal moves ${moves} at ply ${ply.toLocaleString("en")}`);
  await press(page, "Previous ply");
  await page.getByText(`Distance ${distance}`, { exact: true }).waitFor();
});
