import assert from "node:assert/strict";
import { CHAPTERS } from "../../server/web/tour/stops.js";
import { mainFlow, scenario } from "./harness.js";
import { atPly, button, headline, matchOf, press, sees, type } from "./steps.js";

const stops = CHAPTERS.flatMap(({ stops }) => stops);
/** What a stop may say, for each way in which its bot is known to win. */
const STANDINGS = {
  proved: /^Proved$/,
  checked_by_search: /checked by search/,
  argued: /argued/i,
  none: /^(Shown by one match|Open problem)$/,
};

scenario(
  "every stop of the tour can be played, and claims a proof only where the bot has one",
  async ({ server, visit }) => {
    for (const { id, preset, beat, watch, standing } of stops) {
      const { bots } = await server.get(`bots?rules=${preset}`);
      const fit = (name) => bots.find((bot) => bot.name === name)?.fit;
      for (const name of [beat, watch[0], watch[1]]) assert.match(fit(name), /proved|plays/, `${id}: ${name}`);
      const evidence = fit(beat) === "proved" ? bots.find(({ name }) => name === beat).evidence : "none";
      assert.match(standing, STANDINGS[evidence], id);
    }
    const toured = stops.flatMap(({ beat, watch }) => [beat, ...watch]);
    for (const { name, sketches } of (await server.get("bots")).bots)
      assert.ok(!sketches || toured.includes(name), name);

    const page = await visit("tour");
    await press(page.locator("#kloster"), "Try to beat it");
    await matchOf(page);
    await sees(page, "Wins by an unreviewed argument under these rules.");
    const { caption, layers } = await server.get(`matches/${await matchOf(page)}/reasoning?side=angel&ply=0`);
    await sees(page, caption);
    await sees(page, layers[0].label);
    await page.getByLabel("Show the angel's reasoning").uncheck();
    await page.getByText(caption).waitFor({ state: "detached" });

    await page.goBack();
    await press(page, "Watch a free devil catch her");
    await headline(page, "The devil wins");
    await press(page, "Last ply");
    await atPly(page, 87);
    await sees(page, "The angel is trapped");
    await sees(page, "No guarantee");
  },
);

scenario("the encores show the far wall's reasoning, and a road round a plate", async ({ server, visit }) => {
  const page = await visit("tour");
  await press(page, "Watch one block a turn do it");
  await sees(page, "this traps any such angel within 10932 rounds");
  await sees(page, "Shown by search to win under these rules.");
  await sees(page, "The wall that she can still reach");

  await page.goto(`${server.url}tour`);
  await press(page, "Watch her steer round a plate");
  const match = await matchOf(page);
  await headline(page, "The angel wins");
  const { moves } = await server.get(`matches/${match}`);
  const afterMove = (round) => moves[4 * round - 1];
  assert.deepEqual(afterMove(68), [0, 476, 0]);
  assert.ok(afterMove(102)[0] >= 4, `${afterMove(102)}`);
});

mainFlow("the tour leads on from a match, remembers, and leaves no trail of losses", async ({ server, visit }) => {
  const ada = await server.player({ name: "ada" });
  const unfinished = async () => (await server.get("matches?status=playing", ada)).matches.map(({ match }) => match);
  const [first, second] = stops;
  const page = await visit("tour", { as: ada });
  await sees(page, "A ply is one cell chosen by one side");
  await press(page.locator(`#${first.id}`), "Try to beat it");
  const played = await matchOf(page);
  await type(page, 1, [0, 1]);
  await atPly(page, 3);
  await page.getByRole("button", { name: "angel 0, 1, ply 1" }).waitFor();

  await page.getByRole("link", { name: `Tour, stop 1 of ${stops.length}: ${first.title}` }).click();
  await sees(page.locator(`#${first.id}`), "Played");
  await sees(page, `You have been to 1 of ${stops.length} stops. Next: ${second.title}`);
  await page.getByRole("link", { name: "Continue your match" }).click();
  assert.equal(await matchOf(page), played);

  await page.getByRole("link", { name: "Next stop" }).click();
  await press(page.locator(".stop[aria-current]"), "Watch it");
  await matchOf(page);
  await page.getByRole("link", { name: "Next stop" }).click();
  await sees(page.locator(`#${second.id}`), "Watched");
  await press(page.locator(".stop[aria-current]"), "Try to beat it");
  const last = await matchOf(page);
  assert.deepEqual(await unfinished(), [last]);
  assert.deepEqual((await server.get("matches")).matches, []);
  assert.deepEqual((await server.get("players/ada")).results, []);
});

scenario("a second press on the tour leaves the first one's match alone", async ({ server, visit, badNetwork }) => {
  const network = await badNetwork();
  const ada = await server.player();
  const page = await visit(`${network.url}tour`, { as: ada });
  const card = page.locator(`#${stops[0].id}`);
  const { x, y } = await button(card, "Watch it").boundingBox();
  network.hold(/^\/m\//);
  await button(card, "Try to beat it").click({ noWaitAfter: true });
  await network.sawRequest(/^\/m\//);
  await page.mouse.click(x + 5, y + 5);
  network.heal();
  await headline(page, "Your turn");
  assert.equal((await server.get("matches", ada)).matches.length, 1);
});

scenario("Play from here keeps the match's bots, and puts the best in a person's seat", async ({ server, visit }) => {
  const ada = await server.player();
  const exhibition = { angel: "kloster", devil: "sharp-devil", pace_ms: 10_000 };
  const opening = [[3, 3]];
  const { match } = await ada.must({ type: "create", rules: "classic", exhibition, opening });
  await ada.must({ type: "abort", match });
  const page = await visit(`m/${match}?ply=1`);
  const bot = () => page.getByLabel("Bot", { exact: true }).inputValue();
  await press(page, "Play from here");
  assert.equal(await bot(), "kloster");
  await page.getByRole("radio", { name: "Angel" }).check();
  assert.equal(await bot(), "sharp-devil");

  const people = await server.table({ rules: "sprint", moves: [[3, 3]] });
  await people.angel.must({ type: "resign", match: people.match });
  await page.goto(server.url + people.path);
  await press(page, "Play from here");
  assert.equal(await bot(), "master-devil");
});
