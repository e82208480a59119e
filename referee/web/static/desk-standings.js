// The standings: to read, to download, and for the projector.

import { byId, counted, html, refill } from "./dom.js";
import { act } from "./server.js";
import { saveButton } from "./sharing.js";

const COLUMNS = { place: "#", player: "Player", points: "Points", won: "Won", drawn: "Drawn", lost: "Lost", unfinished: "Unfinished", shots: "Shots", hits: "Hits" };
const DOWNLOADS = { "standings.csv": "Standings (CSV)", "games.csv": "Games (CSV)", "shots.csv": "Shots (CSV)", "reports.zip": "All reports (zip)" };
const MOST_LINES = 13; // in one column on the projector

export function showStandings(desk) {
  const head = html("tr", {}, Object.values(COLUMNS).map((title) => html("th", {}, title)));
  const rows = desk.standings.map((one) => html("tr", {}, Object.keys(COLUMNS).map((name) => html("td", {}, html("bdi", {}, one[name])))));
  refill(byId("standings"), html("thead", {}, head), html("tbody", {}, rows));
  const unfinished = desk.games.filter(({ status, table }) => status === "unfinished" && !table).length;
  Object.assign(byId("time-for-all"), { hidden: !unfinished, textContent: `Time was called on ${counted(unfinished, "unfinished game")}` });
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
  fillColumns(byId("leaders"), desk.standings.map(({ place, player, points }) => [place, player, points]));
  const isOver = (table) => table.walkover || ["won", "drawn"].includes(desk.games.find(({ id }) => id === table.game)?.status);
  const tables = desk.tables.map((table) => [table.number, table.players.join(" v "), isOver(table) ? "✓" : ""]);
  if (desk.bye) tables.push(["", `${desk.bye} has a bye`, ""]);
  refill(byId("on-now"), desk.round > 0 && [html("h2", {}, `Round ${desk.round}`), fillColumns(html("ol"), tables)]);
}

byId("time-for-all").addEventListener("click", () => act("time"));
