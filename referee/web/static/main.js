// Shows the referee's state, and says what is new in it.

import { showBoard, showSides, sideName } from "./board.js";
import { noiseFor, sameTurn, showCall, showHistory } from "./calls.js";
import { showCamera, startCamera } from "./camera.js";
import { button, byId, html, openDialog } from "./dom.js";
import { showPhones } from "./phones.js";
import { act, follow, onPhoto } from "./server.js";
import "./settle.js";
import { showSetUp } from "./setup.js";
import { announce, startSound } from "./sound.js";

const LONG_RESULT = 22;
const WIDE = matchMedia("(min-width: 1101px)");
const STATUSES = {
  ready: ["Watching the page", "good"],
  moving: ["Waiting for stillness", "busy"],
  hand: ["Waiting for hands to leave", "busy"],
  blurred: ["Waiting for the camera to focus", "busy"],
  object: ["Something is lying on the ink. Move it away.", "bad"],
  no_page: ["Waiting to see the sheet", ""],
  unreadable: ["The page cannot be read", "bad"],
  no_camera: ["No camera: send a photo after each turn", ""],
};

let game = null;
let heard = null; // null until the game as it stood on arrival is known
let selectedKey = null;

function showStatus(text, mood) {
  const status = byId("status");
  if (status.textContent !== text) status.textContent = text;
  status.dataset.mood = mood;
}

function showView() {
  const view = location.hash === "#settle" ? "settle" : !game || game.setting_up ? "setup" : "play";
  document.body.dataset.view = view;
  byId("rule-now").textContent = view === "setup" ? "Look again" : "Rule now";
  // In play the camera needs little room, and on a wide screen there is some beside the buttons.
  const [camera, setUp] = [byId("camera-panel"), byId("setup")];
  const home = view === "play" && WIDE.matches ? byId("tools") : setUp.parentNode;
  if (camera.parentNode !== home) home.insertBefore(camera, home === setUp.parentNode ? setUp : null);
}

// A shot, or else a foul, matters more than the move before it.
function latestCall() {
  const turn = sameTurn(game, game.calls.at(-1)).reverse();
  return turn.find((call) => call.kind === "shot") ?? turn.find((call) => call.kind === "flag" && !call.dismissed) ?? turn[0];
}

function select(call) {
  selectedKey = call.key;
  showGame();
  byId("call").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

function showGame() {
  const call = game.calls.find(({ key }) => key === selectedKey) ?? latestCall();
  showView();
  showSetUp(game);
  showSides(game);
  showBoard(game, sameTurn(game, call));
  showCall(game, call, select);
  showHistory(game, call, select);
  byId("winner").hidden = !game.outcome;
  byId("winner-text").textContent = game.outcome?.text ?? "";
  byId("winner-text").classList.toggle("long", game.outcome?.text.length > LONG_RESULT);
  byId("notes").replaceChildren(...game.notes.map((note) => html("li", {}, note)));
  byId("undo").disabled = !game.can_undo;
}

function takeNews() {
  const keys = new Set([...game.calls.map(({ key }) => key), game.outcome && `won by ${game.outcome.winner}`]);
  const calls = heard ? game.calls.filter(({ key }) => !heard.has(key)) : [];
  const hasEnded = heard && game.outcome && !heard.has(`won by ${game.outcome.winner}`);
  heard = keys;
  if (calls.length) selectedKey = calls.findLast((call) => call.decided_by === "person")?.key ?? null;
  const isOver = calls.some((call) => call.kind === "shot") && game.next_side;
  const next = hasEnded ? game.outcome.text : isOver && `${sideName(game.sides, game.next_side)} to play.`;
  if (calls.length || hasEnded) {
    announce([...calls.map(noiseFor), hasEnded && "fanfare"], [...calls.map(({ speech }) => speech), next]);
  }
  return calls.length > 0;
}

function onState(state) {
  const isChanged = state.game.key !== game?.key;
  game = state.game;
  const hasNews = state.loaded && takeNews();
  if (isChanged) showGame();
  if (hasNews) byId("call").classList.add("fresh");
  const [text, mood] = STATUSES[state.status];
  if (state.busy) showStatus(`${state.busy}…`, "busy");
  else if (state.status === "no_camera" && state.camera) showStatus("The camera has stopped. The game is saved.", "bad");
  else showStatus(state.problem ?? text, mood);
  byId("rule-now").disabled = state.status === "no_camera";
  byId("send").classList.toggle("primary", state.status === "no_camera");
  showCamera(state);
}

function onLost(error) {
  showStatus(error.status === 401 ? error.message : "The referee has stopped. Start it again: the game is saved.", "bad");
}

function askForNewGame() {
  if (!game?.calls.length || game.outcome) return act("new-game");
  const kept = html("p", {}, `This one is not over. It stays saved as ${game.name}.`);
  openDialog("Start a new game?", kept, button("Start a new game", () => act("new-game"), "primary"));
}

for (const action of ["rule-now", "undo", "start"]) byId(action).addEventListener("click", () => act(action));
for (const id of ["new-game", "play-again"]) byId(id).addEventListener("click", askForNewGame);
byId("phones").addEventListener("click", showPhones);
onPhoto(byId("photo"), (photo) => act("photo", photo));
addEventListener("hashchange", showView);
WIDE.addEventListener("change", showView);
// The token is in a cookie by now, and need not stay on show.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);
showView();
startSound();
startCamera();
follow(onState, onLost);
