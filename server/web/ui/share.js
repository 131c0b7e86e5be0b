// Hands a link to someone else.

import { apiUrl, onJoinCode } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { isLocal, publicLink } from "../lib/links.js";

/**
 * A link with a button that copies it. It keeps up with the join code.
 * @param {string} label
 * @param {URL} url
 * @param {{ qr?: boolean }} extras The server draws the QR code, so never ask for one of a secret.
 */
export function shareBox(label, url, { qr = false } = {}) {
  const input = h("input", { readonly: true, "aria-label": label });
  const picture = qr && h("img", { alt: "The link as a QR code", width: 168, height: 168 });
  input.addEventListener("focus", () => input.select());
  const button = h("button", { type: "button", "aria-live": "polite", onclick: copy }, "Copy");

  /** @param {URL} link */
  function show({ href }) {
    input.setAttribute("value", href);
    if (picture) picture.src = apiUrl("qr.svg", { text: href });
  }

  async function copy() {
    input.select();
    // Over plain HTTP there is no clipboard object, but the older command still works.
    const written = await navigator.clipboard?.writeText(input.value).then(
      () => true,
      () => false,
    );
    button.textContent = written || document.execCommand("copy") ? "Copied" : "Copy it by hand";
  }

  show(url);
  onJoinCode(() => show(publicLink(url.href)));
  const warning =
    "This link works only on this machine. To let others in, the host starts the server with --listen 0.0.0.0:8080 and --public-url.";
  return h(
    "div",
    { class: "share stack" },
    h("div", { class: "row joined" }, input, button),
    picture,
    isLocal(url) && h("p", { class: "note" }, warning),
  );
}
