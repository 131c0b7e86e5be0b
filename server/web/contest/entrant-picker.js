// Choosing an entrant for something that must not befall the wrong one.

import { options } from "../lib/dom.js";
import { entrantName } from "./words.js";

/**
 * Fills a select with entrants by name. Nobody is chosen, and each value is an entrant's number.
 * @param {HTMLSelectElement} select
 * @param {import("./types.js").Entrant[]} entrants
 */
export function offerEntrants(select, entrants) {
  const choices = entrants.map((entrant) => [String(entrant.number), entrantName(entrant)]);
  choices.sort((a, b) => a[1].localeCompare(b[1], "en", { numeric: true }));
  select.replaceChildren(...options([["", "Choose…"], ...choices]));
}
