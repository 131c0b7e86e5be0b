// The HTML that shows a match or a study in another site.

import { server } from "../lib/api.js";
import { field, h } from "../lib/dom.js";
import { publicLink } from "../lib/links.js";

/**
 * A closed server offers none, since the frame's address would publish its join code.
 * @param {string} path Of the match's or the study's own page.
 */
export function embedBox(path) {
  if (server.closed) return null;
  const frame = `<iframe src="${publicLink(`embed/${path}`)}" title="Angel" width="480" height="560"></iframe>`;
  const input = h("input", { readonly: true, value: frame });
  input.addEventListener("focus", () => input.select());
  return field("To embed it in a web page", input);
}
