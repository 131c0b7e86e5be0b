// What an address that is no page's gets.

/** @type {import("../lib/types.js").Page} */
export default function missing() {
  throw new Error("There is no page at this address. Part of the link may be missing.");
}
