// The two players, with their clocks.

import { h, update } from "../lib/dom.js";
import { SIDES, timeLeft } from "../lib/words.js";
import { emblem, playerLink } from "../ui/match-list.js";

/** @import { Feed } from "./feed.js" */

const HURRY_MS = 10_000;

/** @param {Feed} feed */
export function seats(feed) {
  const rows = SIDES.map((side) => {
    const who = h("span", { class: "who" });
    const clock = h("span", { class: "clock", role: "timer", "aria-label": `The ${side}'s clock` });
    return { side, who, clock, row: h("div", { class: `seat ${side}` }, emblem(side), who, clock) };
  });

  function tick() {
    for (const { side, clock } of rows) {
      const left = feed.timeLeft(side);
      update(clock, timeLeft(left));
      clock.classList.toggle("hurry", feed.state.turn === side && left < HURRY_MS);
    }
  }

  function draw() {
    const { players, you, turn, outcome } = feed.state;
    for (const { side, who, row } of rows) {
      const player = players[side];
      const tag = outcome?.winner === side ? "won" : you === side && "you";
      update(
        who,
        player ? playerLink(player) : h("span", { class: "muted" }, "open seat"),
        tag && h("span", { class: "tag" }, tag),
      );
      row.classList.toggle("moving", turn === side);
    }
    tick();
  }

  setInterval(() => feed.state.turn && !document.hidden && tick(), 100);
  return {
    element: h(
      "section",
      { class: "seats", "aria-label": "Players" },
      rows.map(({ row }) => row),
    ),
    draw,
  };
}
