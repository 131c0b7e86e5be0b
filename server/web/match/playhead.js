// Which ply is on the board: the latest, or one that the viewer has gone back to.

import { clamp } from "../board/camera.js";

/** @import { Feed } from "./feed.js" */

const STEP_MS = 450;
/** However long a match is, playing it back takes no more steps than this. */
const MOST_STEPS = 1500;

export class Playhead {
  /** @type {() => void} */
  onChange = () => {};
  /** Null keeps up with the match. @type {number | null} */
  #wanted;
  #feed;
  #timer = 0;
  #bookmarking = 0;

  /** Starts at the ply in the address, if there is one. @param {Feed} feed */
  constructor(feed) {
    const linked = new URLSearchParams(location.search).get("ply") ?? "";
    this.#feed = feed;
    this.#wanted = /^\d+$/.test(linked) && Number(linked) < feed.state.ply ? Number(linked) : null;
  }

  get end() {
    return this.#feed.timeline.moves.length;
  }

  get ply() {
    return Math.min(this.#wanted ?? Infinity, this.end);
  }

  get isPlaying() {
    return this.#timer !== 0;
  }

  /** @param {number} ply */
  seek(ply) {
    this.#stop();
    this.#moveTo(ply);
  }

  togglePlaying() {
    if (this.isPlaying) return this.seek(this.#wanted ?? Infinity);
    const plies = this.#feed.state.ply;
    const stride = Math.ceil(plies / MOST_STEPS);
    this.#timer = setInterval(() => this.#advance(stride), clamp(40_000 / plies, 60, STEP_MS));
    if (this.#wanted === null) this.#moveTo(0);
    else this.#advance(1);
  }

  /** Playing waits for the plies of a long match that are still being loaded. @param {number} plies */
  #advance(plies) {
    const next = (this.#wanted ?? 0) + plies;
    if (next <= this.end || this.#feed.isWhole) this.#moveTo(next);
  }

  #stop() {
    clearInterval(this.#timer);
    this.#timer = 0;
  }

  /** @param {number} ply */
  #moveTo(ply) {
    this.#wanted = ply >= this.#feed.state.ply ? null : Math.max(0, ply);
    if (this.#wanted === null) this.#stop();
    this.onChange();
    // Browsers limit how often the address may change.
    clearTimeout(this.#bookmarking);
    this.#bookmarking = setTimeout(() => {
      history.replaceState(null, "", location.pathname + (this.#wanted === null ? "" : `?ply=${this.#wanted}`));
    }, 300);
  }
}
