// What a host does on a page.

import { button, press, sees } from "./steps.js";

export async function signIn(server, page) {
  await page.getByLabel("Host token").fill(server.run("host-token"));
  await press(page, "Sign in");
  await sees(page, "Players online");
}

/** Fills in the open dialog, and waits for it to close. */
export async function answer(page, action, fields = {}) {
  const dialog = page.getByRole("dialog").last();
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(text);
  const element = await dialog.elementHandle();
  await button(dialog, action).click();
  await element.waitForElementState("hidden").catch(() => {});
}

export async function until(server, id, holds) {
  for (;;) {
    const contest = await server.get(`contests/${id}`);
    if (holds(contest)) return contest;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
