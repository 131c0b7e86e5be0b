// The host deletes matches.

import assert from "node:assert/strict";
import { scenario } from "./harness.js";
import { button, press, sees } from "./steps.js";

scenario("the host deletes one match, and prunes others after counting them", async ({ server, visit }) => {
  const ada = await server.player();
  const ids = [];
  while (ids.length < 3) {
    const { match } = await ada.ask({ type: "create" });
    await ada.ask({ type: "abort", match });
    ids.push(match);
  }
  const stored = async () => (await server.get("matches")).matches.map(({ match }) => match);
  const host = await visit("host");
  await host.getByLabel("Host token").fill(server.run("host-token"));
  await press(host, "Sign in");

  await host.getByLabel("Link or id").fill(new URL(`m/${ids[0]}`, host.url()).href);
  await press(host, "Delete…");
  await button(host.getByRole("dialog"), "Delete").click();
  await sees(host, "The match is deleted.");
  assert.deepEqual(await stored(), [ids[2], ids[1]]);

  await host.getByLabel("Created up to (UTC)").fill("2999-01-01");
  await press(host, "Count them…");
  await sees(host, "2 matches (0 private) with 0 plies will be deleted.");
  assert.equal((await stored()).length, 2);
  await press(host, "Delete them");
  await sees(host, "Deleted 2 matches.");
  assert.deepEqual(await stored(), []);
});
