// All that is not needed every turn.

import { askForEnding } from "./calls.js";
import { button, closeDialog, counted, html, openDialog, row } from "./dom.js";
import { askForHouseRules } from "./house-rules.js";
import { showPhones } from "./phones.js";
import { act, awaited, request } from "./server.js";
import { reportButtons } from "./sides.js";
import { homeLink } from "./way-home.js";

export const when = (timeS) => new Date(timeS * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

const andPlay = (done) => done && (location.hash = "#play");

function askForNewGame(game) {
  const begin = () => act("new-game").then(andPlay);
  if (!game.calls.length || game.outcome) return begin();
  openDialog("Start a new game?", html("p", {}, "This one is not over. It stays under Past games."), button("Start a new game", begin, "primary"));
}

async function showPastGames(current) {
  const games = await awaited("Working…", request("games"));
  if (!games) return;
  const entries = games.map(({ name, players, result, turns, time_s }) =>
    html(
      "button",
      { "aria-pressed": `${name === current.name}`, onclick: () => act("reopen", { name }, "Opening the game…").then(andPlay) },
      html("bdi", {}, players || name),
      html("span", { class: "quiet" }, `${result} · ${counted(turns, "turn")} · ${when(time_s)}`),
    ),
  );
  openDialog("Past games", entries.length ? html("div", { class: "list" }, entries) : html("p", {}, "There are none yet."));
}

export function showMenu(game) {
  const link = (label, href) => html("a", { class: "button", href, onclick: closeDialog }, label);
  const own = (label, onclick) => button(label, onclick, "own-table");
  const hasBegun = !game.setting_up && game.board;
  openDialog(
    "Menu",
    row(own("New game", () => askForNewGame(game)), own("Past games", () => showPastGames(game))),
    hasBegun && row(button("End the game", () => askForEnding(game)), link("Replay", "#replay")),
    hasBegun && row(reportButtons(game)),
    row(own("House rules", askForHouseRules), own("Phones", showPhones), link("Settle one shot", "#settle")),
    row(link("How to play", "#learn"), link("Starter maps", "#maps"), link("Watch a sample game", "#sample")),
    homeLink(),
  );
}
