// The state of play, on the page. Tapping it fixes it.

import { button, html, openDialog, row, svg } from "./dom.js";
import { act } from "./server.js";
import { clearSheet, distanceTo, drawSheet, line, nearest, onAim, onEnter, onTap } from "./sheet.js";

const RING_MM = 1.8; // clear of the tank's own ink
export const STATES = ["alive", "disabled", "destroyed"];

// Each sheet's game. A game's `at` is where its routes begin, if it is not the table's own.
const shown = new WeakMap();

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
export const tankName = ({ board }, id) => board.labels[id]?.name ?? "A tank";
export const tanksOf = ({ board }, side) => board?.tanks.filter((tank) => tank.side === side.id) ?? [];

export const routeOf = (game, path) => `${game.at ?? ""}${path}`;

const fix = (game, at_mm, value) => () => act(routeOf(game, "tank"), { at_mm, value });

// A map that was read with a side missing can still be given one.
function possibleSides({ sides }) {
  const missing = ["open", "filled"].filter((id) => sides.length < 2 && !sides.some((side) => side.id === id));
  return [...sides, ...missing.map((id) => ({ id, name: id === "open" ? "Open" : "Filled" }))];
}

export function askAboutTank(game, tank) {
  const say = (label, value) => button(label, fix(game, tank.at_mm, value));
  const others = possibleSides(game).filter((side) => side.id !== tank.side);
  const states = STATES.filter((state) => state !== tank.state || tank.sure === false);
  openDialog(
    `${tankName(game, tank.id)} is ${tank.sure === false ? "probably " : ""}${tank.state}`,
    row(states.map((state) => say(`It is ${state}`, state))),
    row(others.map((side) => say(`It is ${side.name}'s`, side.id))),
    row(say("It is a rock", "rock"), say("It is no tank", "none")),
  );
}

function askAboutRock(game, at) {
  const choices = possibleSides(game).map((side) => button(`It is ${side.name}'s tank`, fix(game, at, side.id)));
  openDialog("A rock", row(choices), button("It is no rock", fix(game, at, "none")));
}

function askAbout(sheet, at, fingerMm) {
  const game = shown.get(sheet);
  const tank = nearest(game.board.tanks, (tank) => distanceTo(at, [tank.at_mm]) - tank.diameter_mm / 2, fingerMm / 2);
  if (tank) return askAboutTank(game, tank);
  const point = Object.assign(sheet.createSVGPoint(), { x: at[0], y: at[1] });
  if ([...sheet.querySelectorAll(".rock")].some((rock) => rock.isPointInFill(point))) return askAboutRock(game, at);
  const choices = possibleSides(game).map((side) => button(`Add one for ${side.name}`, fix(game, at, side.id)));
  openDialog("Is there a tank here?", row(choices));
}

function tankMark(game, tank, isFixable) {
  const [[x, y], r] = [tank.at_mm, tank.diameter_mm / 2 + RING_MM];
  const attributes = {
    class: `tank ${tank.state} ${sideClass(game.sides, tank.side)} ${tank.sure === false ? "doubtful" : ""}`,
    role: isFixable && "button",
    tabindex: isFixable && 0,
    "data-key": tank.id,
    "aria-label": `${tankName(game, tank.id)}, ${tank.state}`,
    onkeydown: onEnter(() => askAboutTank(game, tank)),
  };
  const arm = r * 0.85;
  const cross = `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  const { number, way, from_mm } = game.board.labels[tank.id];
  const place = { x: from_mm[0], y: from_mm[1], dx: `${way[0] * 0.2}em`, dy: `${0.35 + way[1] * 0.5}em`, "text-anchor": ["end", "middle", "start"][way[0] + 1] };
  return svg(
    "g",
    attributes,
    svg("circle", { cx: x, cy: y, r }),
    tank.state === "destroyed" && svg("path", { d: cross }),
    svg("text", place, number, tank.sure === false && "?"),
  );
}

export const pictureOf = (game, board) => `api/${routeOf(game, "page")}/${board.picture}?lie=${board.lie}`;

export function showBoard(sheet, game, litCalls = []) {
  const { board } = game;
  if (!shown.has(sheet)) {
    for (const on of [onTap, onAim]) on(sheet, (at, fingerMm) => shown.get(sheet).is_replay || askAbout(sheet, at, fingerMm));
  }
  shown.set(sheet, game);
  if (!board) return clearSheet(sheet);
  drawSheet(
    sheet,
    pictureOf(game, board),
    board.size_mm,
    board.rocks.map((rock) => svg("polygon", { class: "rock", points: rock.outline_mm.join(" ") })),
    litCalls.flatMap((call) => call.paths_mm.filter((path) => path.length).map((path) => line(path, `lit ${call.kind}`))),
    board.tanks.map((tank) => tankMark(game, tank, !game.is_replay)),
  );
}
