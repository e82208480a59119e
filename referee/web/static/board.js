// The state of play: on the page, and as each side's tanks. Tapping either fixes it.

import { button, byId, html, openDialog, svg } from "./dom.js";
import { act } from "./server.js";
import { clearSheet, distanceTo, drawSheet, line, nearest, onEnter, onTap } from "./sheet.js";

const RING_MM = 1.8; // clear of the tank's own ink
const STATES = ["alive", "disabled", "destroyed"];

const sheet = byId("board");
let game = null;

function inkOf({ colour }) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (most - least < 25) return "grey";
  if (green === most) return "green";
  if (green === least && Math.min(red, blue) > (most + least) / 2) return "purple";
  return blue === most ? "blue" : "red";
}

// A side is shown in its own ink's colour, unless the sides share a pen.
export function sideClass(sides, id) {
  const inks = sides.map(inkOf);
  const colours = new Set(inks).size === inks.length ? inks : ["blue", "orange", "purple", "green"];
  return `side-${colours[sides.findIndex((side) => side.id === id)]}`;
}

export const sideName = (sides, id) => sides.find((side) => side.id === id)?.name ?? "Someone";
export const tanksOf = ({ board }, side) => board?.tanks.filter((tank) => tank.side === side.id) ?? [];

const fix = (at_mm, value) => () => act("tank", { at_mm, value });

// A map that was read with a side missing can still be given one.
function possibleSides() {
  const missing = ["open", "filled"].filter((id) => game.sides.length < 2 && !game.sides.some((s) => s.id === id));
  return [...game.sides, ...missing.map((id) => ({ id, name: id === "open" ? "Open" : "Filled" }))];
}

function askAboutTank(tank) {
  const others = possibleSides().filter((side) => side.id !== tank.side);
  const states = STATES.filter((state) => state !== tank.state);
  openDialog(
    `${sideName(game.sides, tank.side)}'s ${tank.id} is ${tank.state}`,
    html("div", { class: "row" }, states.map((state) => button(`It is ${state}`, fix(tank.at_mm, state)))),
    html("div", { class: "row" }, others.map((side) => button(`It is ${side.name}'s`, fix(tank.at_mm, side.id)))),
    html("div", { class: "row" }, button("It is a rock", fix(tank.at_mm, "rock")), button("It is no tank", fix(tank.at_mm, "none"))),
  );
}

function askAboutPlace(at) {
  const isRock = [...sheet.querySelectorAll(".rock")].some((rock) => {
    return rock.isPointInFill(Object.assign(sheet.createSVGPoint(), { x: at[0], y: at[1] }));
  });
  if (isRock) return openDialog("A rock", button("It is no rock", fix(at, "none")));
  const choices = possibleSides().map((side) => button(`Add one for ${side.name}`, fix(at, side.id)));
  openDialog("Is there a tank here?", html("div", { class: "row" }, choices));
}

function tankMark(tank) {
  const [[x, y], r] = [tank.at_mm, tank.diameter_mm / 2 + RING_MM];
  const attributes = {
    class: `tank ${tank.state} ${sideClass(game.sides, tank.side)}`,
    role: "button",
    tabindex: 0,
    "aria-label": `${tank.id}, ${tank.state}`,
    onkeydown: onEnter(() => askAboutTank(tank)),
  };
  const arm = r * 0.85;
  const cross = `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  // Tanks stand in a row along their end, so a name is clearest on the side that faces the sheet's edge.
  const [width, height] = game.board.size_mm;
  const way = x < width / 2 === Math.min(x, width - x) > r + 9 ? -1 : 1;
  const place = width > height ? { x: x + way * r, y, dx: `${way}em`, dy: ".35em" } : { x, y: y - r, dy: "-.3em" };
  return svg(
    "g",
    attributes,
    svg("circle", { cx: x, cy: y, r }),
    tank.state === "destroyed" && svg("path", { d: cross }),
    svg("text", place, tank.id),
  );
}

export function showBoard(latest, litCalls) {
  game = latest;
  const { board } = game;
  byId("no-board").hidden = Boolean(board);
  byId("tap-hint").hidden = !board;
  if (!board) return clearSheet(sheet);
  drawSheet(
    sheet,
    `/api/page/${board.picture}`,
    board.size_mm,
    board.rocks.map((rock) => svg("polygon", { class: "rock", points: rock.outline_mm.join(" ") })),
    litCalls.flatMap((call) => call.paths_mm.filter((path) => path.length).map((path) => line(path, `lit ${call.kind}`))),
    board.tanks.map(tankMark),
  );
}

export function nameInput(side) {
  const onchange = (event) => act("name", { side: side.id, name: event.target.value });
  const onfocus = (event) => event.target.select();
  return html("input", { type: "text", value: side.name, maxlength: 24, "aria-label": `Name for ${side.id}`, onchange, onfocus });
}

export function showSides({ sides, next_side, outcome, board }) {
  const items = sides.map((side) => {
    const tanks = tanksOf({ board }, side).sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
    const cue = outcome ? outcome.winner === side.id && "wins" : next_side === side.id && "to play";
    const pips = tanks.map((tank) => html("span", { class: `pip ${side.style} ${tank.state}`, title: `${tank.id} ${tank.state}` }));
    const card = html(
      "button",
      { "aria-current": cue && "true", onclick: () => openDialog("This side's name", nameInput(side)) },
      html("span", { class: "name" }, side.name),
      html("span", { class: "count" }, tanks.filter((tank) => tank.state !== "destroyed").length),
      html("span", { class: "row" }, pips, cue && html("span", { class: "cue" }, cue)),
    );
    return html("li", { class: sideClass(sides, side.id) }, card);
  });
  byId("sides").replaceChildren(...items);
}

onTap(sheet, (at, fingerMm) => {
  const tank = nearest(game.board.tanks, (tank) => distanceTo(at, [tank.at_mm]) - tank.diameter_mm / 2, fingerMm / 2);
  if (tank) askAboutTank(tank);
  else askAboutPlace(at);
});
