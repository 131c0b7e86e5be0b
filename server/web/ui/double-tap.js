// Tells the second half of a double click or tap from a press of its own.

/** Two taps this close in time and in pixels are one gesture. */
const [GAP_MS, REACH] = [400, 24];

/** The last two places where a finger came down, the latest first. @type {PointerEvent[]} */
let touches = [];

addEventListener(
  "pointerdown",
  (event) => (touches = event.pointerType === "touch" ? [event, ...touches.slice(0, 1)] : []),
  { capture: true },
);

/** @param {MouseEvent} click */
export function isDoubleTap({ detail }) {
  // The keyboard's clicks count 0. Some phones count every tap as 1, so those are measured.
  if (detail !== 1 || touches.length < 2) return detail > 1;
  const [second, first] = touches;
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < GAP_MS && distance < REACH;
}
