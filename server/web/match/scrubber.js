// The replay's controls. Once a match is analysed, its chart lies under the slider.

import { h, update } from "../lib/dom.js";
import { isDoubleTap } from "../ui/double-tap.js";
import { icon, iconButton } from "../ui/icons.js";
import { plyText } from "./status.js";

/** @import { Feed } from "./feed.js" */
/** @import { Playhead } from "./playhead.js" */

/**
 * @param {Feed} feed
 * @param {Playhead} playhead
 */
export function scrubber(feed, playhead) {
  const slider = h("input", { type: "range", min: 0, "aria-label": "Ply" });
  slider.addEventListener("input", () => playhead.seek(slider.valueAsNumber));
  const track = h("div", { class: "track" }, slider);
  const autoplay = iconButton("play", "Autoplay", (event) => isDoubleTap(event) || playhead.togglePlaying());
  const place = h("span", { class: "place muted" });
  const toLive = { type: "button", class: "primary", "aria-label": "Back to live" };
  const live = h("button", { ...toLive, onclick: () => playhead.seek(Infinity) }, "Live");
  /** @type {Record<string, () => void>} */
  const keys = {
    Home: () => playhead.seek(0),
    ArrowLeft: () => playhead.seek(playhead.ply - 1),
    ArrowRight: () => playhead.seek(playhead.ply + 1),
    End: () => playhead.seek(Infinity),
  };
  const steps = [
    iconButton("first", "First ply", keys.Home),
    iconButton("back", "Previous ply", keys.ArrowLeft),
    autoplay,
    iconButton("forward", "Next ply", keys.ArrowRight),
    iconButton("last", "Last ply", keys.End),
  ];
  const element = h(
    "section",
    { class: "scrubber", "aria-label": "Replay" },
    h("div", { class: "steps" }, steps, place, live),
    track,
  );

  document.addEventListener("keydown", (event) => {
    const isTaken =
      event.target instanceof Element && event.target.closest("input:not([type=checkbox]), select, dialog");
    if (isTaken || event.defaultPrevented || event.altKey || event.metaKey || event.ctrlKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });

  function draw() {
    const { ply, end, isPlaying } = playhead;
    Object.assign(slider, { max: end, value: ply });
    slider.setAttribute("aria-valuetext", `Ply ${ply}. ${plyText(feed.timeline.at(ply))}`);
    autoplay.setAttribute("aria-pressed", String(isPlaying));
    update(autoplay, icon(isPlaying ? "pause" : "play"));
    update(place, `${ply.toLocaleString("en")} / ${end.toLocaleString("en")}`);
    element.style.setProperty("--place", `max(66px, ${2 * end.toLocaleString("en").length + 2}ch)`);
    live.hidden = ply === end || feed.state.status === "ended";
    place.hidden = !live.hidden;
  }

  return { element, track, draw };
}
