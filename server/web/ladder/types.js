// What only a ladder has, as far as the pages read it.

/** @typedef {{ rating: number, low: number, high: number }} Estimate */
/** @typedef {Estimate & { version: number, at: string, results: number }} Point */

/**
 * @typedef {object} Version
 * @property {number} number
 * @property {string} label
 * @property {Estimate | null} estimate
 * @property {boolean} provisional
 * @property {number} won
 * @property {number} drawn
 * @property {number} lost
 */

export {};
