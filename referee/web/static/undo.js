// The Undo and Redo buttons, at the table and at the desk.

import { byId } from "./dom.js";
import { act } from "./server.js";

const DOUBLE_TAP_MS = 700;
const LABELS = /** @type {const} */ ([
  ["undo", "Undo"],
  ["redo", "Redo"],
]);

let seenKey = "";
let steppedAt = Number.NEGATIVE_INFINITY;

/**
 * For a button whose second tap would do the next thing, once the page has been drawn again.
 * @param {string} action
 * @param {object} body
 */
export async function actOnce(action, body) {
  if (performance.now() - steppedAt < DOUBLE_TAP_MS) return;
  steppedAt = Number.POSITIVE_INFINITY;
  await act(action, body);
  steppedAt = performance.now();
}

/** @param {import("./views.js").Offer} offer */
export function showSteps(offer) {
  seenKey = offer.key;
  for (const [way, label] of LABELS) {
    const text = `${label} ${offer[way] ?? ""}`.trim();
    Object.assign(byId(way), { textContent: text, title: text, disabled: !offer[way] });
  }
  byId("redo").hidden = !offer.redo;
}

for (const [way] of LABELS) {
  // The system knows a double click, however long the page took over its first half.
  byId(way).addEventListener("click", ({ detail }) => detail === 2 || actOnce(way, { key: seenKey }));
}
