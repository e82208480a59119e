// The standings: to read, to download, and for the projector.

import { clockFace } from "./desk-clock.js";
import { askForName } from "./desk-rename.js";
import { resultAt } from "./desk-results.js";
import { byId, counted, html, refill, remembered } from "./dom.js";
import { act } from "./server.js";
import { saveButton } from "./sharing.js";

const COLUMNS = { place: "#", player: "Player", points: "Points", won: "Won", drawn: "Drawn", lost: "Lost", unfinished: "Unfinished", shots: "Shots", hits: "Hits" };
const DOWNLOADS = { "standings.csv": "Standings (CSV)", "games.csv": "Games (CSV)", "shots.csv": "Shots (CSV)", "reports.zip": "All reports (zip)" };
const MOST_LINES = 13; // in one column on the projector

const isToday = () => remembered("period") === "Today";
const standingsOf = (desk) => (isToday() ? desk.standings_today : desk.standings);

function cell(one, name) {
  const text = html("bdi", {}, one[name]);
  return html("td", {}, name === "player" ? html("button", { title: "Rename or merge", onclick: () => askForName(one.player) }, text) : text);
}

export function showStandings(desk) {
  const period = (label) => html("button", { "aria-pressed": `${(label === "Today") === isToday()}`, onclick: () => (remembered("period", label), showStandings(desk)) }, label);
  refill(byId("periods"), ["Today", "All weeks"].map(period));
  const head = html("tr", {}, Object.values(COLUMNS).map((title) => html("th", {}, title)));
  const rows = standingsOf(desk).map((one) => html("tr", {}, Object.keys(COLUMNS).map((name) => cell(one, name))));
  refill(byId("standings"), html("thead", {}, head), html("tbody", {}, rows));
  const unfinished = desk.games.filter(({ status, table }) => status === "unfinished" && !table).length;
  Object.assign(byId("time-for-all"), { hidden: !unfinished, textContent: `Call time on ${counted(unfinished, "unfinished game")}` });
  const doubted = new Set(desk.queue.map(({ game }) => game)).size;
  refill(
    byId("uncounted"),
    doubted ? html("a", { href: "#check" }, `${counted(doubted, "game")} still to check or to name.`) : !rows.length && "Nobody has played yet.",
  );
  refill(byId("downloads"), Object.entries(DOWNLOADS).map(([name, label]) => saveButton(`api/downloads/${name}?of=${desk.key}`, name, label)));
}

function fillColumns(list, lines) {
  const columns = Math.ceil(lines.length / MOST_LINES) || 1;
  list.style.setProperty("--columns", columns);
  list.style.setProperty("--lines", Math.ceil(lines.length / columns) || 1);
  refill(list, lines.map((cells) => html("li", {}, cells.map((cell) => html("bdi", {}, cell)))));
  return list;
}

export function showProjector(desk) {
  byId("period").textContent = isToday() ? "Today" : "Standings";
  fillColumns(byId("leaders"), standingsOf(desk).map(({ place, player, points }) => [place, player, points]));
  const tables = desk.tables.map((table) => [table.number, `○ ${table.players[0]} v ● ${table.players[1]}`, resultAt(desk, table).isOver ? "✓" : ""]);
  if (desk.bye) tables.push(["", `${desk.bye} sits out`, ""]);
  refill(byId("on-now"), desk.tables.length > 0 && [html("h2", {}, `Round ${desk.round}`, clockFace(desk.clock)), fillColumns(html("ol"), tables)]);
}

addEventListener("storage", () => dispatchEvent(new Event("hashchange"))); // a projector in another window
byId("time-for-all").addEventListener("click", () => act("time"));
