// A host's whole evening, and the look of its pages. With SCREENSHOTS set to a folder, it leaves pictures there.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { DESKTOP, PHONE, scenario } from "./harness.js";
import { answer, signIn, until } from "./hosting.js";
import { inspect, LOOKS } from "./looks.js";
import { button, headline, matchOf, press, sees } from "./steps.js";

const HOUR_MS = 3_600_000;
const QUICK = { power: 1, escape: 3, rounds: 8 };

scenario("a host runs an evening, from a new contest to its CSV", async ({ server, visit, tolerate }) => {
  tolerate(/401.*host\/overview/);
  const host = await visit("host");
  const addresses = [];
  host.on("request", (request) => addresses.push(request.url()));
  await host.getByLabel("Host token").fill("a-guess");
  await press(host, "Sign in");
  await sees(host, "This needs the host's token");
  await signIn(server, host);

  await press(host, "New contest");
  await answer(host, "Create", { Name: "<b>Club night</b>", "Forfeit after, seconds": "300" });
  await headline(host, "<b>Club night</b>");
  const link = await host.getByLabel("The contest's link").inputValue();

  const ada = await visit(link, PHONE);
  await press(ada, "Enter");
  await answer(ada, "Enter", { "Your name": "Ada" });
  await sees(ada, "You are in as Ada.");
  assert.equal(await button(ada, "Start").count(), 0);
  await server.player({ name: "deep-wing", bot: true });
  await press(host, "Add a player");
  await answer(host, "Add", { "Name or id": "deep-wing" });
  await press(host, "Add house bots");
  await answer(host, "Add");
  await sees(host, "3 entrants");
  await press(host, "Remove…");
  await host.getByLabel("Entrant", { exact: true }).selectOption("deep-wing");
  await answer(host, "Remove");
  await sees(host, "2 entrants");

  await press(host, "Start");
  const first = await matchOf(ada);
  await press(host, "Pause");
  await headline(ada, /paused/i);
  await press(host, "Resume");
  await headline(ada, "Your turn");

  await host.getByRole("link", { name: "Host", exact: true }).click();
  await press(host, "Add time");
  await answer(host, "Add");
  for (const leg of [1, 2]) {
    const { pairings } = await until(server, link.split("/").pop(), ({ pairings }) => pairings[0].legs.length === leg);
    const { match } = pairings[0].legs.at(-1);
    const { players } = await server.get(`matches/${match}`);
    await button(host.locator(`li:has([href="m/${match}"])`), "End…").click();
    await host.getByRole("radio", { name: players.angel.name === "Ada" ? "Angel" : "Devil" }).check();
    await answer(host, "End the match");
    if (leg === 1) await ada.getByRole("link", { name: "Play", exact: true }).click();
    await matchOf(ada, first);
  }
  await ada.getByRole("link", { name: "Back to the contest" }).click();
  await sees(ada, "Ada wins");
  const actions = (await server.get(`matches/${first}`)).interventions.map(({ action }) => action);
  assert.deepEqual(actions, ["pause", "resume", "add_time", "adjudicate"]);

  await host.getByLabel("Name or id").fill("ada");
  await host.getByLabel("Action").selectOption("Rename");
  await press(host, "Continue…");
  await answer(host, "Rename", { "New name": "Ada L" });
  await host.goto(link);
  await sees(host, "Ada L wins");
  const [download] = await Promise.all([
    host.waitForEvent("download"),
    host.getByRole("link", { name: "Standings" }).click(),
  ]);
  const rows = readFileSync(await download.path(), "utf8").split("\r\n");
  assert.match(rows[1], /^1,Ada L,1,0,2,1,0,0,false,/);
  assert.equal(rows[2], "2,house:level-1-angel + level-1-devil,0,0,0,0,0,1,false,");
  await host
    .getByRole("link", { name: /won against level-1/ })
    .first()
    .click();
  assert.equal(await matchOf(host), first);

  await ada.goto(`${server.url}leaderboard`);
  const angels = ada.getByRole("region", { name: "Angels" });
  await sees(angels, "house:level-1-angel");
  await ada.getByRole("radio", { name: "People" }).check();
  await angels.getByText("house:level-1-angel").waitFor({ state: "detached" });
  assert.match(await angels.getByRole("row").last().innerText(), /Ada L\s+1662\s*\?\s+1–0/);
  const token = server.run("host-token");
  assert.ok(addresses.every((address) => !address.includes(token)));
});

scenario("a host closes the server and reissues a token, and stays in", async ({ server, visit, tolerate }) => {
  tolerate(/WebSocket|403/);
  const bob = await server.player({ name: "Bob" });
  const host = await visit("host");
  await signIn(server, host);
  await host.getByLabel("Join code").fill("owls");
  await press(host, "Save");
  await sees(host, "by join code");
  assert.equal((await fetch(`${server.url}api/v1/contests`)).status, 403);
  await host.getByLabel("Name or id").fill("Bob");
  await press(host, "Continue…");
  await answer(host, "Reissue the token");
  const link = await host.getByLabel("The player's secret link").inputValue();
  assert.ok(!link.includes(bob.token));
  await button(await visit(link), "Bob").waitFor();
  await press(host, "Close");
  await press(host, "Sign out");
  await host.getByLabel("Host token").waitFor();
});

scenario("the pages of contests, ratings and the host are accessible in every look", async ({ server, visit }) => {
  const names = ["Ada", "Grace", "Kurt", "Emmy", "Wolfgang Amadeus of the Far Nort", "deep-wing"];
  const players = await Promise.all(names.map((name) => server.player({ name, bot: name === "deep-wing" })));
  const crowd = await Promise.all(Array.from({ length: 23 }, () => server.player()));

  /** A contest of which the host has decided some matches. */
  async function staged(wish, entrants, decided) {
    const terms = { rules: QUICK, clock: { per_move_ms: HOUR_MS }, wait_ms: HOUR_MS, seed: 1 };
    const { id } = await server.asHost("POST", "contests", { ...terms, ...wish });
    const act = (action) => server.asHost("POST", `contests/${id}`, action);
    for (const { name } of entrants) await act({ action: "enter", player: name });
    await act({ action: "yardstick", angel: "casual-angel", devil: "casual-devil" });
    if (decided) await act({ action: "start" });
    const live = ({ pairings }) => pairings.flatMap(({ legs }) => legs).find(({ outcome }) => !outcome);
    for (let leg = 0; leg < decided; leg++) {
      const { match } = live(await until(server, id, live));
      await server.asHost("POST", `matches/${match}`, {
        action: "adjudicate",
        winner: leg % 5 < 2 ? "angel" : "devil",
      });
    }
    return `c/${id}`;
  }

  const open = await staged({ name: "Friday's bot battle", opening: 4 }, players, 0);
  const robin = await staged({ name: "Club night", rules: "king" }, players, 23);
  const swiss = await staged({ name: "Year 10, second period", format: "swiss" }, [...players, ...crowd], 45);
  const dozen = await staged({ name: "A dozen" }, crowd.slice(12), 30);
  const findings = [];
  for (const [device, colorScheme] of LOOKS) {
    const page = await visit("host", { ...device, colorScheme });
    async function check(name, path, text) {
      if (path) await page.goto(server.url + path);
      await sees(page, text);
      findings.push(...(await inspect(page, name, colorScheme)));
      const height = await page.evaluate(() => document.body.scrollHeight);
      if (path?.includes("projector") && height > device.viewport.height) findings.push(`${name}: too tall`);
    }
    await check("sign-in", null, "Host token");
    await check("swiss", swiss, "Round 2 of 5");
    await check("leaderboard", "leaderboard", "Grace");
    await page.goto(`${server.url}host`);
    await signIn(server, page);
    await check("host", null, "Club night");
    await check("contests", "contests", "Club night");
    await press(page, "New contest");
    await check("new-contest", null, "Forfeit after");
    await check("open", open, "7 entrants");
    await check("round-robin", robin, "Now playing");
    for (const [name, path] of device === DESKTOP ? Object.entries({ open, robin, dozen, swiss }) : []) {
      await check(`projector-${name}`, `${path}?projector`, name === "open" ? "7 entrants" : "decided");
    }
  }
  assert.deepEqual(findings, []);
});
