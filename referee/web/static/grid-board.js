// A board, drawn as buttons that a finger or the arrow keys can reach, or as a small picture.

import { byId, html, refill, svg } from "./dom.js";

/** @typedef {import("./grid-views.js").Cell} Cell */

/** @type {Record<string, string>} */
export const SYMBOL_NAMES = { X: "X tank", O: "O tank", "*": "crater", ".": "empty" };
/** What each mark on a cell says to someone who cannot see it. */
const MARKS = {
  movable: "",
  changed: "",
  left: "",
  picked: "picked",
  reach: "you can move here",
  capture: "you can move here and capture",
  hittable: "you can hit it",
  danger: "in the enemy's reach",
  doubtful: "unclear",
};
/** @typedef {Partial<Record<keyof typeof MARKS, (Cell | null)[]>>} Marks */
/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const LETTERS = 26;
const CRATER = "M20 4l3.5 9 9-4.5-4 9 8 3.5-8.5 3 3.5 9-8.5-5-3.5 8.5-3-9-9 4.5 4.5-8.5-8.5-4 9-2.5-4-9 8.5 4.5z";

const board = byId("board");
/** @type {Cell} */
let cursor = [0, 0];

/** @type {(one?: Cell | null, other?: Cell | null) => boolean} */
export const isSame = (one, other) => Boolean(one && other && one[0] === other[0] && one[1] === other[1]);

/** @type {(column: number) => string} */
const columnName = (column) =>
  (column >= LETTERS ? columnName(Math.floor(column / LETTERS) - 1) : "") + (10 + (column % LETTERS)).toString(36);

/** @param {Cell} cell */
export const cellName = ([row, column]) => `${columnName(column)}${row + 1}`;

/** @param {string[]} rows */
export const cellsOf = (rows) =>
  rows.flatMap((symbols, row) => [...symbols].map((_, column) => /** @type {Cell} */ ([row, column])));

/** @type {(rows: string[], cell: Cell) => string} */
export const symbolAt = (rows, [row, column]) => rows[row][column];

/** @param {string} symbol */
function shapesOf(symbol) {
  if (symbol === ".") return [];
  if (symbol === "*") return [svg("path", { class: "crater", d: CRATER })];
  const letter =
    symbol === "X" ? svg("path", { d: "M15 15l10 10m0-10l-10 10" }) : svg("circle", { cx: 20, cy: 20, r: 5.5 });
  const tank = svg(
    "g",
    { class: `tank of-${symbol}` },
    svg("path", { class: "tracks", d: "M8 10v23M32 10v23" }),
    svg("path", { class: "barrel", d: "M20 12V2.5" }),
    svg("rect", { x: 9.5, y: 10, width: 21, height: 21, rx: 4 }),
    svg("g", { class: "letter" }, letter),
  );
  return [tank];
}

/** @param {string} symbol */
export const token = (symbol) =>
  svg("svg", { class: "token", viewBox: "0 0 40 40", "aria-hidden": "true" }, shapesOf(symbol));

/** @param {string[]} rows */
export function thumbnail(rows) {
  const cells = cellsOf(rows).map(([row, column]) =>
    svg(
      "g",
      { transform: `translate(${40 * column} ${40 * row})` },
      svg("rect", { class: "square", width: 40, height: 40 }),
      shapesOf(rows[row][column]),
    ),
  );
  const viewBox = `0 0 ${40 * (rows[0]?.length ?? 1)} ${40 * (rows.length || 1)}`;
  return svg("svg", { class: "thumbnail", viewBox, "aria-hidden": "true" }, cells);
}

/** @param {Cell} cell */
export function focusCell(cell) {
  const button = board.querySelector(`[data-key="${cellName(cell)}"]`);
  if (button instanceof HTMLElement) button.focus({ preventScroll: true });
}

/** @param {FocusEvent} event @param {Cell} cell */
function moveCursor(event, cell) {
  cursor = cell;
  for (const button of board.querySelectorAll("button")) button.tabIndex = button === event.target ? 0 : -1;
}

/**
 * @param {string[]} rows
 * @param {Marks} marks
 * @param {(cell: Cell) => unknown} onTap
 * @param {string} [photo] the address of a picture to lay under it
 */
export function drawBoard(rows, marks, onTap, photo) {
  if (!rows[cursor[0]]?.[cursor[1]]) cursor = [0, 0];
  const buttons = cellsOf(rows).map((cell) => {
    const own = /** @type {(keyof Marks)[]} */ (Object.keys(marks)).filter((mark) =>
      marks[mark]?.some((marked) => isSame(marked, cell)),
    );
    const words = [cellName(cell), SYMBOL_NAMES[symbolAt(rows, cell)], ...own.map((mark) => MARKS[mark])];
    const attributes = {
      class: own.join(" "),
      "data-key": cellName(cell),
      "aria-label": words.filter(Boolean).join(", "),
      tabindex: isSame(cell, cursor) ? 0 : -1,
      onclick: () => onTap(cell),
      onfocus: (/** @type {FocusEvent} */ event) => moveCursor(event, cell),
    };
    return html("button", attributes, token(symbolAt(rows, cell)));
  });
  /** @type {(name: string, labels: string[]) => HTMLElement} */
  const edge = (name, labels) =>
    html(
      "div",
      { class: name, "aria-hidden": "true" },
      labels.map((label) => html("span", {}, label)),
    );
  board.style.setProperty("--rows", `${rows.length}`);
  board.style.setProperty("--columns", `${rows[0].length}`);
  refill(
    board,
    edge(
      "letters",
      [...rows[0]].map((_, column) => columnName(column)),
    ),
    edge(
      "numbers",
      rows.map((_, row) => `${row + 1}`),
    ),
    html("div", { class: photo ? "cells on-photo" : "cells" }, photo && html("img", { src: photo, alt: "" }), buttons),
  );
}

// The arrows work from the start, without a Tab to the board first.
addEventListener("keydown", (event) => {
  const [step, isOnBoard] = [ARROWS[event.key], board.contains(document.activeElement)];
  if (!step || event.altKey || event.metaKey || !board.offsetParent) return;
  if (!isOnBoard && document.activeElement?.closest("dialog, select, #choices, #history-panel")) return;
  event.preventDefault();
  focusCell(isOnBoard ? [cursor[0] + step[0], cursor[1] + step[1]] : cursor);
});
