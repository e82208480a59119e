// A game on paper: each photo's reading and ruling, and putting a misread cell right.

import { bringIntoView, byId, html, openDialog, refill } from "./dom.js";
import { cellName, drawBoard, SYMBOL_NAMES, symbolAt, token } from "./grid-board.js";
import { act, game } from "./grid-game.js";
import { askForGame } from "./grid-lobby.js";
import { endingInWords, numberOf, showCall, showSides } from "./grid-panel.js";
import { onPhoto } from "./server.js";
import { announce } from "./sound.js";

/** @typedef {import("./grid-views.js").PaperView} PaperView */

/** @type {PaperView} */
let view;
let shown = 0;

/** @param {import("./grid-views.js").Cell} cell */
function askWhatIsIn(cell) {
  const [photo, read] = [shown, symbolAt(view.photos[shown].board, cell)];
  const choices = Object.entries(SYMBOL_NAMES).map(([symbol, name]) =>
    html(
      "button",
      { "aria-pressed": `${symbol === read}`, onclick: () => act("fix", { photo, cell, symbol }) },
      token(symbol),
      name,
    ),
  );
  openDialog(`What is in ${cellName(cell)} on the paper?`, html("div", { class: "symbols" }, choices));
}

function drawHistory() {
  const lines = view.photos.map(({ side, mood, title, text }, number) => {
    const words = html("span", {}, mood !== "legal" && html("strong", {}, `${title}. `), text);
    const attributes = { "aria-current": number === shown && "true", onclick: () => draw(number) };
    return html(
      "li",
      { class: mood === "illegal" && "flag" },
      html("button", attributes, numberOf(number + 1, side), words),
    );
  });
  refill(byId("history"), lines.reverse());
}

/** @param {number} number */
function draw(number) {
  shown = number;
  const [photo, isLatest] = [view.photos[shown], shown === view.photos.length - 1];
  byId("board").hidden = byId("call").hidden = !photo;
  byId("no-board").hidden = Boolean(photo);
  showSides(photo?.board ?? [], isLatest ? view.to_play : null);
  drawHistory();
  if (!photo) return;
  const { changed, doubtful } = photo;
  drawBoard(photo.board, { changed, doubtful }, askWhatIsIn, `api/picture/${game.number}/${photo.picture}`);
  const next = view.outcome ? endingInWords(view.outcome).join(" ") : view.to_play && `${view.to_play} to play.`;
  showCall(
    photo.mood === "illegal" ? "flag" : photo.mood,
    photo.title,
    photo.text,
    photo.to_check && html("p", { class: "warning" }, photo.to_check),
    html("p", { class: "to-do" }, isLatest ? next : `This is photo ${shown + 1} of ${view.photos.length}.`),
    html("p", {}, "Is a cell read wrongly? Tap it to fix it."),
  );
}

/** @type {(latest: PaperView, before: PaperView | null) => void} */
export function showPaperGame(latest, before) {
  view = latest;
  const last = view.photos.at(-1);
  const isSamePhotos = before?.photos.length === view.photos.length && view.photos.every(isSamePhotoAs(before));
  draw(isSamePhotos ? shown : view.photos.length - 1);
  Object.assign(byId("undo-photo"), { disabled: !last });
  byId("go-on").hidden = !last || Boolean(view.outcome);
  if (!before || !last || isSamePhotos || view.photos.length < before.photos.length) return;
  const isBlast = last.mood !== "illegal" && (last.action === "shell" || last.action === "destroy");
  announce(
    [last.mood === "illegal" && "protest", isBlast && "explosion", view.outcome && "fanfare"],
    [`${last.title}.`, last.text, view.outcome ? endingInWords(view.outcome)[0] : ""],
  );
  bringIntoView(byId("call"));
}

/** @type {(other: PaperView) => (photo: import("./grid-views.js").PhotoView, number: number) => boolean} */
const isSamePhotoAs = (other) => (photo, number) => photo.picture === other.photos[number].picture;

onPhoto([byId("photo"), byId("photo-camera")], (photo) => act("photo", photo, "Reading the photo…"));
byId("undo-photo").addEventListener("click", () => act("undo"));
byId("go-on").addEventListener("click", () => {
  const from = { number: Number(game.number), board: view.photos[view.photos.length - 1].board, toPlay: view.to_play };
  askForGame({ againstComputer: false, from });
});
