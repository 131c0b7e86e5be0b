// The analysis board, empty or with a saved study. It holds one study at a time, and shows it or its editor.

import { boardPath, studyPath } from "../analysis/address.js";
import { edit } from "../analysis/editor.js";
import { openFile } from "../analysis/library.js";
import { fromQuery, fromServer } from "../analysis/sources.js";
import { endOf, pliesTo } from "../analysis/study.js";
import { workbench } from "../analysis/workbench.js";
import { faultText, presets } from "../lib/api.js";
import { actionButton, dismiss, notify } from "../ui/notices.js";

/** @import { Study } from "../analysis/study.js" */

/** Browsers limit how often the address may change. */
const BOOKMARK_MS = 300;
/** A proxy may refuse a longer one, and then the page could not be loaded again. */
const LONGEST_ADDRESS = 7000;

/** @type {import("../lib/types.js").Page} */
export default async function board(main, id) {
  // The address moves between `board` and `s/ID`, and every link must keep its meaning.
  document.querySelector("base")?.setAttribute("href", document.baseURI);
  const games = await presets();
  let study = await (id ? fromServer(id) : fromQuery(new URLSearchParams(location.search)));
  let view = new AbortController();
  let bookmarking = 0;

  function newView() {
    view.abort();
    view = new AbortController();
    dismiss("undo");
    return view.signal;
  }

  /** @param {Study} next */
  async function show(next) {
    const before = study;
    study = next;
    await workbench(main, study, { signal: newView(), edit: setUp, openFile: open, onDraw: bookmark });
    if (before !== study && before.version !== before.keptVersion) {
      notify(
        "undo",
        "What was on the board was not saved.",
        actionButton("Bring it back", () => show(before)),
      );
    }
  }

  function setUp() {
    newView();
    edit(main, study, games, show);
  }

  /** @param {File} file */
  function open(file) {
    dismiss("refusal");
    openFile(file, show).catch((error) => notify("refusal", faultText(error)));
  }

  function bookmark() {
    document.title = `${study.title || "Analysis board"} · Angel`;
    clearTimeout(bookmarking);
    bookmarking = setTimeout(() => {
      const path = study.saved ? studyPath(study.saved.id) : boardPath(study, pliesTo(endOf(study.current)));
      if (path.length <= LONGEST_ADDRESS) history.replaceState(null, "", new URL(path, document.baseURI));
    }, BOOKMARK_MS);
  }

  addEventListener("beforeunload", (event) => study.hasUnsavedWork && event.preventDefault());
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    open(file);
  });
  main.dataset.status = "analysis";
  await show(study);
}
