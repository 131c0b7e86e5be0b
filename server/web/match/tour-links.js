// On a match of the tour: the way back to its stop, and on to the next.

import { h } from "../lib/dom.js";
import { recordFeat, stopOf, stopPath, STOPS } from "../tour/progress.js";

/** @import { Feed } from "./feed.js" */

/** @param {Feed} feed */
export function tourLinks(feed) {
  const stop = stopOf(feed.state);
  const element = h("nav", { class: "tour-links", "aria-label": "Tour", hidden: !stop });
  if (stop) {
    const place = STOPS.indexOf(stop);
    const next = STOPS.at(place + 1);
    element.append(
      h("a", { href: stopPath(stop) }, `Tour, stop ${place + 1} of ${STOPS.length}: ${stop.title}`),
      next
        ? h("a", { href: stopPath(next), title: next.title }, "Next stop")
        : h("span", { class: "muted" }, "The end"),
    );
  }

  function draw() {
    const { you, outcome, given, setup } = feed.state;
    if (stop && you && outcome?.winner === you && given === 0 && !setup) recordFeat(stop, "won");
  }

  return { element, draw };
}
