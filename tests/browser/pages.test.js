// Every page of play and review, in both themes and at each size.

import assert from "node:assert/strict";
import { scenario } from "./harness.js";
import { inspect, LOOKS } from "./looks.js";
import { SEESAW, TRAPPED } from "./matches.js";
import { headline, press, sees } from "./steps.js";

for (const [device, colorScheme] of LOOKS) {
  const { width } = device.viewport;
  scenario(`every page is accessible at ${width} pixels, ${colorScheme}`, async ({ server, visit }) => {
    const ended = await server.table({ ...TRAPPED, names: ["Ada", "Wolfgang Amadeus of the Far Nort"] });
    const seesaw = await server.table(SEESAW);
    const live = await server.table({
      rules: "three-planes",
      moves: [
        [0, 1, 0],
        [1, 2, 0],
        [0, 2, 1],
      ],
      names: ["Grace", "Kurt"],
    });
    const waiting = await ended.angel.must({ type: "create", side: "angel", rules: "king" });
    const theorem = await ended.angel.must({ type: "create", opponent: { house: "berlekamp" }, rules: "berlekamp" });
    await server.player({ name: "deep-wing", bot: true });
    await live.devil.must({ type: "create", opponent: { player: "Ada" } });
    const page = await visit("./", { ...device, colorScheme, as: ended.angel });
    const open = async (path) => (await page.goto(server.url + path), press(page, "Dismiss"));

    const findings = [];
    const check = async (name) => findings.push(...(await inspect(page, name, colorScheme)));

    await sees(page, "deep-wing");
    await page.getByText("The house bots").click();
    await check("lobby");
    await press(page, "New match");
    await page.getByText("Change the rules").click();
    await check("new-match");
    const pages = [
      ["invitation", `m/${waiting.match}`, "Anyone can take the seat"],
      ["play", `m/${theorem.match}`, /ring/i],
      ["space", live.path, "2 of 3 planes used"],
      ["review", ended.path, "Legal moves"],
      ["mistake", `${seesaw.path}?ply=5`, "The better move"],
      ["tour", "tour", "Three planes"],
      ["history", "history", "Devil won by a trap"],
    ];
    for (const [name, path, text] of pages) {
      await open(path);
      await sees(page, text);
      await check(name);
    }
    await page.goto(`${server.url}p/Ada`);
    await headline(page, "Ada");
    await sees(page, "Kurt challenges you");
    await check("player");
    assert.deepEqual(findings, []);
  });
}
