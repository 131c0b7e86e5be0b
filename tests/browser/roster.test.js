// The host's page for a course: the roster, the players, the grade sheet and imported records.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { scenario } from "./harness.js";
import { signIn } from "./hosting.js";
import { button, press, sees } from "./steps.js";

const file = (name, text, encoding) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text, encoding) });

async function download(page, action) {
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, action)]);
  const lines = readFileSync(await saved.path(), "utf8").split("\r\n");
  return lines.map((line) => line.split(","));
}

scenario("the host uploads a roster, finds a student, and takes the grades home", async ({ server, visit }) => {
  const table = await server.table();
  await table.angel.must({ type: "resign", match: table.match });
  await server.asHost("POST", "contests", { name: "Week 1" });
  const host = await visit("host");
  await signIn(server, host);

  await press(host, "Upload a roster");
  const roster = "Name;Student number;Note\r\nZoë Müller;71001;<b>late</b>\r\nJosé García;71002;\r\n";
  await host.getByLabel("CSV file").setInputFiles(file("class.csv", roster, "latin1"));
  await press(host, "Check it…");
  await sees(host, "2 added");
  assert.deepEqual((await server.asHost("GET", "players?roster=true")).players, []);
  await press(host, "Store it");
  const [, zoe] = await download(host, "Download the tokens");
  await button(await visit(zoe.at(-1)), "Zoë Müller").waitFor();

  await sees(host, "71001 · <b>late</b>");
  await host.getByRole("searchbox").fill("71002");
  await host.getByRole("link", { name: "Zoë Müller" }).waitFor({ state: "detached" });
  await press(host, "Manage");
  assert.equal(await host.getByLabel("Name or id").inputValue(), "José García");

  await press(host, "Grade sheet");
  await host.getByRole("checkbox", { name: "Week 1" }).check();
  await host.getByLabel("Standings of a final").setInputFiles(file("final.csv", "rank,name\n1,71002\n2,stray\n"));
  const [headings, , jose] = await download(host, "Download");
  assert.ok(headings.includes("Week 1 points"));
  assert.deepEqual([jose[0], jose[headings.indexOf("final rank")]], ["José García", "1"]);
  await sees(host, '"stray" is nobody on the roster');
  await press(host, "OK");

  const record = { ...(await server.get(`matches/${table.match}`)), match: crypto.randomUUID() };
  await host.getByLabel("File of records").setInputFiles(file("games.jsonl", JSON.stringify(record)));
  await press(host, "Import");
  await sees(host, "1 match imported");
  assert.equal((await server.get(`matches/${record.match}`)).imported, true);
});
