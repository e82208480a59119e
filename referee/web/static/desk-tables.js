// The players, the round that is being played, and the tables' cards.

import { button, byId, counted, html, openDialog, refill, row } from "./dom.js";
import { act, request } from "./server.js";

const STEPS = [
  "List the players, and pair the first round.",
  "Print a QR card for each table.",
  "One phone at each table scans its card, and sends a photo after every turn.",
];

let desk = null;
let isEdited = false; // the list has been typed in since it was last stored

const gameAt = (table) => desk.games.find(({ id }) => id === table.game);
const isOver = (table) => Boolean(table.walkover) || ["won", "drawn"].includes(gameAt(table)?.status);

function askAboutTable({ number, players, walkover }) {
  const give = (label, winner) => button(label, () => act("walkover", { table: number, winner }));
  openDialog(
    `Table ${number}`,
    walkover ? give("Let them play after all", null) : row(players.map((name) => give(`${name} wins without a game`, name))),
    !walkover && html("a", { class: "button", href: `table/${number}/`, target: "_blank" }, "Open this table's page here"),
  );
}

function tableTile(table) {
  const game = gameAt(table);
  const news = table.walkover ? `${table.walkover} wins without a game` : game ? game.result : "Waiting for the map";
  const lines = [
    html("span", { class: "quiet" }, `Table ${table.number}`),
    html("strong", {}, html("bdi", {}, table.players[0]), " v ", html("bdi", {}, table.players[1])),
    html("span", {}, news),
    game && html("span", { class: "quiet" }, `${game.score} · ${counted(game.turns, "turn")}`),
  ];
  if (table.problem) {
    const trouble = html("span", { class: "warning" }, table.problem);
    return html("li", {}, html("div", {}, lines.slice(0, 2), trouble, button("Try again", () => act("look-again"))));
  }
  const shared = { class: `button ${isOver(table) ? "over" : ""}`, "data-key": table.number };
  return html("li", {}, game ? html("a", { ...shared, href: `#check/${game.id}` }, lines) : html("button", { ...shared, onclick: () => askAboutTable(table) }, lines));
}

async function openCards() {
  if (desk.address || (await act("phones", { on: true }))) location.hash = "#cards";
}

export function showTables(latest) {
  desk = latest;
  if (!isEdited) [byId("players").value, byId("system").value] = [desk.players.join("\n"), desk.system];
  const isFresh = desk.round > 0 && !desk.has_round_begun;
  byId("pair").textContent = isFresh ? `Pair round ${desk.round} again` : `Pair round ${desk.round + 1}`;
  if (!desk.round) {
    const limit = html("p", { class: "quiet" }, `Up to ${desk.most_tables} tables can play at once.`);
    return refill(byId("round"), html("h2", {}, "Many tables at once"), html("ol", { class: "steps" }, STEPS.map((step) => html("li", {}, step))), limit);
  }
  const isPlaying = desk.tables.some((table) => gameAt(table)?.status === "unfinished");
  refill(
    byId("round"),
    row(
      html("h2", {}, `Round ${desk.round}`),
      isPlaying && button("Call time", () => act("time", { at_the_tables: true })),
      button(desk.address ? "QR cards" : "Switch phones on, and show the QR cards", openCards, desk.address ? null : "primary"),
      html("a", { class: "button", href: "#projector" }, "Projector"),
    ),
    desk.cards_are_stale && html("p", { class: "warning" }, "This computer's address has changed since the cards were shown. Print them again."),
    html("ul", { class: "tables" }, desk.tables.map(tableTile)),
    desk.bye && html("p", {}, html("bdi", {}, desk.bye), " has a bye, which is worth a point."),
  );
}

export function showCards(latest) {
  desk = latest;
  if (!desk.address) return refill(byId("cards"), button("Switch phones on", openCards, "primary"));
  const card = ({ number }) =>
    html(
      "li",
      {},
      html("h2", {}, `Table ${number}`),
      html("img", { src: `api/cards/${number}?at=${encodeURIComponent(desk.address)}`, alt: `QR code of table ${number}` }),
      html("p", {}, "Join the organiser's Wi-Fi, and scan this with one phone. Send a photo of the map, and one after each turn."),
    );
  refill(byId("cards"), desk.tables.map(card));
  request("cards", {}).catch(() => {});
}

async function storePlayers() {
  const stored = !isEdited || (await act("players", { text: byId("players").value, system: byId("system").value }));
  if (stored) isEdited = false;
  return stored;
}

async function pair() {
  const after = desk.round;
  if (!(await storePlayers())) return;
  const go = () => act("pair", { after }, "Pairing…");
  const open = desk.has_round_begun ? desk.tables.filter((table) => !isOver(table)) : [];
  if (!open.length) return go();
  openDialog(
    `${counted(open.length, "table")} not finished`,
    html("p", {}, "Their phones will move on to the next round. A game with no map counts for nobody."),
    button("Call time, and pair the next round", async () => (await act("time", { at_the_tables: true })) && go(), "primary"),
    button("Pair it, and check those games later", go),
  );
}

byId("entry").addEventListener("input", () => (isEdited = true));
byId("entry").addEventListener("change", storePlayers);
byId("entry").addEventListener("submit", (event) => (event.preventDefault(), pair()));
byId("print").addEventListener("click", () => print());
