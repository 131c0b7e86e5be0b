// Where a study comes from: a link, a match, the server or a file. The server's referee checks each.

import { get, presets } from "../lib/api.js";
import { positionQuery, readPlies } from "./address.js";
import { endOf, MOST, Study } from "./study.js";

/** @import { Cell, Outcome, Player, Side } from "../lib/types.js" */
/** @import { Game } from "./address.js" */
/** @import { Start, StudyDocument } from "./study.js" */

/** @typedef {Game & { moves: Cell[], private?: boolean, players?: Record<Side, Player | null>, outcome?: Outcome | null }} MatchRecord */

const MOST_FILE_BYTES = 50 << 20;

/**
 * What the referee says of a position. It throws the cause if there is no such position.
 * @param {Game} game
 * @param {Cell[]} [plies]
 * @returns {Promise<Start & { turn: Side | null, outcome: Outcome | null }>}
 */
export const judge = (game, plies) => get("position", positionQuery(game, plies));

/** The board that the address asks for; by default the first fair game. @param {URLSearchParams} query */
export async function fromQuery(query) {
  const match = query.get("match");
  if (match) {
    const study = await fromRecord(await get(`matches/${encodeURIComponent(match)}`));
    study.seek(Number(query.get("ply") ?? Infinity));
    return study;
  }
  const rules = query.get("rules") ?? (await presets()).find(({ fair }) => fair)?.name ?? "classic";
  const plies = readPlies(query.get("plies"));
  const study = new Study(await judge({ rules, setup: query.get("setup") }, plies), plies);
  study.goTo(endOf(study.root));
  return study;
}

/** @param {string} id */
export async function fromServer(id) {
  const saved = await get(`studies/${encodeURIComponent(id)}`);
  const study = Study.fromDocument(await judge(saved.document), saved.document);
  study.saved = { id: saved.id, owner: saved.owner };
  return study;
}

/** @param {MatchRecord} record */
export const recordTitle = ({ players }) => `${players?.angel?.name ?? "Angel"} vs ${players?.devil?.name ?? "Devil"}`;

/** A match, or as many of its first plies as a study holds. @param {MatchRecord} record */
export async function fromRecord(record) {
  const plies = record.moves.slice(0, MOST.plies);
  const study = new Study(await judge({ rules: record.rules, setup: record.setup }, plies), plies);
  study.isPrivate = Boolean(record.private);
  study.title = recordTitle(record).slice(0, MOST.title);
  if (plies.length < record.moves.length) {
    study.root.comment = `These are the first ${plies.length} of the match's ${record.moves.length} plies.`;
  }
  return study;
}

/** A downloaded study, or a record. @param {any} item */
export async function fromItem(item) {
  if (item.study > 1 || item.format > 2) throw new Error("This file needs a newer version of Angel.");
  if (!item.study) return fromRecord(item);
  if (!isWellFormed(item)) throw new Error(`This study is damaged, or has over ${MOST.plies} plies.`);
  return Study.fromDocument(await judge(item), item);
}

/** Only its shape. The referee judges each position as it is visited, and all when it is saved. @param {StudyDocument} document */
function isWellFormed({ title, nodes }) {
  const isCell = (/** @type {unknown} */ cell) => Array.isArray(cell) && cell.every(Number.isInteger);
  if (typeof title !== "string" || !Array.isArray(nodes) || nodes.length > MOST.plies + 1) return false;
  return nodes.every((node, place) => {
    const { parent = -1, at, comment = "", marks = [] } = node ?? {};
    const isLinked = place === 0 || (Number.isInteger(parent) && parent >= 0 && parent < place && isCell(at));
    return node && isLinked && typeof comment === "string" && Array.isArray(marks) && marks.every(isCell);
  });
}

/**
 * The studies and records in a file: one JSON value, a list of them, or one a line.
 * @param {File} file
 * @returns {Promise<any[]>}
 */
export async function itemsIn(file) {
  if (file.size > MOST_FILE_BYTES) throw new Error("The board opens files of up to 50 MB.");
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  const items = parseValues(text).flat();
  const isKnown = (/** @type {any} */ item) => item?.rules && (item.study || Array.isArray(item.moves));
  if (items.length === 0 || !items.every(isKnown)) throw new Error(`${file.name} holds neither records nor a study.`);
  return items;
}

/** UTF-8, or with a byte order mark the UTF-16 that PowerShell writes. @param {Uint8Array} bytes */
function decode(bytes) {
  const encodings = /** @type {Record<string, string>} */ ({ "255,254": "utf-16le", "254,255": "utf-16be" });
  return new TextDecoder(encodings[bytes.subarray(0, 2).join()] ?? "utf-8").decode(bytes);
}

/** @param {string} text */
function parseValues(text) {
  try {
    return [JSON.parse(text)];
  } catch {
    return text.split("\n").flatMap((line, index) => (line.trim() ? [parseLine(line.trim(), index + 1)] : []));
  }
}

/** @param {string} line @param {number} number */
function parseLine(line, number) {
  try {
    return JSON.parse(line);
  } catch {
    throw new Error(`Line ${number} of that file is not JSON, so it is neither a record nor a study.`);
  }
}
