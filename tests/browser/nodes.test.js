// The host sees a cluster's nodes. The server here is on SQLite, so the test adds them to its overview.

import assert from "node:assert/strict";
import { scenario } from "./harness.js";
import { press, sees } from "./steps.js";

scenario("the host sees each node, and which one runs a match", async ({ server, visit }) => {
  const { match } = await (await server.player()).ask({ type: "create" });
  const host = await visit("host");
  await host.getByLabel("Host token").fill(server.run("host-token"));
  await press(host, "Sign in");
  await sees(host, "open seat");
  assert.equal(await host.getByRole("heading", { name: "Nodes" }).count(), 0);

  const nodes = [
    { id: 4, label: "<b>one</b> (0.0.0.0:8080)", matches: 1, runs: [match], connections: 2, alive: true },
    { id: 7, label: "two (0.0.0.0:8080)", matches: 0, runs: [], connections: 0, alive: false },
  ];
  const overview = await server.asHost("GET", "overview");
  await host.route("**/host/overview", (route) => route.fulfill({ json: { ...overview, nodes } }));
  const items = host.getByRole("list", { name: "Nodes" }).getByRole("listitem");
  await items.filter({ hasText: "<b>one</b>" }).getByText("1 match, 2 connections").waitFor();
  await items.filter({ hasText: "Node 7" }).getByText("lost").waitFor();
  await host.getByRole("list", { name: "Unfinished matches" }).getByText("node 4").waitFor();
});
