// The game on screen: as it stands, or as a replay has it.

import { showBoard, sideName } from "./board.js";
import { drawCall, latestCall, sameTurn, showCall, showHistory } from "./calls.js";
import { bringIntoView, byId } from "./dom.js";
import { showSides, showWinner } from "./sides.js";

function firstCall(game) {
  const title = game.is_replay ? "The map" : game.next_side ? `${sideName(game.sides, game.next_side)} to play` : "Ready";
  const then = document.body.matches(".has-camera") ? "take your hands away" : "send a photo";
  const detail = game.is_replay ? "Rocks, and each side's tanks at its own end." : `Move if you like, fire once, and ${then}.`;
  return { kind: "", sure: true, title, detail };
}

export function showScene(game, { selectedKey, onSelect, hasFreshSheet }) {
  const call = game.calls.find(({ key }) => key === selectedKey) ?? latestCall(game);
  const select = (chosen) => {
    onSelect(chosen.key);
    bringIntoView(byId("call"));
  };
  byId("no-board").hidden = Boolean(game.board);
  byId("tap-hint").hidden = !game.board;
  showSides(game);
  showWinner(game, hasFreshSheet);
  if (call) showCall(byId("call"), game, call, select);
  else drawCall(byId("call"), firstCall(game), {});
  showBoard(byId("board"), game, sameTurn(game, call)); // its picture is asked for after the evidence
  showHistory(byId("history"), game, call, select);
}
