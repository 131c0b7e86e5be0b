// A ladder's page: the standings, the chart, and what an entrant and the host can do there.

import assert from "node:assert/strict";
import { DESKTOP, scenario } from "./harness.js";
import { answer, signIn, until } from "./hosting.js";
import { inspect, LOOKS } from "./looks.js";
import { press, sees } from "./steps.js";

scenario("a host creates a ladder, and a person enters, declares a version and comes back", async (tools) => {
  const { server, visit } = tools;
  const host = await visit("host");
  await signIn(server, host);
  await press(host, "New contest");
  await host.getByRole("radio", { name: "Ladder" }).check();
  await answer(host, "Create", { Name: "Spring term", "Rest, seconds": "20" });
  await host.getByRole("heading", { name: "No entrants yet" }).waitFor();
  await sees(host, "rests for up to 20 s");

  const ada = await visit(host.url());
  await press(ada, "Enter");
  await answer(ada, "Enter", { "Your name": "Ada" });
  await sees(ada, "It has no results yet.");
  await press(ada, "New version…");
  await answer(ada, "Declare", { Label: "<b>first</b>" });
  await sees(ada.getByRole("region", { name: "History" }), "<b>first</b>");
  await press(ada, "Withdraw");
  await press(ada, "Enter again");
  await sees(ada, "You are in as Ada");
  await sees(host, "1 of 1 entrant online");
});

scenario("a ladder shows each entrant's history in every look, and the host strikes one", async ({ server, visit }) => {
  const wish = { name: "Spring term", format: "ladder", rules: { power: 1, escape: 3, rounds: 4 }, rest_ms: 0 };
  const { id } = await server.asHost("POST", "contests", wish);
  for (const skill of ["random", "casual", "sharp"]) {
    const anchor = { action: "yardstick", angel: `${skill}-angel`, devil: `${skill}-devil` };
    await server.asHost("POST", `contests/${id}`, anchor);
  }
  const { entrants } = await until(server, id, ({ entrants }) => entrants.every((one) => !one.versions[0].provisional));
  await server.asHost("POST", `contests/${id}`, { action: "pause" });
  const last = entrants.at(-1).name.replace("house:", "");

  const findings = [];
  for (const [device, colorScheme] of LOOKS) {
    const page = await visit(`c/${id}`, { ...device, colorScheme });
    await page.getByRole("button", { name: `show the history of ${last}` }).click();
    const history = page.getByRole("region", { name: "History" });
    await history.getByRole("heading", { name: last }).waitFor();
    await history.getByRole("img", { name: /^From a rating of \d+ to \d+$/ }).waitFor();
    findings.push(...(await inspect(page, "ladder", colorScheme)));
    if (device !== DESKTOP) continue;
    await press(page, "Projector");
    findings.push(...(await inspect(page, "projector-ladder", colorScheme)));
  }
  assert.deepEqual(findings, []);

  const host = await visit("host");
  await signIn(server, host);
  await host.goto(`${server.url}c/${id}`);
  await press(host, "Strike a version…");
  await host.getByLabel("Version", { exact: true }).selectOption("1 1");
  await answer(host, "Strike");
  await host.getByRole("button", { name: "–: show the history of random-angel" }).click();
  await sees(host, "It has no results yet.");
});
