// The board with its controls: how a person looks around and chooses a cell, by mouse, touch or keyboard.

import { h, options, uniqueId } from "../lib/dom.js";
import { cellText, count } from "../lib/words.js";
import { iconButton } from "../ui/icons.js";
import { clamp } from "./camera.js";
import { listenForGestures } from "./gestures.js";
import { LIMIT, radius, sameCell } from "./position.js";
import { Viewport } from "./viewport.js";

/** @import { Scene } from "./paint.js" */
/** @import { Position } from "./position.js" */
/** @import { Cell, Side } from "../lib/types.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYS = `Arrow keys move the cursor, and Enter plays its cell; in a replay, hold Shift with left and right.
  A goes to the angel, F fits everything, plus and minus zoom, and Page Up and Page Down change the layer.`;
/** A finger that lands this many pixels from one of the angel's moves means that move. */
const FINGER = 22;

export class Board {
  /** The viewer's side in a match under way. Without one, left and right are for the replay. @type {Side | null} */
  #seat = null;
  /** @type {Cell | null} */
  #cursor = null;
  /** @type {Cell | null} */
  #hovered = null;
  /** The cell that was played, until the server has answered. @type {Cell | null} */
  #sent = null;
  /** What choosing a cell does if it is not a move, as its button says it. @type {string | null} */
  #tool = null;
  #viewport;
  #play;
  #refuse;
  #voice = h("p", { class: "unseen", "aria-live": "polite" });
  #address = h("input", { "aria-label": "Cell", autocomplete: "off", enterkeyhint: "go", required: true });
  #confirm = h("button", {
    type: "button",
    class: "primary",
    onclick: () => {
      this.focus();
      this.#choose(this.#cursor);
    },
  });
  #follow = iconButton("follow", "Follow the angel", () => this.#toggleFollowing());
  #cut = h(
    "select",
    { "aria-label": "Cut across" },
    options([
      ["0", "x ="],
      ["1", "y ="],
      ["2", "z ="],
    ]),
  );
  #layer = h("input", { type: "number", "aria-label": "Layer" });

  /**
   * @param {Position} position
   * @param {(cell: Cell) => Promise<void>} play Is given the mover's choice, legal or not.
   * @param {(cell: Cell, sent: Cell) => void} refuse Is given another choice, made before `play` has finished.
   */
  constructor(position, play, refuse = () => {}) {
    this.#play = play;
    this.#refuse = refuse;
    this.#viewport = new Viewport({ position, mover: null, layers: [] });
    const { canvas, camera } = this.#viewport;
    // The walls against a northbound angel stand across her way, so that is the cut that shows them whole.
    if (
      camera.dimensions === 3 &&
      (position.rules.angel === "northbound" || typeof position.rules.devil === "object")
    ) {
      camera.cut = 1;
    }
    camera.layer = this.#homeLayer(position);

    const help = h("p", { id: uniqueId(), hidden: true }, KEYS);
    Object.assign(canvas, { tabIndex: 0, role: "application", ariaLabel: "Board" }).setAttribute(
      "aria-describedby",
      help.id,
    );
    canvas.addEventListener("keydown", (event) => this.#press(event));
    listenForGestures(canvas, {
      pan: (dx, dy) => this.#steer(() => camera.pan(dx, dy)),
      zoom: (factor, x, y) => this.#steer(() => camera.zoom(factor, x, y)),
      tap: (point, byTouch) => this.#tap(point, byTouch),
      hover: (point) => this.#hover(point),
    });
    this.element = h(
      "section",
      { class: "board", "aria-label": "The board and its controls" },
      canvas,
      this.#controls(),
      help,
      this.#voice,
    );
    this.#sync();
  }

  #controls() {
    const viewport = this.#viewport;
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#goToAddress();
    };
    this.#address.addEventListener("input", () => this.#address.setCustomValidity(""));
    this.#address.addEventListener("focus", () => this.#address.select());
    this.#cut.addEventListener("change", () => this.#cutAcross(Number(this.#cut.value)));
    this.#layer.addEventListener("change", () => this.#goToLayer(Math.round(Number(this.#layer.value))));
    const layers = [
      this.#cut,
      iconButton("back", "Lower layer", () => this.#goToLayer(viewport.camera.layer - 1)),
      this.#layer,
      iconButton("forward", "Higher layer", () => this.#goToLayer(viewport.camera.layer + 1)),
    ];
    const tools = [
      iconButton("minus", "Zoom out", () => this.#zoom(1 / 1.4)),
      iconButton("plus", "Zoom in", () => this.#zoom(1.4)),
      iconButton("fit", "Fit everything", () => viewport.fit()),
      this.#follow,
    ];
    return h(
      "div",
      { class: "controls" },
      h("form", { onsubmit }, this.#address, this.#confirm),
      viewport.camera.dimensions === 3 && h("div", { class: "layers" }, layers),
      h("div", { class: "tools" }, tools),
    );
  }

  /**
   * @param {Pick<Scene, "position" | "mover" | "layers" | "subject">} scene
   * @param {Side | null} seat
   * @param {string | null} [tool] With this text for its button, any cell can be chosen though nobody is to move.
   */
  show(scene, seat, tool = null) {
    const {
      camera,
      following,
      scene: { position: before },
    } = this.#viewport;
    // Whoever has gone to work on another layer is left there, unless the angel's move is theirs to make.
    const keepsUp = scene.mover === "angel" || (following && camera.layer === this.#homeLayer(before));
    const isNew = scene.position.ply !== before.ply || seat !== this.#seat;
    this.#seat = seat;
    this.#tool = tool;
    if (isNew && keepsUp) this.#setLayer(this.#homeLayer(scene.position));
    this.#viewport.show({ ...scene, isWatched: !seat });
    this.#sync();
  }

  /** @param {Cell} cell */
  reveal(cell) {
    this.#viewport.reveal(cell);
    this.#sync();
  }

  focus() {
    this.#viewport.canvas.focus({ preventScroll: true, focusVisible: false });
  }

  get #takesCells() {
    return Boolean(this.#viewport.scene.mover || this.#tool);
  }

  /** The angel's layer, or across a northbound one's way, the next layer that matters. @param {Position} position */
  #homeLayer(position) {
    const { angel, rules, planes } = position;
    const { cut } = this.#viewport.camera;
    if (cut !== 1 || rules.angel !== "northbound") return angel[cut] ?? 0;
    const walls = this.#seat === "angel" ? [] : planes.filter((y) => y > angel[1]);
    if (walls.length > 0) return Math.min(...walls);
    if (this.#seat === "devil" && position.isOutOfPlanes()) return Math.max(...planes);
    // A devil's first block spends a plane, and the one right before her nose is the worst to spend it on.
    return this.#seat === "devil" && typeof rules.devil === "object"
      ? Math.max(rules.rounds, angel[1] + 1)
      : angel[1] + 1;
  }

  /** @param {() => void} move */
  #steer(move) {
    this.#viewport.steer(move);
    this.#hovered = null;
    this.#sync();
  }

  /** @param {number} factor */
  #zoom(factor) {
    const { camera, scene } = this.#viewport;
    const anchor = [this.#cursor, scene.position.angel].find((cell) => cell && camera.shows(cell));
    const [x, y] = anchor ? camera.point(anchor) : [];
    this.#steer(() => camera.zoom(factor, x, y));
  }

  #toggleFollowing() {
    if (this.#viewport.following) this.#viewport.following = false;
    else this.#goToAngel();
    this.#sync();
  }

  #goToAngel() {
    this.#cursor = null;
    this.#setLayer(this.#homeLayer(this.#viewport.scene.position));
    this.#viewport.follow();
  }

  /** @param {number} layer */
  #setLayer(layer) {
    const { camera } = this.#viewport;
    if (camera.dimensions === 2) return;
    camera.layer = clamp(layer, -LIMIT, LIMIT);
    this.#cursor &&= this.#cursor.with(camera.cut, camera.layer);
  }

  /** @param {number} layer */
  #goToLayer(layer) {
    this.#setLayer(layer);
    if (this.#cursor) this.#pick(this.#cursor);
    this.#sync();
  }

  /** @param {number} axis */
  #cutAcross(axis) {
    const picked = this.#cursor;
    this.#viewport.camera.cut = axis;
    this.#goToAngel();
    if (picked) this.#pick(picked);
    this.#sync();
  }

  #goToAddress() {
    const { dimensions } = this.#viewport.camera;
    const text = this.#address.value.replaceAll("−", "-");
    const cell = text
      .split(/[\s,;()[\]]+/)
      .filter(Boolean)
      .map((part) => Number(part) + 0);
    if (cell.length === dimensions && cell.every(Number.isInteger) && radius(cell) <= LIMIT) {
      this.#viewport.canvas.focus();
      return this.#pick(cell);
    }
    const example = [3, -4, 0].slice(0, dimensions).join(", ");
    this.#address.setCustomValidity(`Give ${dimensions} whole numbers within ±1,000,000,000, such as ${example}`);
    this.#address.reportValidity();
  }

  /** @param {number[] | null} point */
  #hover(point) {
    this.#hovered = point && !this.#viewport.markerAt(point) ? this.#viewport.camera.cellAt(point[0], point[1]) : null;
    this.#sync();
  }

  /** @param {number[]} point @param {boolean} byTouch */
  #tap(point, byTouch) {
    const { camera } = this.#viewport;
    const beyond = this.#viewport.markerAt(point);
    if (beyond) return this.reveal(beyond);
    const cell = byTouch ? this.#cellUnderFinger(point) : camera.cellAt(point[0], point[1]);
    if (!byTouch) this.#cursor = null;
    if (this.#takesCells && (!byTouch || (this.#cursor && sameCell(cell, this.#cursor)))) return this.#choose(cell);
    if (byTouch) this.#pick(cell);
    else this.#sync();
  }

  /** @param {number[]} point */
  #cellUnderFinger([x, y]) {
    const {
      camera,
      scene: { mover, position },
    } = this.#viewport;
    if (mover !== "angel") return camera.cellAt(x, y);
    const offsets = [0, -0.5, 0.5, -1, 1].map((share) => share * FINGER);
    const near = offsets.flatMap((dx) => offsets.map((dy) => camera.cellAt(x + dx, y + dy)));
    const gap = (/** @type {Cell} */ cell) => Math.hypot(camera.point(cell)[0] - x, camera.point(cell)[1] - y);
    return near.filter((cell) => position.allows("angel", cell)).sort((a, b) => gap(a) - gap(b))[0] ?? near[0];
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { camera, scene } = this.#viewport;
    const step = ARROWS[event.key];
    const steersSideways = this.#seat || this.#tool || event.shiftKey || (scene.mover && this.#cursor);
    if (event.ctrlKey || event.metaKey || event.altKey || (step?.[0] && !steersSideways)) return;
    const from = this.#cursor ?? scene.position.angel;
    const moveCursor = ([du, dv] = [0, 0]) => this.#pick(camera.cell(from[camera.across] + du, from[camera.up] + dv));
    const confirm = () => (this.#cursor ? this.#choose(this.#cursor) : moveCursor());
    /** @type {Record<string, () => void>} */
    const actions = {
      enter: confirm,
      " ": confirm,
      escape: () => (this.#cursor = null),
      a: () => this.#goToAngel(),
      f: () => this.#viewport.fit(),
      "+": () => this.#zoom(1.4),
      "=": () => this.#zoom(1.4),
      "-": () => this.#zoom(1 / 1.4),
      pageup: () => this.#goToLayer(camera.layer + 1),
      pagedown: () => this.#goToLayer(camera.layer - 1),
    };
    const action = step ? () => moveCursor([step[0], step[1]]) : actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
    this.#sync();
  }

  /** Puts the cursor on a cell, and says what is there. @param {Cell} cell */
  #pick(cell) {
    const { position, mover } = this.#viewport.scene;
    const hits = position.hits(cell);
    const facts = [
      sameCell(cell, position.angel) && "the angel",
      hits === position.rules.hits ? "blocked" : hits > 0 && count(hits, "hit"),
      position.isSpared(cell) && "spared",
      radius(cell) >= (position.rules.escape ?? Infinity) && "escape",
      mover && (position.allows(mover, cell) ? "legal" : "not legal"),
    ];
    this.#voice.textContent = `${cellText(cell)}: ${facts.filter(Boolean).join(", ") || "free"}`;
    this.#cursor = cell;
    this.#hovered = null;
    this.reveal(cell);
  }

  /** @param {Cell | null} cell */
  async #choose(cell) {
    const { mover } = this.#viewport.scene;
    if (!cell || !this.#takesCells) return;
    if (this.#sent) {
      if (!sameCell(cell, this.#sent)) this.#refuse(cell, this.#sent);
      return;
    }
    this.#sent = cell;
    // The devil's next block is usually near his last, and the angel's next move near herself.
    if (mover === "angel") this.#cursor = null;
    this.#sync();
    await this.#play(cell);
    this.#sent = null;
    this.#sync();
  }

  #sync() {
    const { camera, scene, following, canvas } = this.#viewport;
    const { mover, position } = scene;
    const cursor = this.#cursor;
    this.#viewport.show({ cursor, sent: this.#sent, intent: mover && !this.#sent ? (this.#hovered ?? cursor) : null });
    canvas.classList.toggle("aiming", Boolean(mover && this.#hovered && position.allows(mover, this.#hovered)));
    this.#address.placeholder = (this.#hovered ?? [..."xyz".slice(0, camera.dimensions)]).join(", ");
    if (document.activeElement !== this.#address) this.#address.value = cursor?.join(", ") ?? "";
    const canChoose = cursor && !this.#sent && (this.#tool || (mover && position.allows(mover, cursor)));
    const move = mover === "angel" ? "Fly here" : position.rules.hits > 1 ? "Hit here" : "Block here";
    this.#confirm.hidden = !canChoose;
    this.#confirm.textContent = this.#tool ?? move;
    this.#follow.setAttribute("aria-pressed", String(following));
    this.#cut.value = String(camera.cut);
    if (document.activeElement !== this.#layer) this.#layer.value = String(camera.layer);
  }
}
