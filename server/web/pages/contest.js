// One contest: the way in while it is open, and then its standings as they change.

import { hostControls, playerControls, takesEntries } from "../contest/controls.js";
import { latestItems, liveItems } from "../contest/news.js";
import { fitToScreen, projectorButton } from "../contest/projector.js";
import { crosstable, entrantLabel, legend } from "../contest/table.js";
import { progressText, stageTag, termsText } from "../contest/words.js";
import { isHost } from "../host/session.js";
import { saveGrades } from "../host/roster.js";
import { ladderStandings } from "../ladder/standings.js";
import { ladderProgress, ladderRules } from "../ladder/words.js";
import { apiUrl, get, onJoinCode } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { publicLink } from "../lib/links.js";
import { poll } from "../lib/poll.js";
import { socket } from "../lib/socket.js";
import { count, duration, rulesText } from "../lib/words.js";
import { openDialog } from "../ui/dialog.js";
import { actionButton } from "../ui/notices.js";
import { shareBox } from "../ui/share.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Contest } from "../contest/types.js" */

/** A large contest is a large answer, so it is read less often. @param {Contest} contest */
const restMs = ({ stage, pairings, entrants }) =>
  stage === "ended" ? Infinity : 1000 + 2 * pairings.length + 10 * entrants.length;

/** @type {(title: Child, ...body: Child[]) => HTMLElement} */
const section = (title, ...body) => h("section", { class: "stack tight" }, h("h2", {}, title), ...body);

/** @type {import("../lib/types.js").Page} */
export default async function contestPage(main, id) {
  const read = () => get(`contests/${encodeURIComponent(id)}`);
  /** @type {import("../contest/controls.js").View} */
  const view = { contest: await read(), show: (contest) => refresh(contest) };
  const [title, mine, hosts] = [
    h("div", { class: "title" }),
    h("div", { class: "row mine" }),
    h("div", { class: "row hosts" }),
  ];
  const [field, live, latest] = [
    h("ul", { class: "card field-list fitted" }),
    h("ul", { class: "list" }),
    h("ul", { class: "list" }),
  ];
  const isLadder = view.contest.format === "ladder";
  // A ladder's progress changes too often to be read out.
  const [entered, progress] = [h("span"), h("h2", { "aria-live": !isLadder && "polite" })];
  const table = isLadder ? ladderStandings() : crosstable();
  const notice = h("p", { class: "note", role: "status" });
  const link = () => publicLink(`c/${view.contest.id}`);
  const invite = actionButton("Invite", () => openDialog({ title: "Invite", body: invitation(link) }), "quiet");
  const doorway = h(
    "div",
    { class: "doorway" },
    section(entered, field),
    section("How to enter", h("div", { class: "card stack" }, invitation(link))),
  );
  const results = h("section", { class: "stack tight results" }, progress, table.element, !isLadder && legend());
  const news = [section("Now playing", live), section("Latest results", latest)];

  function draw(contest = view.contest) {
    view.contest = contest;
    const me = contest.entrants.find(({ players }) => players.angel.id === socket.player?.id);
    document.title = `${contest.name} · Angel`;
    update(
      title,
      h("h1", {}, h("bdi", {}, contest.name)),
      h("p", { class: "row muted" }, stageTag(contest), termsText(contest)),
    );
    update(notice, contest.notice);
    notice.hidden = !contest.notice;
    update(mine, playerControls(view, me));
    update(hosts, isHost() && hostControls(view));
    doorway.hidden = contest.stage !== "open";
    results.hidden = !doorway.hidden;
    invite.hidden = results.hidden || !takesEntries(contest);
    update(entered, contest.entered ? count(contest.entered, "entrant") : "No entrants yet");
    if (results.hidden)
      update(
        field,
        contest.entrants.map((entrant) => h("li", {}, entrantLabel(entrant))),
      );
    else table.draw(contest, me);
    update(progress, isLadder ? ladderProgress(contest) : progressText(contest));
    update(live, liveItems(contest));
    update(latest, contest.stage !== "ended" && latestItems(contest));
    [news[0].hidden, news[1].hidden] = [!live.firstChild, !latest.firstChild];
    fitToScreen();
  }

  const refresh = await poll(read, draw, restMs);
  for (const type of /** @type {const} */ (["welcome", "online"])) socket.on(type, () => draw());
  fill(
    main,
    h("div", { class: "head" }, title, mine, h("div", { class: "row tools" }, invite, projectorButton())),
    hosts,
    notice,
    doorway,
    results,
    h("div", { class: "news" }, news),
    about(view.contest),
  );
}

/** @param {() => URL} link It changes with the join code. */
function invitation(link) {
  const [address, command] = [h("p", { class: "address" }), h("code")];
  function draw() {
    const { href, host, pathname, search } = link();
    update(address, host + pathname.replace(/c\/[^/]*$/, "contests") + search);
    update(command, `angel contest enter '${href}' --name NAME --bot`);
  }
  draw();
  onJoinCode(draw);
  return [
    shareBox("The contest's link", link(), { qr: true }),
    address,
    h("p", { class: "muted command" }, "People open the link. A bot enters with ", command),
  ];
}

/** @param {Contest} contest */
function about(contest) {
  const { id, format, rules, scoring, opening, wait_ms } = contest;
  const start = opening > 0 ? `, from the same opening of ${count(opening, "ply", "plies")}` : "";
  const ifEqual =
    scoring === "length"
      ? ""
      : " Between wins of equal length, it goes to whoever had more open exits in sight as the angel.";
  const terms =
    `A pairing is two matches with the sides swapped${start}, and is worth a point. If each wins one, the win in ` +
    `fewer plies takes the point.${ifEqual} Whoever makes no first move within ${duration(wait_ms)} forfeits that match.`;
  /** @type {(text: string, href: string) => HTMLElement} */
  const file = (text, href) => h("a", { class: "button", href }, text);
  return h(
    "div",
    { class: "about" },
    section(
      "Rules",
      h("p", { class: "muted" }, Object.values(rulesText(rules)).join(" ")),
      h("p", { class: "muted" }, terms),
      format === "ladder" && h("p", { class: "muted" }, ladderRules(contest)),
    ),
    section(
      "Download as CSV",
      h(
        "div",
        { class: "row" },
        file("Standings", apiUrl(`contests/${id}/standings.csv`)),
        file("Pairings", apiUrl(`contests/${id}/pairings.csv`)),
        file("Matches", apiUrl("export", { contest: id, format: "csv" })),
        isHost() && actionButton("Grade sheet", () => saveGrades([id])),
      ),
    ),
  );
}
