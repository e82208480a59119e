// The queue: one doubt at a time, with its picture, the referee's guess, and a key for each answer.

import { pictureOf, routeOf, showBoard, sideClass, tanksOf } from "./board.js";
import { askForVerdict, drawCall, sameTurn, showCall, showHistory } from "./calls.js";
import { askAboutPhotos, photoUrl } from "./desk-photos.js";
import { button, byId, html, isTouched, present, refill, row, svg, toast } from "./dom.js";
import { act, request } from "./server.js";
import { reportButtons } from "./sides.js";

const DOUBLE_TAP_MS = 250;
const SWATCH_MM = [39, 26];

let desk = null;
let game = null; // on show
let item = null; // its doubt, if it has one
let place = 0; // in the queue
let opened; // the game that the address names, if any
let selectedKey = null;
let saving = Promise.resolve(); // names are stored before whatever follows them
let isAnswering = false;
let asked = 0;

const isSame = (one, other) => one.game === other?.game && one.key === other.key;
const inputs = () => [...byId("names").querySelectorAll("input")];

// The doubt on show stays while it lasts, whatever else arrives. Then comes the next of its game, or of the queue.
function itemNow() {
  const { queue } = desk;
  const own = queue.filter((other) => other.game === (opened ?? item?.game));
  const found = own.find((other) => isSame(other, item)) ?? own[0] ?? (opened ? null : (queue[place] ?? queue[0]));
  if (found && (found.game !== item?.game || isSame(found, item))) place = queue.indexOf(found);
  return found ?? null;
}

async function answer(route, body) {
  if (isAnswering) return;
  isAnswering = true;
  const path = routeOf(game, route);
  await saving;
  await act(path, body);
  // A second Enter must not land on the next game before anyone has seen it.
  setTimeout(() => (isAnswering = false), DOUBLE_TAP_MS);
}

const accept = () => item && answer("accept", { key: item.key });
const end = (winner) => game.board && answer("end-game", { winner });

function skip(by) {
  if (opened || !desk.queue.length) return;
  place = (desk.queue.findIndex((other) => isSame(other, item)) + by + desk.queue.length) % desk.queue.length;
  item = desk.queue[place];
  showCheck(desk);
}

function saveName(input) {
  if (input.value === input.dataset.saved) return;
  input.dataset.saved = input.value;
  const [path, said] = [input.dataset.route, { side: input.name, name: input.value }];
  saving = saving.then(() => request(path, said)).catch(({ message }) => toast(message, "bad"));
}

// A side's number alone is the key for its win, unless a player is called so.
const sideKeyedIn = (input) => !desk.names.includes(input.value.trim()) && game.sides.find((_, i) => input.value.trim() === `${i + 1}`);

function finish(input) {
  if (sideKeyedIn(input)) input.value = input.dataset.saved;
  saveName(input);
}

function onNameKey(event) {
  if (event.key === "Escape") event.target.blur();
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  const winner = sideKeyedIn(event.target);
  if (winner) return finish(event.target), end(winner.id);
  const next = inputs().slice(inputs().indexOf(event.target) + 1).find(({ value }) => !value);
  if (next) return next.focus();
  event.target.blur();
  accept();
}

function nameField(side) {
  const tanks = tanksOf(game, side);
  const [x, y] = (tanks.find(({ state }) => state !== "destroyed") ?? tanks[0])?.at_mm ?? [0, 0];
  const [[width, height], [across, down]] = [game.board.size_mm, SWATCH_MM];
  const swatch = svg("svg", { viewBox: `${x - across / 2} ${y - down / 2} ${across} ${down}`, "aria-hidden": "true" }, svg("image", { href: pictureOf(game, game.board), width, height }));
  const value = game.players[side.id] ?? "";
  const input = html("input", {
    ...{ type: "text", name: side.id, value, maxlength: 60, dir: "auto", list: "known-names", placeholder: `Who was ${side.name}?` },
    ...{ "data-saved": value, "data-route": routeOf(game, "name") },
    ...{ onkeydown: onNameKey, onblur: ({ target }) => finish(target) },
  });
  return html("label", { class: sideClass(game.sides, side.id) }, swatch, input, html("span", { class: "quiet" }, game.looks[side.id]));
}

// Fields that are being typed in are left alone.
function showNames(isAnotherGame) {
  if (!isAnotherGame && byId("names").contains(document.activeElement)) return;
  byId("names").replaceChildren(...(game.board && game.sides.length > 1 ? game.sides.map(nameField) : []));
  if (isAnotherGame && !isTouched) inputs().find(({ value }) => !value)?.focus();
}

const shownCall = () =>
  game.calls.find(({ key }) => key === selectedKey) ?? game.calls.find(({ kind, turn }) => kind === "shot" && turn === item?.turn);

function draw(isAnotherGame) {
  const call = shownCall();
  const select = ({ key }) => ((selectedKey = key), draw());
  const when = present([item && !opened && `${desk.queue.findIndex((other) => isSame(other, item)) + 1} of ${desk.queue.length}`, game.name]).join(" · ");
  const detail = item?.kind === "call" ? "" : (item?.what ?? "Nothing here is in doubt.");
  const extras = [item && button(item.accept, accept, "accept"), item?.kind === "repeat" && button("No, it is another game", () => answer("count-apart", {}))];
  drawCall(byId("doubt"), { kind: "", sure: !item || item.kind === "names", title: item?.title ?? game.result, detail }, { when, extras });
  showBoard(byId("board"), game, call ? sameTurn(game, call) : []);
  byId("as-sent").hidden = Boolean(game.board) || !game.photos.length;
  if (!byId("as-sent").hidden) byId("as-sent").src = photoUrl(game, game.photos[0]);
  showNames(isAnotherGame);
  refill(
    byId("choices"),
    game.sides.length > 1 && row(game.sides.map((side) => button(`${side.name} wins`, () => end(side.id))), button("A draw", () => end("draw"))),
    row(
      game.sides.length > 1 && !game.outcome && item?.kind !== "unfinished" && button("Time", () => end("time")),
      game.photos.length > 0 && button("Photos", () => askAboutPhotos(desk, game)),
      opened ? game.board && reportButtons(game)[0] : desk.queue.length > 1 && button("Skip", () => skip(1)),
    ),
  );
  byId("call").hidden = !call;
  if (call) showCall(byId("call"), game, call, select);
  // A call's evidence is what the answer rests on, so it comes before the buttons.
  byId(item?.kind === "call" && !selectedKey ? "doubt" : "choices").after(byId("call"));
  showHistory(byId("history"), game, call, select);
}

function showNothing() {
  const [title, link] = desk.busy
    ? ["Games are still being read"]
    : desk.games.length
      ? ["Nothing is left to check", ["#standings", "See the standings"]]
      : ["There are no games yet", ["#games", "Bring some in"]];
  refill(byId("all-checked"), html("h2", {}, title), link && html("a", { class: "button primary", href: link[0] }, link[1]));
}

export async function showCheck(latest, gameId) {
  [desk, opened] = [latest, gameId];
  const [mine, next] = [++asked, itemNow()];
  const line = desk.games.find(({ id }) => id === (opened ?? next?.game));
  const isKnown = line && line.id === game?.id && line.key === game.version;
  const fetched = isKnown ? game : line && (await request(`games/${line.id}/view`).catch(() => null));
  if (mine !== asked) return;
  const isAnotherGame = fetched?.id !== game?.id;
  if (isAnotherGame || !next || !isSame(next, item)) selectedKey = null;
  if (isAnotherGame) document.activeElement?.closest("#names input")?.blur();
  [game, item] = [fetched, next];
  byId("checking").hidden = !game;
  byId("all-checked").hidden = Boolean(game);
  if (game) draw(isAnotherGame);
  else showNothing();
}

addEventListener("keydown", (event) => {
  const isElsewhere = byId("check-screen").hidden || byId("dialog").open || event.target.matches("input");
  if (isElsewhere || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key === "u") return byId("undo").click();
  if (!game || (event.target === byId("board") && event.key.length > 1)) return;
  const shot = shownCall() ?? game.calls.findLast(({ kind }) => kind === "shot");
  const keys = {
    Enter: () => event.target.closest("button, summary, main a, [role=button]") || (event.preventDefault(), accept()),
    ArrowRight: () => skip(1),
    ArrowLeft: () => skip(-1),
    d: () => end("draw"),
    t: () => end("time"),
    o: () => shot?.kind === "shot" && askForVerdict(game, shot),
    ...Object.fromEntries(game.sides.map((side, i) => [i + 1, () => end(side.id)])),
  };
  keys[event.key]?.();
});
byId("names").addEventListener("submit", (event) => event.preventDefault());
byId("as-sent").addEventListener("error", ({ target }) => (target.hidden = true));
