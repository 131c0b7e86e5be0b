// A canvas that is drawn on in cells. Whatever lies far off the screen is cut away here, since a canvas loses its
// precision, or its speed, on shapes that are a billion cells long.

import { clamp } from "./camera.js";

/** @import { Camera } from "./camera.js" */
/** @import { Cell } from "../lib/types.js" */
/** @typedef {[x: number, y: number, width: number, height: number]} Rect */

const COLOURS = /** @type {const} */ ([
  "board",
  "grid",
  "block",
  "angel",
  "on-angel",
  "devil",
  "gold",
  "plan",
  "avoided",
  "ink",
  "muted",
  "card",
  "edge",
]);
/** @typedef {typeof COLOURS[number]} Colour */

/** How far beyond the screen's edge shapes are cut, in pixels. */
const BLEED = 16;

export class Pen {
  #density = devicePixelRatio;

  /**
   * Takes a canvas, at the camera's size, for one frame.
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    const [width, height] = [camera.width, camera.height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const style = getComputedStyle(canvas);
    this.camera = camera;
    this.font = style.fontFamily;
    this.colours = Object.fromEntries(COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(this.context, { lineJoin: "round", lineCap: "round", textAlign: "center", textBaseline: "middle" });
    this.ink("board").fillRect(0, 0, camera.width + 1, camera.height + 1);
  }

  /**
   * Sets the colour and the line for what follows, and begins a path.
   * @param {Colour} colour
   * @param {number} alpha
   * @param {{ width?: number, dash?: number[] }} line
   */
  ink(colour, alpha = 1, { width = 1, dash = [] } = {}) {
    const { context } = this;
    context.fillStyle = context.strokeStyle = this.colours[colour];
    context.globalAlpha = alpha;
    context.lineWidth = width;
    context.setLineDash(dash);
    context.beginPath();
    return context;
  }

  /** A length, moved to the nearest edge of a pixel. @param {number} length */
  crisp(length) {
    return Math.round(length * this.#density) / this.#density;
  }

  /**
   * The pixels of the box between two cells, whatever their layers. It is empty when off the screen.
   * @param {Cell} low
   * @param {Cell} high
   * @returns {Rect}
   */
  rect(low, high = low, inset = 0) {
    const { camera } = this;
    const half = Math.max(camera.scale / 2 - inset, 1);
    const [[left, bottom], [right, top]] = [camera.point(low), camera.point(high)];
    const [x0, x1] = [left - half, right + half].map((x) => this.crisp(clamp(x, -BLEED, camera.width + BLEED)));
    const [y0, y1] = [top - half, bottom + half].map((y) => this.crisp(clamp(y, -BLEED, camera.height + BLEED)));
    return [x0, y0, x1 - x0, y1 - y0];
  }

  /** Adds a cell to the path as a tile with round corners. @param {Cell} cell */
  tile(cell, inset = this.camera.scale * 0.06) {
    this.context.roundRect(...this.rect(cell, cell, inset), this.camera.scale * 0.17);
  }

  /** Adds a circle to the path. @param {number[]} point @param {number} radius */
  circle([x, y], radius) {
    this.context.moveTo(x + radius, y);
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  /**
   * Adds a line to the path, less what is off the screen or too short to see.
   * @param {number} length How many points it has.
   * @param {(index: number) => number[]} pointAt In pixels.
   */
  line(length, pointAt) {
    const limits = [this.camera.width + BLEED, this.camera.height + BLEED];
    let from = length ? pointAt(0) : [];
    let joined = false;
    for (let index = 1; index < length; index++) {
      const to = pointAt(index);
      const step = [to[0] - from[0], to[1] - from[1]];
      if (Math.abs(step[0]) + Math.abs(step[1]) < 2) continue;
      // The shares of the step at which it enters the screen and leaves it.
      let enter = 0;
      let leave = 1;
      for (const axis of [0, 1]) {
        const [a, b] = [(-BLEED - from[axis]) / step[axis], (limits[axis] - from[axis]) / step[axis]];
        enter = Math.max(enter, Math.min(a, b));
        leave = Math.min(leave, Math.max(a, b));
      }
      if (enter < leave) {
        if (!joined) this.context.moveTo(from[0] + step[0] * enter, from[1] + step[1] * enter);
        this.context.lineTo(from[0] + step[0] * leave, from[1] + step[1] * leave);
      }
      from = to;
      joined = enter < leave && leave === 1;
    }
  }

  /**
   * Stripes the present path, which tells regions apart without colour.
   * @param {1 | -1} slant
   */
  hatch(slant) {
    const { context, camera } = this;
    const gap = 8;
    context.save();
    context.clip();
    context.beginPath();
    // The stripes belong to the board, and move with it.
    const phase = (camera.x(0) - slant * camera.y(0)) % gap;
    const overhang = Math.ceil(camera.height / gap + 1) * gap;
    for (let x = phase - overhang; x < camera.width + overhang; x += gap) {
      context.moveTo(x, 0);
      context.lineTo(x + slant * camera.height, camera.height);
    }
    context.stroke();
    context.restore();
  }

  /** @param {string} text @param {number[]} point @param {number} size */
  text(text, [x, y], size, weight = 600) {
    this.context.font = `${weight} ${size}px ${this.font}`;
    this.context.fillText(text, x, y);
  }

  /** Fills a shape that was made for a box of 24 by 24. @param {Path2D} shape @param {number[]} point @param {number} size */
  glyph(shape, [x, y], size) {
    const { context } = this;
    context.save();
    context.translate(x - size / 2, y - size / 2);
    context.scale(size / 24, size / 24);
    context.fill(shape, "evenodd");
    context.restore();
  }
}
