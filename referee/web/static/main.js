// The table's page: which screen is on show, and the referee's state on it.

import { raiseAlarm } from "./alarm.js";
import { isFilming, showCamera, startCamera } from "./camera.js";
import { bringIntoView, button, byId, html } from "./dom.js";
import { askForHouseRules } from "./house-rules.js";
import { showMenu } from "./menu.js";
import { allHeard, hushIfWithdrawn, tellNews } from "./news.js";
import { hideToken, showPhones } from "./phones.js";
import { showQuestions } from "./questions.js";
import { startReplay, stopReplay } from "./replay.js";
import { showScene } from "./scene.js";
import { act, follow, onPhoto } from "./server.js";
import { showSettling } from "./settle.js";
import { showSetUp } from "./setup.js";
import { showUpNext } from "./sides.js";
import { startSound } from "./sound.js";
import { showSteps } from "./undo.js";
import { homeLink } from "./way-home.js";

const WIDE = matchMedia("(min-width: 1101px)");
const RESTART_MS = 8000; // a referee that is back within this raises no alarm
const REPLAYS = { sample: "sample/", replay: "" };
const STATUSES = {
  ready: ["Watching the page", "good"],
  moving: ["Waiting for stillness", "busy"],
  hand: ["Waiting for hands to leave", "busy"],
  blurred: ["Waiting for the camera to focus", "busy"],
  object: ["Something is lying on the ink. Move it away.", "bad"],
  no_page: ["Waiting to see the sheet", ""],
  unreadable: ["The page cannot be read", "bad"],
  no_camera: ["Send a photo after each turn", ""],
};

let state = null;
let game = null; // null until the referee has loaded it
let heard = null;
let selectedKey = null;
let isReplaying = false;
let lostAt = null;

const place = () => location.hash.slice(1).split("/");

function showStatus(text, mood) {
  const status = byId("status");
  if (status.textContent !== text) status.textContent = text;
  status.dataset.mood = mood;
}

function viewNow() {
  const [name] = place();
  if (name === "settle") return "settle";
  if (name === "learn" || name === "maps") return "learn";
  if (isReplaying) return "watch";
  if (!game) return "loading";
  if ((!name || name in REPLAYS) && !game.board && !state.table) return "welcome";
  return game.setting_up ? "setup" : "play";
}

function show() {
  const view = (document.body.dataset.view = viewNow());
  const isPlaying = view === "setup" || view === "play";
  if (state) showCamera(state, isPlaying);
  if (isPlaying || view === "welcome") byId("back").href = isPlaying ? "#play" : "#";
  if (!isPlaying) return;
  // In play the camera needs little room, and on a wide screen there is some beside the buttons.
  const [camera, setUp] = [byId("camera-panel"), byId("setup")];
  const home = view === "play" && WIDE.matches ? byId("tools") : setUp.parentNode;
  if (camera.parentNode !== home) home.insertBefore(camera, home === setUp.parentNode ? setUp : null);
  byId("rule-now").textContent = view === "setup" ? "Look again" : "Rule now";
  showSetUp(game);
  showScene(game, { selectedKey, onSelect: (key) => ((selectedKey = key), show()), hasFreshSheet: state.fresh_sheet });
  showQuestions(game.questions);
  showUpNext(game);
  showSteps(game.steps);
  byId("notes").replaceChildren(...game.notes.map((note) => html("li", {}, note)));
}

async function onPlace() {
  const [name, ...rest] = place();
  stopReplay();
  isReplaying = false;
  if (name in REPLAYS) {
    isReplaying = await startReplay(REPLAYS[name]);
    if (!isReplaying && place()[0] === name) return location.replace("#play");
  }
  show();
  if (name === "settle") showSettling(...rest);
  else if (name === "maps") lessons.then(() => byId("starter-maps").scrollIntoView());
  else scrollTo(0, 0);
}

// A game that has only just been opened has no news. Nor has one in which an earlier call holds again.
function takeNews(before) {
  hushIfWithdrawn(game, heard);
  const isTakenBack = before?.calls.some(({ kind, key }) => kind === "word" && !game.calls.some((call) => call.key === key));
  const news = before?.name === game.name && !isReplaying && !isTakenBack ? tellNews(game, heard) : { calls: [] };
  heard = allHeard(game);
  const shot = news.calls.findLast(({ kind, decided_by }) => kind === "shot" && decided_by !== "referee");
  if (news.calls.length) selectedKey = (shot ?? news.calls.findLast(({ kind }) => kind === "word"))?.key ?? null;
  return news;
}

function onState(latest) {
  const [before, was] = [game, state];
  [state, lostAt] = [latest, null];
  raiseAlarm("referee", state.folder_problem && ["The game's folder has moved", state.folder_problem]);
  const answer = (label, yes) => button(label, () => act("answer", { yes }, "Reading the photo…"));
  raiseAlarm("question", state.question && [...state.question.split(/(?<=\.) (.*)/, 2), answer("Yes", true), answer("No", false)]);
  document.body.classList.toggle("is-ended", Boolean(state.table?.is_ended));
  const hasCamera = state.status !== "no_camera";
  document.body.classList.toggle("has-camera", hasCamera);
  document.body.classList.toggle("at-a-desk", Boolean(state.table));
  byId("title").textContent = state.table?.title ?? "Tanks";
  byId("send").classList.toggle("primary", !hasCamera && !matchMedia("(pointer: coarse)").matches);
  const [text, mood] = STATUSES[state.status];
  if (state.busy) showStatus(`${state.busy}…`, "busy");
  else if (state.table?.is_ended) showStatus("The organiser has ended this game", "");
  else showStatus(state.problem ?? (!hasCamera && state.table?.note ? state.table.note : text), mood);
  if (!state.loaded) return;
  game = state.game;
  const news = takeNews(before);
  const isChanged = game.key !== before?.key || state.fresh_sheet !== was.fresh_sheet || hasCamera !== (was.status !== "no_camera");
  if (isChanged) show();
  else showCamera(state, ["setup", "play"].includes(viewNow()));
  if (news.calls.length) byId("call").classList.add("fresh");
  if (news.hasEnded || (state.fresh_sheet && !was?.fresh_sheet)) bringIntoView(byId("winner"), "start");
  else if (news.calls.length) bringIntoView(byId("call"));
  else if (before && !before.board && game.board) bringIntoView(byId(game.questions.length ? "questions" : "setup"));
}

function onLost(error) {
  lostAt ??= performance.now();
  if ([401, 404].includes(error.status)) return raiseAlarm("referee", error.message.split(/(?<=\.) (.*)/, 2));
  showStatus("The referee has stopped. Start it again: the game is saved.", "bad");
  if (performance.now() - lostAt > RESTART_MS) raiseAlarm("referee", ["The referee has stopped", "Start it again on the computer. The game is saved."]);
}

const lessons = fetch("static/learn.html").then(async (response) => {
  byId("learn").innerHTML = await response.text(); // the referee's own file
  for (const [from, to] of [["battle", "cover"], ["placing", "placings"]]) {
    byId(to).append(byId(from).cloneNode(true));
    byId(to).lastChild.removeAttribute("id");
  }
});

for (const action of ["rule-now", "start", "swap"]) byId(action).addEventListener("click", () => act(action));
byId("back").before(homeLink("roomy") || "");
byId("phones").addEventListener("click", showPhones);
byId("house-rules").addEventListener("click", askForHouseRules);
byId("menu").addEventListener("click", () => showMenu(game));
onPhoto([byId("photo"), byId("photo-camera")], (photo) => act("photo", photo, "Reading the photo…"));
addEventListener("hashchange", onPlace);
WIDE.addEventListener("change", show);
hideToken();
onPlace();
startSound();
startCamera();
follow(onState, onLost, isFilming);
