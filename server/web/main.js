// The shell of every page. The server names the page in <body data-page>; `pages/NAME.css` is its stylesheet,
// which must have a rule, and the default export of `pages/NAME.js` is a Page.

import { reportDisowning } from "./account/dialogs.js";
import { followSecretLink } from "./account/secret-link.js";
import { isHost } from "./host/session.js";
import { admit, faultText, isOffline, Refusal, server } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { tidyAddress } from "./lib/links.js";
import { socket } from "./lib/socket.js";
import { startAlerts } from "./ui/alerts.js";
import { completeHeader } from "./ui/header.js";
import { askForJoinCode } from "./ui/join-code.js";
import { startMatchNotices } from "./ui/match-notices.js";
import { reportConnection } from "./ui/notices.js";

/** @import { Page } from "./lib/types.js" */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const page = document.body.dataset.page ?? "lobby";
const [, subject = ""] = location.pathname.slice(new URL(document.baseURI).pathname.length).split("/");

for (const link of document.querySelectorAll("nav a")) {
  if (link.getAttribute("href") === page) link.setAttribute("aria-current", "page");
}

tidyAddress();
/** @type {Page} */
const show = (await import(`./pages/${page}.js`)).default;

async function connect() {
  completeHeader(subject);
  reportConnection();
  reportDisowning();
  startMatchNotices(subject);
  startAlerts();
  socket.connect();
  await followSecretLink();
}

try {
  // The host's page opens by the host's token. Until that is given, a closed server would refuse its socket.
  await admit((wasWrong) => askForJoinCode(wasWrong, page === "match"), { knocks: page !== "host" });
  if (page !== "host" || !server.closed || isHost()) await connect();
  await show(main, decodeURIComponent(subject));
} catch (error) {
  // `boot.js` waits for the server, and loads the page again.
  if (isOffline(error) || (error instanceof Refusal && error.code === "unavailable")) throw error;
  main.replaceChildren(
    h(
      "section",
      { class: "dead-end" },
      h("h1", {}, "This page cannot be shown"),
      h("p", {}, faultText(error)),
      h("a", { class: "button", href: "./" }, "Go to the lobby"),
    ),
  );
}
