// The nodes that serve a PostgreSQL database. A server on SQLite has none.

import { h, update } from "../lib/dom.js";
import { count } from "../lib/words.js";

/**
 * @typedef {object} ServerNode
 * @property {number} id
 * @property {string} label
 * @property {number} matches
 * @property {string[]} runs
 * @property {number} connections
 * @property {boolean} alive
 */

export function nodeList() {
  const list = h("ul", { class: "list", "aria-label": "Nodes" });
  const element = h("section", { class: "stack tight", hidden: true }, h("h2", {}, "Nodes"), list);

  /** @param {ServerNode[]} nodes */
  function draw(nodes) {
    element.hidden = nodes.length === 0;
    update(list, nodes.map(item));
  }
  return { element, draw };
}

/** @param {ServerNode} node */
function item({ id, label, matches, connections, alive }) {
  return h(
    "li",
    { class: "item" },
    h("span", { class: "lines" }, h("strong", {}, `Node ${id}`), h("bdi", { class: "muted" }, label)),
    h(
      "span",
      { class: "row facts" },
      h("span", { class: "muted" }, `${count(matches, "match", "matches")}, ${count(connections, "connection")}`),
      !alive && h("span", { class: "tag urgent" }, "lost"),
    ),
  );
}
