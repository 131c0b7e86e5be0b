// How a page is inspected. With SCREENSHOTS set to a folder, every look is tried and a picture of each is left there.

import axe from "axe-core";
import { DESKTOP, PHONE, phone } from "./harness.js";

const { SCREENSHOTS } = process.env;

/** Devices and themes. The first two meet each kind of device and each theme once. */
export const LOOKS = [
  [DESKTOP, "light"],
  [PHONE, "dark"],
  [phone(320, 568), "dark"],
  [phone(390, 844), "light"],
  [phone(844, 390), "dark"],
].slice(0, SCREENSHOTS ? Infinity : 2);

/** What is wrong with a page: axe's serious findings, and being wider than the screen. */
export async function inspect(page, name, colorScheme) {
  const { width, height } = page.viewportSize();
  const look = `${name}-${width}-${colorScheme}`;
  if (SCREENSHOTS) {
    await page.screenshot({
      path: `${SCREENSHOTS}/${look}.png`,
      fullPage: width < height && !(await page.getByRole("dialog").count()),
    });
  }
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const isTooWide = (await page.evaluate(() => document.documentElement.scrollWidth)) > width;
  return [
    ...serious.map(({ id, nodes }) => `${look}: ${id}: ${nodes[0].html}`),
    ...(isTooWide ? [`${look}: too wide`] : []),
  ];
}
