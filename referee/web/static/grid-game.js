// The game that is open: what the referee last said of it, and asking the referee to change it.

import { byId, closeDialog } from "./dom.js";
import { awaited, request, sleep } from "./server.js";

/** @typedef {import("./grid-views.js").Answer} Answer */
/** @typedef {import("./grid-views.js").View} View */

const LOOK_AGAIN_MS = 2000; // for what another window has done, and to notice a referee that has stopped

/** @type {{number: number | null, view: View | null}} */
export const game = { number: null, view: null };
/** @type {(view: View, before: View | null) => void} */
let onChange = () => {};
let changesUnderWay = 0;
let changesAsked = 0;

/** @param {string} textContent */
export const showTrouble = (textContent) => Object.assign(byId("trouble"), { textContent, hidden: !textContent });

/** @type {(number: number | null, answer: Answer) => void} */
function take(number, { view }) {
  if (number !== game.number || !view || view.key === game.view?.key) return;
  const before = game.view;
  game.view = view;
  onChange(view, before);
}

/**
 * It throws if the referee refuses.
 * @param {string} action
 * @param {object} body
 */
export async function send(action, body = {}) {
  const { number, view } = game;
  changesUnderWay++;
  changesAsked++;
  try {
    /** @type {Answer} */
    const answer = await request(`${action}?game=${number}&key=${view?.key}`, body);
    take(number, answer);
    return answer;
  } finally {
    changesUnderWay--;
  }
}

/** @type {(action: string, body?: object, doing?: string) => Promise<Answer | null>} */
export function act(action, body = {}, doing = "Working…") {
  closeDialog();
  return awaited(doing, send(action, body));
}

async function look() {
  const [{ number, view }, asked] = [game, changesAsked];
  if (number === null || changesUnderWay) return;
  try {
    /** @type {Answer} */
    const answer = await request(`state?game=${number}&key=${view?.key}`);
    if (asked === changesAsked) take(number, answer); // otherwise it may be older than what is on show
    showTrouble("");
  } catch (error) {
    if (number === game.number) showTrouble(/** @type {Error} */ (error).message);
  }
}

/** @param {number | null} number */
export function openGame(number) {
  Object.assign(game, { number, view: null });
  return look();
}

/** @param {typeof onChange} listener */
export async function followGame(listener) {
  onChange = listener;
  for (;;) {
    await sleep(LOOK_AGAIN_MS);
    if (!document.hidden) await look();
  }
}
