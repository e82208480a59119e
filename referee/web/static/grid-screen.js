// A game on the screen: picking a turn from those that the referee offers, and waiting for the computer's.

import { bringIntoView, button, byId, html, openDialog, refill, row } from "./dom.js";
import { cellName, cellsOf, drawBoard, focusCell, isSame, symbolAt } from "./grid-board.js";
import { act, game, send } from "./grid-game.js";
import { askForGame } from "./grid-lobby.js";
import { endingInWords, enemyOf, numberOf, showCall, showSides } from "./grid-panel.js";
import { sleep } from "./server.js";
import { announce } from "./sound.js";

/** @typedef {import("./grid-views.js").Cell} Cell */
/** @typedef {import("./grid-views.js").Option} Option */
/** @typedef {import("./grid-views.js").ScreenView} ScreenView */
/** @typedef {{tank?: Cell, landing?: Cell, enemy?: Cell, captive?: Cell, refusal?: string}} Picked */

const COMPUTER_WAITS_MS = 700; // so that a player sees their own turn first

/** @type {ScreenView} */
let view;
/** @type {Picked} */
let picked = {};
let isSending = false;

/** @param {import("./grid-views.js").Side} side */
const nameOf = (side) => (!view.computer ? side : side === view.computer.side ? "Computer" : "You");
const isComputersTurn = () => view.to_play !== null && view.to_play === view.computer?.side;
/** @param {Cell | undefined} tank */
const movesOf = (tank) => view.options.filter(({ start }) => isSame(start, tank));
const atLanding = () => movesOf(picked.tank).filter(({ end }) => isSame(end, picked.landing));
const shells = () => view.options.filter(({ kind }) => kind === "shell");

/** @param {Picked} now */
function pick(now) {
  picked = now;
  draw();
  if (!picked.landing) return;
  byId("choices").querySelector("button")?.focus({ preventScroll: true });
  bringIntoView(byId("call"));
}

/** @param {Option} option */
async function play(option) {
  if (isSending) return;
  isSending = true;
  if (picked.landing) focusCell(picked.landing);
  await act("play", option);
  isSending = false;
}

/** @param {Cell} cell */
function tapped(cell) {
  if (!view.options.length) return;
  const symbol = symbolAt(view.board, cell);
  if (isSame(cell, picked.landing)) return;
  if (atLanding().some(({ target }) => isSame(target, cell))) return pick({ ...picked, captive: cell });
  const moves = movesOf(picked.tank).filter(({ end }) => isSame(end, cell));
  const shell = !picked.landing && shells().find(({ target }) => isSame(target, cell));
  if (shell) return play(shell);
  if (moves.length === 1) return play(moves[0]);
  if (moves.length) return pick({ tank: picked.tank, landing: cell });
  if (isSame(cell, picked.tank) || isSame(cell, picked.enemy)) return pick({});
  if (symbol === view.to_play) {
    return pick(movesOf(cell).length ? { tank: cell } : { refusal: "That tank has nowhere to go." });
  }
  if (symbol !== "." && symbol !== "*") return pick({ enemy: cell });
  const why = symbol === "*" ? "Nothing may land on a crater." : "That is too far.";
  pick(picked.tank ? { tank: picked.tank, refusal: why } : {});
}

function cancel() {
  const cell = picked.landing;
  pick(cell ? { tank: picked.tank } : {});
  if (cell) focusCell(cell);
}

function drawPosition() {
  const { tank, landing, enemy } = picked;
  const moves = landing ? [] : movesOf(tank);
  const changed = cellsOf(view.board).filter((cell) => symbolAt(view.board, cell) !== symbolAt(view.before, cell));
  const rows = view.board.map((symbols) => [...symbols]);
  if (tank && landing) [rows[landing[0]][landing[1]], rows[tank[0]][tank[1]]] = [symbolAt(view.board, tank), "."];
  const marks = {
    changed: tank || enemy ? [] : changed,
    movable: view.options.map(({ start }) => start),
    picked: [landing ?? tank ?? enemy ?? null],
    left: landing && tank ? [tank] : [],
    reach: moves.map(({ end }) => end).filter((end) => !moves.some((move) => move.target && isSame(move.end, end))),
    capture: moves.filter(({ target }) => target).map(({ end }) => end),
    hittable: (landing ? captures() : shells()).map(({ target }) => target),
    danger: view.threats.find((threat) => isSame(threat.tank, enemy))?.cells ?? [],
  };
  drawBoard(
    rows.map((symbols) => symbols.join("")),
    marks,
    tapped,
  );
}

const captures = () =>
  atLanding().filter(({ target }) => target && (!picked.captive || isSame(target, picked.captive)));

function captureChoices() {
  /** @type {(option: Option, label: string, hint: string) => HTMLElement} */
  const choice = (option, label, hint) =>
    html("button", { onclick: () => play(option) }, html("b", {}, label), html("small", {}, hint));
  const buttons = captures()
    .toSorted((one, other) => `${one.target} ${one.kind}`.localeCompare(`${other.target} ${other.kind}`))
    .map((option) => {
      const name = cellName(/** @type {Cell} */ (option.target));
      return option.kind === "destroy"
        ? choice(option, `Destroy ${name}`, "It becomes a crater")
        : choice(option, `Commandeer ${name}`, "It becomes yours");
    });
  const move = /** @type {Option} */ (atLanding().find(({ kind }) => kind === "move"));
  return html(
    "div",
    { class: "pairs" },
    buttons,
    button("Just move", () => play(move)),
    button("Go back", cancel),
  );
}

function advice() {
  if (picked.enemy) return "That tank is out of range. It can hit anything on the striped cells.";
  if (picked.tank) {
    const canCapture = movesOf(picked.tank).some(({ target }) => target);
    return `Tap a dot to move there.${canCapture ? " From a star, you can capture." : ""}`;
  }
  return shells().length
    ? "Tap a ringed enemy to fire, or your own tank to move."
    : "Tap one of your tanks to move it.";
}

function drawCall() {
  const side = view.to_play;
  if (view.outcome) {
    const again = button("Play again", () => askForGame({ againstComputer: Boolean(view.computer) }), "primary");
    return showCall(`over of-${view.outcome.winner}`, ...endingInWords(view.outcome, nameOf), again);
  }
  const passes = view.passes ? `${nameOf(view.passes)} cannot move or fire, and must pass. ` : "";
  if (isComputersTurn()) return showCall(`of-${side}`, "Computer's turn", `${passes}It is thinking…`);
  if (picked.landing) return showCall(`of-${side}`, "Capture a tank?", "", captureChoices());
  showCall(
    `of-${side}`,
    view.computer ? "Your turn" : `${side}'s turn`,
    `${picked.refusal ?? passes} ${advice()}`.trim(),
  );
}

function draw() {
  drawPosition();
  drawCall();
}

/** It keeps trying while the referee is away, so the game goes on after a restart. */
async function awaitComputer() {
  const asked = view;
  do {
    await sleep(COMPUTER_WAITS_MS);
  } while (game.view === asked && !(await send("answer").catch(() => null)));
}

/** @type {(latest: ScreenView, before: ScreenView | null) => void} */
export function showScreenGame(latest, before) {
  [view, picked] = [latest, {}];
  draw();
  showSides(view.board, view.to_play, nameOf);
  const lines = view.history.map(({ side, text }, turn) =>
    html("li", {}, numberOf(turn + 1, side), html("span", {}, text)),
  );
  refill(byId("history"), lines.reverse());
  Object.assign(byId("undo"), { disabled: !view.can_undo });
  for (const id of ["draw", "resign"]) Object.assign(byId(id), { disabled: !view.options.length });
  if (before && view.history.length > before.history.length) {
    /** @type {(rows: string[], symbol: string) => number} */
    const count = (rows, symbol) => rows.join("").split(symbol).length;
    const differs = (/** @type {string} */ symbol) => count(view.board, symbol) !== count(view.before, symbol);
    announce([differs("*") ? "explosion" : differs("X") && "sizzle", view.outcome && "fanfare"], []);
  }
  if (isComputersTurn()) awaitComputer();
}

function offerDraw() {
  if (view.computer || !view.to_play) return act("draw");
  openDialog(
    `${enemyOf(view.to_play)}, do you agree to a draw?`,
    row(button("Yes, a draw", () => act("draw"), "primary")),
  );
}

byId("undo").addEventListener("click", () => act("undo"));
byId("draw").addEventListener("click", offerDraw);
byId("resign").addEventListener("click", () =>
  openDialog(
    view.computer ? "Give up this game?" : `Does ${view.to_play} give up?`,
    row(button("Yes, give up", () => act("resign"), "primary")),
  ),
);
addEventListener("keydown", (event) => {
  if (game.view?.kind !== "screen" || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") cancel();
  else if (event.key === "u" && !event.ctrlKey && !event.metaKey) byId("undo").click();
});
