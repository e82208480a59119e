// The desk's page: which screen is on show, and the desk's state on it.

import { raiseAlarm } from "./alarm.js";
import { keepAwake } from "./awake.js";
import { showCheck } from "./desk-check.js";
import { showGames } from "./desk-games.js";
import { showPhotos } from "./desk-photos.js";
import { showProjector, showStandings } from "./desk-standings.js";
import { showCards, showTables } from "./desk-tables.js";
import { button, byId, html, openDialog, refill, row } from "./dom.js";
import { askForHouseRules } from "./house-rules.js";
import { WARNING, hideToken, qrCode, showPhonesWith } from "./phones.js";
import { act, follow } from "./server.js";
import { showSteps } from "./undo.js";
import { homeLink } from "./way-home.js";

const SCREENS = { games: showGames, check: showCheck, standings: showStandings, projector: showProjector, tables: showTables, cards: showCards };

let desk = null;

function show() {
  const [asked, ...rest] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(SCREENS, asked) ? asked : "games";
  for (const other of Object.keys(SCREENS)) byId(`${other}-screen`).hidden = other !== name;
  for (const tab of byId("tabs").children) {
    if (tab.hash === `#${name}`) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  keepAwake(name === "projector");
  if (desk) SCREENS[name](desk, ...rest);
}

function showStatus(text, mood) {
  byId("status").textContent = text;
  byId("status").dataset.mood = mood;
}

function onState(latest) {
  const [before, withoutProgress] = [desk, (state) => JSON.stringify({ ...state, key: "", busy: Boolean(state?.busy) })];
  desk = latest;
  raiseAlarm("referee", desk.problem && ["The folder cannot be read", desk.problem]);
  showStatus(desk.busy ? `${desk.busy}…` : "", "busy");
  if (withoutProgress(before) === withoutProgress(desk)) return;
  Object.assign(byId("waiting"), { hidden: !desk.queue.length, textContent: desk.queue.length });
  showSteps(desk.steps);
  showPhotos(desk);
  if (`${before?.names}` !== `${desk.names}`) refill(byId("known-names"), desk.names.map((value) => html("option", { value })));
  show();
}

function onLost(error) {
  if (error.status === 401) raiseAlarm("referee", error.message.split(/(?<=\.) (.*)/, 2));
  else showStatus("The desk has stopped. Start it again: nothing is lost.", "bad");
}

const showPhones = () =>
  showPhonesWith(
    () => qrCode("organiser", "Your own phone", `It opens this desk, to send photos and to check games. Do not show this code to the players. ${WARNING}`),
    "your own phone, and each table's phone its own game",
  );

function showMenu() {
  openDialog(
    "Menu",
    row(button("Phones", showPhones), button(`House rules: ${desk.preset.toLowerCase()}`, askForHouseRules)),
    button("Look in the folder again", () => act("look-again")),
    homeLink(),
    html("p", { class: "quiet" }, `Everything is kept in the folder “${desk.name}”. The house rules count for every game, unless it came with its own.`),
  );
}

byId("menu").before(homeLink("roomy") || "");
byId("menu").addEventListener("click", showMenu);
byId("from-phone").addEventListener("click", showPhones);
addEventListener("hashchange", show);
hideToken();
show();
follow(onState, onLost);
