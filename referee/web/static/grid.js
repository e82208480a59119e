// The TANK! page: which screen is on show.

import { byId, closeDialog } from "./dom.js";
import { followGame, openGame, showTrouble } from "./grid-game.js";
import { showHelp } from "./grid-help.js";
import { showLobby } from "./grid-lobby.js";
import { showPaperGame } from "./grid-paper.js";
import { offerPhones } from "./grid-phones.js";
import { showScreenGame } from "./grid-screen.js";
import { stopCamera } from "./grid-webcam.js";
import { startSound } from "./sound.js";
import { homeLink } from "./way-home.js";

const home = homeLink(); // a phone has none

/** @type {Parameters<typeof followGame>[0]} */
function showGame(view, before) {
  byId("game").hidden = byId("board").hidden = byId("call").hidden = false;
  byId("screen-tools").hidden = view.kind !== "screen";
  byId("no-board").hidden = byId("paper-tools").hidden = view.kind !== "paper";
  if (view.kind === "screen") showScreenGame(view, before?.kind === "screen" ? before : null);
  else showPaperGame(view, before?.kind === "paper" ? before : null);
  byId("history-panel").hidden = !byId("history").childElementCount;
}

function onPlace() {
  const number = Number(location.hash.match(/^#game\/(\d+)$/)?.[1]) || null;
  closeDialog();
  stopCamera();
  showTrouble("");
  byId("game").hidden = true;
  byId("lobby").hidden = number !== null;
  if (home) home.hidden = number !== null;
  byId("back").hidden = number === null;
  openGame(number);
  if (number === null) showLobby();
  scrollTo(0, 0);
}

byId("back").before(home || "");
byId("help").addEventListener("click", showHelp);
addEventListener("hashchange", onPlace);
followGame(showGame);
startSound();
offerPhones();
onPlace();
