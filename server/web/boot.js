// The first script. It imports nothing, so that it still runs when the network fails while the page is loading.
// It then waits for the server, and loads the page again: a browser never retries a module that has failed.

const [FIRST_WAIT_MS, LONGEST_WAIT_MS, PROBE_MS] = [500, 30_000, 5000];

try {
  if (!hasItsStyles()) throw new Error("a stylesheet did not load");
  await import("./main.js");
  history.replaceState(null, "");
} catch (error) {
  console.warn(error);
  const words = document.createElement("p");
  words.className = "dead-end";
  words.role = "status";
  words.textContent = "The server cannot be reached. This page opens by itself as soon as it can.";
  document.querySelector("main")?.replaceChildren(words);
  await reloadWhenReachable();
}

function hasItsStyles() {
  const links = /** @type {NodeListOf<HTMLLinkElement>} */ (document.querySelectorAll("link[rel=stylesheet]"));
  try {
    // A sheet that did not arrive is missing, empty or unreadable, depending on the browser.
    return [...links].every(({ sheet }) => sheet?.cssRules.length);
  } catch {
    return false;
  }
}

async function reloadWhenReachable() {
  // The count outlives the reload, so that a page that fails for another reason is tried ever more seldom.
  const reloads = history.state?.reloads ?? 0;
  await sleep(Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** reloads));
  while (!(await isReachable())) await sleep(2 * FIRST_WAIT_MS);
  history.replaceState({ reloads: reloads + 1 }, "");
  location.reload();
}

async function isReachable() {
  const answer = await fetch("api/v1/server", { signal: AbortSignal.timeout(PROBE_MS) }).catch(() => null);
  return answer?.ok;
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export {};
