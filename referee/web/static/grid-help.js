// The rules, in pictures.

import { html, openDialog } from "./dom.js";
import { thumbnail } from "./grid-board.js";

/** Each has a board before and after. */
const LESSONS = [
  [
    "Move",
    "Go 1 or 2 steps, across or up and down. You may turn a corner, and jump over anything.",
    "... ... O..",
    "... .O. ...",
  ],
  [
    "Fire",
    "Hit an enemy that is exactly 2 steps away. It becomes a crater, where nothing may land.",
    ".X. ... .O.",
    ".*. ... .O.",
  ],
  [
    "Destroy",
    "Move right beside an enemy, not corner to corner. You may turn it into a crater.",
    ".X. ... O..",
    ".*. .O. ...",
  ],
  ["Commandeer", "Or, from beside it, make it your own tank.", ".X. ... O..", ".O. .O. ..."],
];

export function showHelp() {
  const lessons = LESSONS.map(([title, text, before, after]) =>
    html(
      "li",
      {},
      thumbnail(before.split(" ")),
      html("span", { "aria-hidden": "true" }, "→"),
      thumbnail(after.split(" ")),
      html("p", {}, html("b", {}, `${title}. `), text),
    ),
  );
  openDialog(
    "How to play",
    html("p", {}, "Take all the other side's tanks to win. On your turn, do one of these:"),
    html("ul", { class: "lessons" }, lessons),
    html("p", {}, "Tap an enemy that is out of range to see where it can hit."),
    html(
      "p",
      { class: "quiet no-touch" },
      "Keys: the arrows move about the board, Enter chooses, Esc goes back, and U undoes.",
    ),
  );
}
