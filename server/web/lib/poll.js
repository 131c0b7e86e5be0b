// Keeps a page up to date with a route that no socket message tells of.

/**
 * Reads and shows now, which throws if the reading does, and then again and again while the page is in view.
 * @template T
 * @param {() => Promise<T>} read
 * @param {(value: T) => void} show Called only when the value has changed.
 * @param {(value: T) => number} restMs How long to wait before the next reading.
 * @returns {Promise<(value?: T) => Promise<void>>} Shows a value that came another way, or else reads at once.
 */
export async function poll(read, show, restMs) {
  /** The value on show, as JSON. */
  let shown = "";
  let rest = 0;
  let timer = 0;
  /** Counts the readings. */
  let latest = 0;

  /** @param {T} [given] */
  async function refresh(given) {
    const mine = ++latest;
    const value = given ?? (await read());
    // An answer that was overtaken is stale.
    if (mine !== latest) return;
    const text = JSON.stringify(value);
    if (text !== shown) show(value);
    shown = text;
    rest = restMs(value);
  }

  async function tick() {
    // A lost connection is reported by the socket, and the next reading may well succeed.
    if (!document.hidden) await refresh().catch(() => {});
    clearTimeout(timer);
    if (rest < Infinity) timer = setTimeout(tick, rest);
  }

  await refresh();
  timer = setTimeout(tick, Math.min(rest, 60_000));
  document.addEventListener("visibilitychange", tick);
  return refresh;
}
