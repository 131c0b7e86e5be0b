import assert from "node:assert/strict";
import { mainFlow, scenario } from "./harness.js";
import { button, headline, matchOf, press, sees } from "./steps.js";

const shelf = (page, name) => page.getByRole("region", { name });

mainFlow("the lobby's lists keep themselves current, and looking makes no player", async ({ server, visit }) => {
  const page = await visit("./");
  await sees(page, "Nobody is waiting");
  const [ada, bob] = [await server.player({ name: "ada" }), await server.player({ name: "bob", bot: true })];
  const { match } = await ada.must({ type: "create", side: "angel", rules: "siege" });
  await sees(shelf(page, "Open matches"), "siege");
  await bob.must({ type: "join", match });
  await sees(shelf(page, "Being played"), "bob");
  await sees(page, "Nobody is waiting");
  await bob.must({ type: "resign", match });
  await sees(shelf(page, "Recent results"), "Angel won by resignation");
  assert.equal(await page.evaluate(() => localStorage.length), 0);

  await press(page, "Challenge bob");
  await press(page, "Start");
  const challenge = await matchOf(page);
  await headline(page, "Waiting for bob");
  await page.getByRole("link", { name: "Angel", exact: true }).click();
  await sees(shelf(page, "Your matches"), "Waiting");
  await bob.must({ type: "join", match: challenge });
  await bob.must({ type: "move", match: challenge, ply: 0, at: [5, 5] });
  await sees(shelf(page, "Your matches"), "Your turn");
});

scenario(
  "a guest takes a name, moves to another device, and is told of matches on any page",
  async ({ server, visit }) => {
    const bob = await server.player({ name: "bob" });
    const first = await visit("./");
    const save = async (name) => (await first.getByRole("textbox", { name: "Name" }).fill(name), press(first, "Save"));
    await press(first, "Take a name");
    await save("BOB");
    await first.getByRole("alert").filter({ hasText: /./ }).waitFor();
    await save("Ada L.");
    await press(first, "Ada L.");
    await first.getByText("Play on another device").click();
    const second = await visit(await first.getByLabel("Your secret link").inputValue());
    await button(second, "Ada L.").waitFor();
    assert.doesNotMatch(second.url(), /key/);
    await press(first, "Change your name");
    await save("Ada");
    await button(first, "Ada").waitFor();

    await second.getByRole("link", { name: "History" }).click();
    await bob.must({ type: "create", side: "devil", opponent: { player: "Ada" } });
    await sees(second, "bob challenges you to play the angel");
    await press(shelf(first, "Your matches"), "Accept");
    const match = await matchOf(first);
    await sees(second, "Your match against bob is under way.");
    await second.getByRole("link", { name: "Play", exact: true }).click();
    assert.equal(await matchOf(second), match);
  },
);

scenario("the form sends every rule, and is honest about the bots", async ({ server, visit, tolerate }) => {
  tolerate(/400.*bots\?rules=/);
  const page = await visit("./");
  await page.getByText("The house bots").click();
  await sees(page.getByRole("listitem").filter({ has: button(page, "Play kloster") }), "unreviewed argument");
  await sees(page.getByRole("listitem").filter({ has: button(page, "Play casual-devil") }), "No guarantee");
  await press(page, "Play kloster");
  const form = page.getByRole("dialog");
  await sees(form, "Wins by an unreviewed argument under these rules.");
  await form.getByLabel("Game").selectOption("king");
  await sees(form, "It cannot play these rules");
  await form.getByLabel("Game").selectOption("siege");
  await sees(form, "No guarantee");

  await form.getByLabel("Anyone").check();
  await form.getByRole("radio", { name: "Devil" }).check();
  await form.getByText("Change the rules").click();
  const typed = { Power: "1, 2, 3", "Blocks a turn": "2", "Hits to block": "3", Rounds: "9", "Escape distance": "99" };
  for (const [label, text] of Object.entries(typed)) await form.getByLabel(label).fill(text);
  const chosen = {
    Dimensions: "3",
    "The angel": "outward",
    "The devil": "planes",
    "First to move": "angel",
    Clock: "store",
  };
  for (const [label, value] of Object.entries(chosen))
    await form.getByLabel(label, { exact: true }).selectOption(value);
  await form.getByLabel("Seconds added a move").fill("1.5");
  await press(page, "Start");
  await sees(form, "Escape is 99, but must be from 1 to 27");
  await form.getByLabel("Escape distance").fill("7");
  await press(page, "Start");
  const { rules, clock, players } = await server.get(`matches/${await matchOf(page)}`);
  const wanted = {
    power: [1, 2, 3],
    blocks: 2,
    hits: 3,
    first: "angel",
    rounds: 9,
    escape: 7,
    dimensions: 3,
    angel: "outward",
  };
  assert.deepEqual(rules, { ...wanted, devil: { planes: 3 } });
  assert.deepEqual([clock, players.angel], [{ initial_ms: 60_000, increment_ms: 1500 }, null]);
});

scenario("two house bots are set against each other, and stopped", async ({ visit }) => {
  const page = await visit("./");
  await press(page, "Watch two bots");
  await page.getByLabel("Game").selectOption("classic");
  await press(page, "Watch");
  await matchOf(page);
  await page
    .getByRole("list", { name: "Moves" })
    .getByRole("button", { name: /^angel/ })
    .first()
    .waitFor();
  await press(page, "Stop");
  await headline(page, "Match aborted");
});
