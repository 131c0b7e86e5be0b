// A match or a study inside another site's frame. It opens no socket and sends no token, so it can act for nobody.

import { Board } from "../board/board.js";
import { admit, faultText, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { fromServer, recordTitle } from "./sources.js";
import { steps } from "./steps.js";
import { Study } from "./study.js";
import { marksLayer, variations } from "./variations.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const [kind, id] = location.pathname.split("/").slice(-2);
const isStudy = kind === "s";

async function replay() {
  const record = await get(`matches/${id}`);
  const study = new Study(record, record.moves);
  const { winner, reason } = record.outcome ?? {};
  study.title = recordTitle(record) + (winner ? ` · the ${winner} won (${reason})` : "");
  return study;
}

/** @param {Study} study */
function show(study) {
  const board = new Board(study.position, async () => {});
  // A match has one line, which may be far too long to list.
  const parts = isStudy ? [steps(study), variations(study)] : [steps(study)];
  const title = study.title + (study.saved ? ` · by ${study.saved.owner.name}` : "");
  const link = h("a", { href: `${isStudy ? "s" : "m"}/${id}`, target: "_blank" }, "Open in Angel");
  study.onChange = () => {
    board.show({ position: study.position, mover: null, layers: [marksLayer(study.current)] }, null);
    for (const part of parts) part.draw();
  };
  document.title = title;
  const [stepper, tree] = parts.map(({ element }) => element);
  fill(main, h("h1", {}, title), board.element, h("div", { class: "bar" }, stepper, link), tree);
  study.seek(Number(new URLSearchParams(location.search).get("ply")) || 0);
}

try {
  await admit(() => Promise.reject(new Error("This server is closed, so its games cannot be shown here.")));
  show(await (isStudy ? fromServer(id) : replay()));
} catch (error) {
  fill(main, h("p", { class: "dead-end" }, faultText(error)));
}
