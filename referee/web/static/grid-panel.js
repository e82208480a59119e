// What stands beside the board in every game: the tanks left, and the call.

import { byId, html, refill } from "./dom.js";
import { token } from "./grid-board.js";

/** @typedef {import("./grid-views.js").Side} Side */

/** @type {Side[]} */
export const SIDES = ["X", "O"];

/** @type {(side: Side) => Side} */
export const enemyOf = (side) => (side === "X" ? "O" : "X");

/** @type {(side: Side) => string} */
const byLetter = (side) => side;

/** @type {(rows: string[], toPlay: Side | null, nameOf?: (side: Side) => string) => void} */
export function showSides(rows, toPlay, nameOf = byLetter) {
  const sides = SIDES.map((side) =>
    html(
      "li",
      { class: `of-${side}`, "aria-current": side === toPlay && "true" },
      token(side),
      html("span", { class: "name" }, nameOf(side)),
      html("b", { class: "count" }, `${rows.join("").split(side).length - 1}`),
    ),
  );
  refill(byId("sides"), rows.length > 0 && sides);
}

/**
 * @param {string} mood
 * @param {string} headline
 * @param {string} detail
 * @param {import("./dom.js").Children} below
 */
export function showCall(mood, headline, detail, ...below) {
  byId("call").className = `call ${mood}`;
  for (const [id, text] of Object.entries({ headline, detail })) {
    if (byId(id).textContent !== text) byId(id).textContent = text; // or a screen reader says it again
  }
  refill(byId("choices"), ...below);
}

/** @type {(outcome: import("./grid-views.js").Outcome, nameOf?: (side: Side) => string) => [string, string]} */
export function endingInWords({ winner, reason }, nameOf = byLetter) {
  if (!winner) return ["A draw", reason === "agreed" ? "Both sides agreed." : "Neither side can move or fire."];
  const [won, lost] = [nameOf(winner), nameOf(enemyOf(winner))];
  const how = reason === "resigned" ? "gave up" : `${lost === "You" ? "have" : "has"} no tanks left`;
  return [`${won} ${won === "You" ? "win" : "wins"}!`, `${lost} ${how}.`];
}

/** @type {(number: number, side: Side | null) => HTMLElement} */
export const numberOf = (number, side) => html("span", { class: side ? `number of-${side}` : "number" }, `${number}`);
