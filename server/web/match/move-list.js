// The plies with their numbers, a round a line, with what the host did in between. Of a long match it shows the part in view.

import { sideOf } from "../board/position.js";
import { h } from "../lib/dom.js";
import { interventionText } from "../lib/words.js";

/** @import { Feed } from "./feed.js" */
/** @import { Mistake } from "./lessons.js" */
/** @import { Playhead } from "./playhead.js" */

/** The list holds the playhead's stretch of this many plies, and the stretch on either side. */
const STRETCH = 100;

/**
 * @param {Feed} feed
 * @param {Playhead} playhead
 * @param {{ mistakes: () => Mistake[] | undefined, choose: (ply: number) => void }} review
 */
export function moveList(feed, playhead, review) {
  const list = h("ol", { "aria-label": "Moves", tabindex: 0 });
  const caption = h("p", { class: "muted" }, "A ply is one cell chosen by one side. The first is ply 0.");
  const element = h("div", { class: "moves" }, caption, list);
  /** The buttons of the plies from `first` on. @type {HTMLElement[]} */
  let buttons = [];
  let first = 0;
  /** What the list was built from. It is built anew when any of these is replaced. @type {unknown[]} */
  let sources = [];
  /** @type {HTMLElement | undefined} */
  let current;

  /** @param {number} ply */
  function addPly(ply) {
    const { rules, given } = feed.state;
    const side = sideOf(rules, ply);
    const cell = feed.timeline.moves[ply].join(", ");
    const isMistake = review.mistakes()?.some((mistake) => mistake.ply === ply);
    const attributes = {
      class: side,
      tabindex: -1,
      "aria-label": `${side} ${cell}, ply ${ply}${isMistake ? ", a mistake" : ""}`,
      onclick() {
        review.choose(ply);
        playhead.seek(ply + 1);
      },
    };
    const button = h("button", attributes, cell, isMistake && h("span", { class: "mistake" }, "?"));
    const beginsRound = ply % (rules.blocks + 1) === 0;
    if (beginsRound || !list.lastElementChild?.matches(".round")) list.append(h("li", { class: "round" }));
    list.lastElementChild?.append(h("span", {}, h("small", { "aria-hidden": "true" }, ply), button));
    buttons.push(button);
    if (ply + 1 === given) list.append(h("li", { class: "note" }, "The opening was given up to here."));
    addInterventions(ply + 1);
  }

  /** @param {number} ply */
  function addInterventions(ply) {
    const deeds = feed.interventions.filter((intervention) => intervention.ply === ply);
    list.append(...deeds.map((deed) => h("li", { class: "note" }, interventionText(deed))));
  }

  function draw() {
    const start = Math.max(0, Math.floor(playhead.ply / STRETCH) - 1) * STRETCH;
    const latest = [start, feed.interventions, feed.timeline, review.mistakes()];
    if (latest.some((source, index) => source !== sources[index])) {
      sources = latest;
      first = start;
      buttons = [];
      list.replaceChildren();
      addInterventions(first);
    }
    while (first + buttons.length < Math.min(playhead.end, first + 3 * STRETCH)) addPly(first + buttons.length);
    element.hidden = list.childElementCount === 0;
    const wanted = buttons[playhead.ply - 1 - first];
    if (wanted === current) return;
    current?.removeAttribute("aria-current");
    current = wanted;
    current?.setAttribute("aria-current", "step");
    scroll();
  }

  // Only the list may scroll: scrollIntoView would move the page as well.
  const scroll = () => (list.scrollTop = (current?.offsetTop ?? 0) - list.clientHeight / 3);
  new ResizeObserver(scroll).observe(list);
  return { element, draw };
}
