// The living canvas: it keeps the camera on the action, glides, and draws a frame whenever one is needed.

import { h } from "../lib/dom.js";
import { barrierCorners } from "./barrier.js";
import { Camera, clamp } from "./camera.js";
import { drawAxes } from "./ground.js";
import { drawCoordinates, drawMarkers, MARKER_RADIUS } from "./margins.js";
import { darkMode, paint } from "./paint.js";
import { Pen } from "./pen.js";

/** @import { Framing } from "./camera.js" */
/** @import { Marker } from "./margins.js" */
/** @import { Scene } from "./paint.js" */
/** @import { Cell } from "../lib/types.js" */

const GLIDE_MS = 170;
/** The sizes of a cell, in pixels, that the board chooses by itself. */
const [CRAMPED, COMFORTABLE, ROOMY] = [10, 26, 56];
/** To take in the latest so many plies, it zooms out until this many cells span the board. */
const [RECENT, WIDEST] = [24, 46];
/** The cells beyond her reach that stay in sight, for the devil to build on. */
const ELBOW_ROOM = 5;
/** It closes in on a shrinking barrier whenever that makes the cells this much larger. */
const ZOOM_STEP = 1.5;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** How far a glide has come, from 0 to 1. @param {number} since */
function progress(since) {
  return stillness.matches ? 1 : 1 - (1 - clamp((performance.now() - since) / GLIDE_MS, 0, 1)) ** 3;
}

/** @param {number} from @param {number} to @param {number} share */
const between = (from, to, share) => from + (to - from) * share;

export class Viewport {
  canvas = h("canvas");
  following = true;
  /** Until the viewer moves the camera, the board frames itself. */
  #untouched = true;
  /** @type {{ from: Framing, to: Framing, since: number } | null} */
  #glide = null;
  /** @type {{ from: Cell, since: number } | null} */
  #flight = null;
  /** @type {Marker[]} */
  #markers = [];
  #frame = 0;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.camera = new Camera(scene.position.rules.dimensions);
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
    darkMode.addEventListener("change", () => this.redraw());
  }

  /** @param {Partial<Scene>} changes */
  show(changes) {
    const before = this.scene.position;
    const { position } = Object.assign(this.scene, changes);
    if (position.round !== before.round) {
      this.#flight =
        Math.abs(position.round - before.round) === 1 ? { from: before.angel, since: performance.now() } : null;
    }
    if (this.following && (this.#untouched ? changes.position : position.round !== before.round)) this.#keepUp();
    this.redraw();
  }

  /** Moves the camera as the viewer asks. @param {(camera: Camera) => void} move */
  steer(move) {
    this.#glide = null;
    this.#untouched = false;
    move(this.camera);
    this.following &&= this.camera.shows(this.scene.position.angel);
    this.redraw();
  }

  /** Brings a cell into sight, at a size that can be played on. @param {Cell} cell */
  reveal(cell) {
    const { camera } = this;
    const isCramped = camera.scale < CRAMPED;
    camera.layer += camera.depth(cell);
    if (!isCramped && camera.shows(cell, camera.scale / 2)) return this.redraw();
    this.steer(() =>
      camera.set({ u: cell[camera.across], v: cell[camera.up], scale: isCramped ? COMFORTABLE : camera.scale }),
    );
  }

  /** Goes back to the angel, and stays with her. */
  follow() {
    this.following = true;
    this.#untouched = true;
    this.#glideTo(this.#home());
  }

  fit() {
    const { timeline, ply, rules } = this.scene.position;
    const cells = [
      timeline.path[0],
      ...timeline.given,
      ...timeline.moves.slice(0, ply),
      ...this.#corners(rules.escape ?? 0),
    ];
    const framing = this.camera.around(cells, 24);
    this.#untouched = false;
    this.#glideTo({ ...framing, scale: Math.min(framing.scale, ROOMY) });
  }

  /** The cell that an edge marker at this point leads to. @param {number[]} point */
  markerAt([x, y]) {
    return this.#markers.find(({ point }) => Math.hypot(point[0] - x, point[1] - y) <= MARKER_RADIUS + 2)?.cell;
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  /** @param {number} radius */
  #corners(radius) {
    return [this.camera.cell(-radius, -radius), this.camera.cell(radius, radius)];
  }

  /** The corners of all that she can land on, if there is an escape line and its cells are large enough to play on. */
  #arena() {
    const { rules, timeline } = this.scene.position;
    const corners = rules.escape && this.#corners(rules.escape - 1 + Math.max(...timeline.reach));
    return corners && this.#frameOf(corners).scale >= CRAMPED ? corners : null;
  }

  /** @param {Cell[]} cells */
  #frameOf(cells) {
    return this.camera.around(cells, Math.min(this.camera.width, this.camera.height) < 500 ? 0 : 18);
  }

  /**
   * What the board shows when left to itself: the arena, or else
   * the angel's surroundings, and as much of the devil's recent work and of a bot's plan as fits beside them.
   * A barrier against a fool is shown whole, however far away it is.
   */
  #subject() {
    const { camera } = this;
    const { position, layers } = this.scene;
    const { angel, timeline, ply } = position;
    const whole = this.scene.subject ?? this.#arena();
    if (whole) return whole;
    const cells = [-1, 1].map((sign) => angel.map((value, axis) => value + sign * (timeline.reach[axis] + ELBOW_ROOM)));
    const barrier = barrierCorners(this.scene);
    if (barrier.length > 0) return [...cells, ...barrier];
    const recent = timeline.moves.slice(Math.max(0, ply - RECENT), ply).filter((cell) => position.hits(cell) > 0);
    const planned = layers.flatMap(({ role, boxes }) => (role === "avoided" ? [] : boxes.slice(0, RECENT).flat()));
    const smallest = Math.max(CRAMPED, Math.min(camera.width, camera.height) / WIDEST);
    for (const cell of [...recent.reverse(), ...planned]) {
      if (this.#frameOf([...cells, cell]).scale >= smallest) cells.push(cell);
    }
    return cells;
  }

  /** @returns {Framing} */
  #home() {
    const framing = this.#frameOf(this.#subject());
    const open = Math.max(COMFORTABLE, this.#frameOf(this.#corners(10)).scale);
    return { ...framing, scale: Math.min(framing.scale, ROOMY, this.#arena() ? Infinity : open) };
  }

  #keepUp() {
    const { camera } = this;
    const { angel, timeline } = this.scene.position;
    if (camera.width === 0) return;
    if (this.#untouched) {
      const hasShrunk = barrierCorners(this.scene).length > 0 && this.#home().scale > ZOOM_STEP * camera.scale;
      if (hasShrunk) return this.#glideTo(this.#home());
      if (this.#subject().every((cell) => camera.shows(cell))) return;
      // Zooming only ever outwards keeps the board from breathing in and out.
      const home = this.#home();
      return this.#glideTo({ ...home, scale: Math.min(home.scale, camera.scale) });
    }
    const margin = Math.min((Math.max(...timeline.reach) + 3) * camera.scale, camera.width / 2, camera.height / 2);
    if (camera.shows(angel, margin)) return;
    this.#glideTo({ u: angel[camera.across], v: angel[camera.up], scale: camera.scale });
  }

  /** @param {Framing} to */
  #glideTo(to) {
    const { u, v, scale } = this.camera;
    this.#glide = { from: { u, v, scale }, to, since: performance.now() };
    this.redraw();
  }

  #resize() {
    Object.assign(this.camera, { width: this.canvas.clientWidth, height: this.canvas.clientHeight });
    if (this.#untouched) this.camera.set(this.#home());
    this.#draw();
  }

  #draw() {
    const { camera, scene } = this;
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (camera.width === 0) return;
    if (this.#glide) {
      const { from, to, since } = this.#glide;
      const share = progress(since);
      camera.set({
        u: between(from.u, to.u, share),
        v: between(from.v, to.v, share),
        scale: between(from.scale, to.scale, share),
      });
      if (share === 1) this.#glide = null;
    }
    const flown = this.#flight ? progress(this.#flight.since) : 1;
    const flying = this.#flight?.from.map((value, axis) => between(value, scene.position.angel[axis], flown));
    if (flown === 1) this.#flight = null;

    const pen = new Pen(this.canvas, camera);
    drawAxes(pen);
    paint(pen, { ...scene, flying });
    drawCoordinates(pen, scene.position);
    this.#markers = drawMarkers(pen, scene.position);
    if (this.#glide || this.#flight) this.redraw();
  }
}
