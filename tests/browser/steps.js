// What a person does on a page, and sees there.

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const press = (page, name) => button(page, name).click();
export const sees = (page, text) =>
  page.getByText(text).and(page.locator(":not(.unseen, .unseen *)")).first().waitFor();
export const headline = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
export const board = (page) => page.getByRole("application", { name: "Board" });
export const atPly = (page, ply) => page.locator(`[aria-valuetext^="Ply ${ply}."]`).waitFor({ state: "attached" });

/** The id of the match that a page is on, or on its way to. */
export async function matchOf(page, other = "") {
  await page.waitForURL(({ pathname }) => pathname.includes("/m/") && !pathname.endsWith(`/m/${other}`));
  await board(page).waitFor();
  return new URL(page.url()).pathname.split("/").pop();
}

/** Plays a cell through the coordinate box, once it is the page's turn at that ply. */
export async function type(page, ply, cell) {
  await atPly(page, ply);
  await headline(page, "Your turn");
  await page.getByLabel("Cell", { exact: true }).fill(cell.join(", "));
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
}

/** Where a cell is on a board that shows the whole arena of a king with this escape distance, as it does at first. */
export async function pointOf(page, [x, y], escape) {
  const box = await board(page).boundingBox();
  const side = Math.min(box.width, box.height);
  const size = Math.min(56, (side < 500 ? side : side - 36) / (2 * escape + 1));
  return [box.x + box.width / 2 + x * size, box.y + box.height / 2 - y * size];
}

/** The cell under a point, as the coordinate box shows it to a mouse. */
export async function cellUnder(page, [x, y]) {
  await page.mouse.move(x, y);
  return (await page.getByLabel("Cell", { exact: true }).getAttribute("placeholder")).split(", ").map(Number);
}

/** Waits until the middle of a point on the board has one of the stylesheet's colours. */
export async function painted(page, [x, y], colour) {
  const matches = ([x, y, colour]) => {
    const canvas = document.querySelector(".board canvas");
    const box = canvas.getBoundingClientRect();
    const probe = new OffscreenCanvas(2, 1).getContext("2d", { willReadFrequently: true });
    probe.drawImage(
      canvas,
      Math.round((x - box.x) * devicePixelRatio),
      Math.round((y - box.y) * devicePixelRatio),
      1,
      1,
      0,
      0,
      1,
      1,
    );
    probe.fillStyle = getComputedStyle(canvas).getPropertyValue(`--${colour}`);
    probe.fillRect(1, 0, 1, 1);
    const [seen, wanted] = new Uint32Array(probe.getImageData(0, 0, 2, 1).data.buffer);
    return seen === wanted;
  };
  await page.waitForFunction(matches, [x, y, colour]);
}

/** Whether all of an element is on the screen, with nothing on top of its middle or its corners. */
export function isInSight(locator) {
  return locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const points = [
      [(left + right) / 2, (top + bottom) / 2],
      [left + 2, top + 2],
      [right - 2, bottom - 2],
    ];
    return points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  });
}

/** Aborts the page's match, which asks first. */
export async function abort(page) {
  await press(page, "Abort");
  await press(page.getByRole("dialog"), "Abort");
}
