// The players, the round that is being played, and the tables' cards.

import { actAsking } from "./asking.js";
import { clockControls } from "./desk-clock.js";
import { resultAt, tableTile } from "./desk-results.js";
import { button, byId, counted, html, openDialog, refill, row } from "./dom.js";
import { act, request } from "./server.js";

const STEPS = [
  "List the players, and pair the round.",
  "When a game ends, tap its winner, or show its sheet to this computer's camera.",
  "If a table has a phone, give it its QR card. The referee then calls every shot there.",
];

let desk = null;
let isEdited = false; // the list has been typed in since it was last stored
let storing = null;

const gameAt = (table) => resultAt(desk, table).game;
const isOver = (table) => resultAt(desk, table).isOver;
const tiles = (tables) => html("ul", { class: "tables" }, tables.map((table) => tableTile(desk, table)));

function askToCancel() {
  const { round } = desk;
  const what = "Nobody gets any points from it, and it can be paired again. No photo is deleted.";
  openDialog(`Cancel round ${round}?`, html("p", {}, what), button("Cancel the round", () => act("cancel", { round }), "primary"));
}

function showEarlier() {
  const rounds = [...new Set(desk.earlier_tables.map(({ round }) => round))].reverse();
  const parts = (number) => [html("h3", {}, `Round ${number}`), tiles(desk.earlier_tables.filter(({ round }) => round === number))];
  byId("earlier").hidden = !rounds.length;
  refill(byId("earlier-rounds"), byId("earlier").open && rounds.flatMap(parts));
}

async function openCards() {
  if (desk.address || (await act("phones", { on: true }))) location.hash = "#cards";
}

export function showTables(latest) {
  desk = latest;
  if (!isEdited) [byId("players").value, byId("system").value] = [desk.players.join("\n"), desk.system];
  const isFresh = desk.tables.length > 0 && !desk.has_round_begun;
  byId("pair").textContent = isFresh ? `Pair round ${desk.round} again` : `Pair round ${desk.round + 1}`;
  showEarlier();
  if (!desk.tables.length) {
    const limit = html("p", { class: "quiet" }, `Up to ${desk.most_tables} tables can play at once.`);
    return refill(byId("round"), html("h2", {}, "Many tables at once"), html("ol", { class: "steps" }, STEPS.map((step) => html("li", {}, step))), limit);
  }
  const isPlaying = desk.tables.some((table) => gameAt(table)?.status === "unfinished");
  refill(
    byId("round"),
    row(
      html("h2", {}, `Round ${desk.round}`),
      clockControls(desk.clock),
      isPlaying && button("Call time", () => act("time", { at_the_tables: true })),
      html("a", { class: "button", href: "#projector" }, "Projector"),
    ),
    desk.cards_are_stale && html("p", { class: "warning" }, "This computer's address has changed since the cards were shown. Print them again."),
    html("p", { class: "quiet" }, "Tap each table's winner. The player on the left draws open circles."),
    tiles(desk.tables),
    desk.bye && html("p", {}, html("bdi", {}, desk.bye), " sits out this round, and gets a point for it."),
    row(button(desk.address ? "QR cards" : "Switch phones on, and show the QR cards", openCards), button(`Cancel round ${desk.round}`, askToCancel)),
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

// Leaving the list and pressing Pair both store it, and share its questions.
function storePlayers() {
  if (!isEdited) return true;
  const [text, system] = [byId("players").value, byId("system").value];
  storing ??= actAsking("players", { text, system }).then(async (stored) => {
    if (stored && text === byId("players").value) isEdited = false;
    if (stored) await request("state").then(showTables, () => {}); // as it was read, even if that changes nothing
    storing = null;
    return stored;
  });
  return storing;
}

async function pair() {
  const after = desk.round;
  if (!(await storePlayers())) return;
  const go = () => act("pair", { after }, "Pairing…");
  const open = desk.has_round_begun ? desk.tables.filter((table) => !isOver(table)) : [];
  if (!open.length) return go();
  openDialog(
    `${counted(open.length, "table")} not finished`,
    html("p", {}, "A table with no result counts for nobody, until you give it one under Earlier rounds. Phones move on to the next round."),
    open.some(gameAt) && button("Call time, and pair the next round", async () => (await act("time", { at_the_tables: true })) && go(), "primary"),
    button("Pair it, and check those games later", go),
  );
}

byId("entry").addEventListener("input", () => (isEdited = true));
byId("entry").addEventListener("change", storePlayers);
byId("entry").addEventListener("submit", (event) => (event.preventDefault(), pair()));
byId("earlier").addEventListener("toggle", showEarlier);
byId("print").addEventListener("click", () => print());
