// A name that lasts: passwords, devices, secret links, and a computer that several people share.

import assert from "node:assert/strict";
import { LAN_NAME } from "./browsers.js";
import { mainFlow, phone, scenario } from "./harness.js";
import { inspect } from "./looks.js";
import { button, matchOf, press, sees } from "./steps.js";

const PASSWORD = "flies north";

const dialog = (page) => page.getByRole("dialog").last();
const isCalled = (page, name) => button(page.getByRole("banner"), name).waitFor();
const tokenOf = (page) => page.evaluate(() => localStorage.getItem("angel:/:token"));

async function submit(page, action, fields = {}) {
  for (const [label, text] of Object.entries(fields)) await dialog(page).getByLabel(label, { exact: true }).fill(text);
  await press(dialog(page), action);
}

mainFlow("a password brings a name to another device, which can be ended", async ({ server, visit, tolerate }) => {
  tolerate(/403.*sign-in/);
  const ada = await server.player({ name: "ada" });
  const laptop = await visit("./", { as: ada });
  await press(laptop, "ada");
  await press(laptop, "Set a password");
  assert.equal(await dialog(laptop).locator("form [autocomplete=username]").inputValue(), "ada");
  await dialog(laptop).locator("form [autocomplete=new-password]").fill(PASSWORD);
  await submit(laptop, "Save the password");
  await sees(laptop, "Your password is saved.");

  const other = await visit("./");
  await press(other, "Take a name");
  await submit(other, "Save", { Name: "Ada" });
  await sees(other, 'The name "Ada" is taken.');
  await press(other, "It is mine: sign in");
  await submit(other, "Sign in", { Password: "a guess" });
  await sees(other, "That password is wrong.");
  await submit(other, "Sign in", { Password: PASSWORD });
  await sees(other, "You are signed in as ada.");
  await isCalled(other, "ada");
  assert.equal(await other.getByRole("dialog").count(), 0);

  await press(laptop, "ada");
  await press(laptop, "Devices");
  await laptop.getByRole("button", { name: /^End (Chrome|Firefox) on / }).click();
  await sees(other, "You are signed out");
  await isCalled(other, "Take a name");

  await press(laptop, "Close");
  await press(laptop, "ada");
  await press(laptop, "Sign out");
  await sees(laptop, "ada is signed out.");
  assert.ok(!(await laptop.evaluate(() => JSON.stringify(localStorage))).includes(ada.token));
  const answer = await fetch(`${server.url}api/v1/account`, { headers: { authorization: `Bearer ${ada.token}` } });
  assert.equal(answer.status, 401);
});

scenario("passwords work over plain HTTP on a LAN, and their dialogs fit a small phone", async ({ server, visit }) => {
  const url = server.url.replace("127.0.0.1", LAN_NAME);
  const [first, second] = [await visit(url, phone(320, 568)), await visit(url, phone(320, 568))];
  assert.equal(await first.evaluate(() => isSecureContext), false);
  const faults = [];
  async function look(page, name, text) {
    await sees(page, text);
    faults.push(...(await inspect(page, `lan-${name}`, "light")));
  }

  await press(first, "Take a name");
  await submit(first, "Save", { Name: "ada" });
  await press(first, "ada");
  await look(first, "account", "This browser gives no notifications here.");
  await press(first, "Set a password");
  await look(first, "password", "not encrypted");
  await submit(first, "Save the password", { "New password": PASSWORD });
  await sees(first, "Your password is saved.");

  await press(second, "Take a name");
  await submit(second, "Save", { Name: "ada" });
  await look(second, "taken", "is taken");
  await press(second, "It is mine: sign in");
  await submit(second, "Sign in", { Password: PASSWORD });
  await sees(second, "You are signed in as ada.");
  await press(second, "ada");
  await press(second, "Devices");
  await look(second, "devices", "This one");
  await second.getByRole("button", { name: /^End / }).click();
  await press(first, "Menu");
  await look(first, "signed-out", "You are signed out");
  assert.deepEqual(faults, []);
});

scenario("a server on an empty database costs nobody their player", async ({ server, visit, tolerate }) => {
  tolerate(/net::ERR_|WebSocket connection|401.*account|404.*matches/);
  const ada = await server.player({ name: "ada" });
  const [idle, eager] = [await visit("./", { as: ada }), await visit("./", { as: ada })];
  await Promise.all([isCalled(idle, "ada"), isCalled(eager, "ada")]);
  const real = server.database;
  await server.kill();
  server.database = `${real}.empty`;
  await server.start();
  await sees(idle, "this server does not know ada");
  await press(eager, "Play as the angel");
  await matchOf(eager);

  await server.kill();
  server.database = real;
  await server.start();
  await isCalled(idle, "ada");
  await press(eager, "Continue as ada");
  await isCalled(eager, "ada");
});

scenario("a secret link says whether it worked, and loses nobody", async ({ server, visit, tolerate }) => {
  tolerate(/401.*account/);
  const [ada, bob] = [await server.player({ name: "ada" }), await server.player({ name: "bob" })];
  const page = await visit(`./#key=${bob.token.slice(0, -3)}`, { as: ada });
  await sees(page, "This secret link does not work");
  await press(page, "OK");
  await isCalled(page, "ada");
  assert.equal(await tokenOf(page), ada.token);

  await page.goto(`${server.url}history#key=${bob.token}`);
  await sees(page, "The link signs in bob. This browser is now ada");
  await press(page, "Switch");
  await sees(page, "You are signed in as bob.");
  await press(page, "bob");
  await page.getByText("Earlier players in this browser").click();
  await press(page, "Continue as ada");
  await isCalled(page, "ada");
});

scenario("two pupils enter a contest from one computer as two players", async ({ server, visit }) => {
  await server.player({ name: "Cy" });
  const first = await server.player({ name: "Ada" });
  const { id } = await server.asHost("POST", "contests", { name: "Class 7" });
  const page = await visit(`c/${id}`, { as: first });
  await isCalled(page, "Ada");
  await press(page, "Enter");
  await submit(page, "Enter");
  await sees(page, "You are in as Ada.");

  await press(page, "Not you?");
  await submit(page, "Enter", { "Your name": "Cy" });
  await sees(page, 'The name "Cy" is taken.');
  assert.equal(await tokenOf(page), first.token);
  await page.getByRole("button", { name: /^Use Cy\d\d$/ }).click();
  await sees(page, /You are in as Cy\d\d/);
  const { entrants } = await server.get(`contests/${id}`);
  assert.deepEqual(entrants[0].players.angel, { id: first.id, name: "Ada", bot: false });
  assert.match(entrants[1].players.angel.name, /^Cy\d\d$/);

  await server.asHost("POST", `players/${entrants[1].players.angel.id}`, { action: "rename", name: "Pupil 2" });
  await press(page, "Pupil 2");
  await sees(page, "The host chose this name");
  assert.equal(await button(page, "Change your name").count(), 0);
});
