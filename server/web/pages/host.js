// The host's page: the server at a glance, and every control.

import { contestList, openNewContest } from "../contest/list.js";
import { asHost, isHost, signIn, signOut } from "../host/session.js";
import { hostForm } from "../host/form.js";
import { deleteForm, importForm, pruneForm } from "../host/history.js";
import { hostedMatch } from "../host/matches.js";
import { nodeList } from "../host/nodes.js";
import { playerList } from "../host/player-list.js";
import { playersForm } from "../host/players.js";
import { server, useJoinCode } from "../lib/api.js";
import { field, fill, h, update } from "../lib/dom.js";
import { publicLink } from "../lib/links.js";
import { poll } from "../lib/poll.js";
import { recall } from "../lib/storage.js";
import { count } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { actionButton, notify } from "../ui/notices.js";
import { shareBox } from "../ui/share.js";

/**
 * @typedef {object} Overview
 * @property {number} connections
 * @property {number} players_online
 * @property {number} waiting
 * @property {number} playing
 * @property {import("../lib/types.js").Summary[]} matches
 * @property {string[]} paused
 * @property {boolean} healthy
 * @property {number} stored_matches
 * @property {number} database_bytes
 * @property {string | null} join_code
 * @property {import("../host/nodes.js").ServerNode[]} [nodes]
 */

/** @type {import("../lib/types.js").Page} */
export default async function hostPage(main) {
  if (!isHost()) return fill(main, door());
  const tiles = h("dl", { class: "tiles" });
  const matches = h("ul", { class: "list", "aria-label": "Unfinished matches" });
  const nodes = nodeList();
  const manage = playersForm();
  const access = accessForm(() => refresh());

  /** @param {Overview} overview */
  function draw(overview) {
    const { playing, waiting, players_online, connections, healthy, stored_matches, database_bytes } = overview;
    const stored = `${count(stored_matches, "match", "matches")}, ${(database_bytes / 1e6).toFixed(1)} MB`;
    update(
      tiles,
      tile("Matches under way", playing.toLocaleString("en"), `${waiting.toLocaleString("en")} waiting`),
      tile("Players online", players_online.toLocaleString("en"), count(connections, "connection")),
      tile("Storage", healthy ? "Healthy" : h("span", { class: "fault" }, "Failing"), stored),
      tile("Access", overview.join_code ? "Closed" : "Open", overview.join_code ? "by join code" : "to everyone"),
    );
    nodes.draw(overview.nodes ?? []);
    const item = (/** @type {import("../lib/types.js").Summary} */ match) => {
      const node = overview.nodes?.find(({ runs }) => runs.includes(match.match));
      return hostedMatch(match, { paused: overview.paused.includes(match.match), node: node?.id }, () => refresh());
    };
    const more = playing + waiting - overview.matches.length;
    update(
      matches,
      overview.matches.map(item),
      overview.matches.length === 0 && h("li", { class: "empty" }, "Nobody is playing."),
      more > 0 && h("li", { class: "empty" }, `And ${more.toLocaleString("en")} more.`),
    );
    access.draw(overview.join_code);
  }

  const [refresh, contests, players] = await Promise.all([
    poll(
      () => asHost("GET", "overview"),
      draw,
      () => 2000,
    ),
    contestList(({ stage }) => stage !== "ended", "No contest is open or running."),
    playerList(manage.choose),
  ]);
  fill(
    main,
    h("div", { class: "row heading" }, h("h1", {}, "Host"), actionButton("Sign out", signOut, "quiet")),
    tiles,
    h(
      "div",
      { class: "stack work" },
      h(
        "section",
        { class: "stack tight" },
        h(
          "div",
          { class: "row heading" },
          h("h2", {}, "Contests"),
          actionButton("New contest", openNewContest, "primary"),
        ),
        contests,
      ),
      nodes.element,
      h("section", { class: "stack tight" }, h("h2", {}, "Matches"), matches),
      players,
    ),
    h(
      "div",
      { class: "stack" },
      manage.element,
      access.element,
      ratingsForm(),
      importForm(refresh),
      deleteForm(refresh),
      pruneForm(refresh),
    ),
  );
}

function door() {
  // With no name, it cannot end up in a URL even if the form were submitted the plain way.
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const hint = h("p", { class: "muted" }, "On the server, ", h("code", {}, "angel-server host-token"), " prints it.");
  const enter = () => signIn(token.value.trim()).then(() => location.reload());
  const form = hostForm("Sign in", [field("Host token", token), hint], "Sign in", enter);
  return h("div", { class: "stack door" }, h("h1", {}, "Host"), form);
}

/**
 * @param {string} label
 * @param {import("../lib/dom.js").Child} figure
 * @param {string} detail
 */
function tile(label, figure, detail) {
  const parts = [h("dt", {}, label), h("dd", { class: "figure" }, figure), h("dd", { class: "muted" }, detail)];
  return h("div", { class: "card" }, parts);
}

/** @param {() => Promise<void>} refresh */
function accessForm(refresh) {
  const code = h("input", {
    minlength: 4,
    maxlength: 64,
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: "none",
  });
  const invite = () => openDialog({ title: "Invite", body: [shareBox("Link", publicLink("./"), { qr: true })] });
  const hint = h("p", { class: "muted" }, "With a code, nobody can play or read without it. Empty opens the server.");
  /** @type {string | null | undefined} */
  let shown;

  async function save() {
    const [before, wanted] = [server.closed ? recall("join") : null, code.value.trim() || null];
    // The change closes this page's socket, which must already know the code when it comes back.
    useJoinCode(wanted);
    await asHost("PUT", "join-code", { code: wanted }).catch((refusal) => {
      useJoinCode(before);
      throw refusal;
    });
    await refresh();
  }

  const element = hostForm("Access", [field("Join code", code), hint], "Save", save);
  element.append(actionButton("Show the invitation", invite, "quiet"));
  /** @param {string | null} joinCode */
  function draw(joinCode) {
    if (joinCode === shown) return;
    code.value = (shown = joinCode) ?? "";
    useJoinCode(joinCode);
  }
  return { element, draw };
}

function ratingsForm() {
  const hint = h("p", { class: "muted" }, "Works out every rating anew from the stored matches, while play goes on.");
  return hostForm("Ratings", [hint], "Recompute", async () => {
    const { matches, ratings } = await asHost("POST", "ratings");
    notify("host", `Recomputed ${count(ratings, "rating")} from ${count(matches, "match", "matches")}.`);
  });
}
