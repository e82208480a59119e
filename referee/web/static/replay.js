// A game played back photo by photo: the sample, or this table's own.

import { pictureOf } from "./board.js";
import { byId } from "./dom.js";
import { allHeard, tellNews } from "./news.js";
import { showScene } from "./scene.js";
import { awaited, request } from "./server.js";

const [MAP_MS, TURN_MS] = [3000, 6000];

let whole = null;
let step = 0;
let timer = null;
let asked = 0;

function asAfter(number) {
  const isLast = number === whole.boards.length - 1;
  const later = new Set(whole.boards.slice(number + 1).map(({ picture }) => picture));
  const calls = whole.calls.filter(({ photo }) => !later.has(photo));
  const next_side = whole.calls.find(({ photo, side }) => later.has(photo) && side)?.side;
  return { ...whole, board: whole.boards[number], calls, next_side, outcome: isLast ? whole.outcome : null };
}

function draw(selectedKey) {
  showScene(asAfter(step), { selectedKey, onSelect: (key) => (goTo(step, false), draw(key)) });
}

function goTo(number, goesOn) {
  const last = whole.boards.length - 1;
  if (number === step + 1) tellNews(asAfter(number), allHeard(asAfter(step)));
  step = number;
  clearTimeout(timer);
  timer = goesOn && step < last ? setTimeout(() => goTo(step + 1, true), step ? TURN_MS : MAP_MS) : null;
  if (step < last) new Image().src = pictureOf(whole, whole.boards[step + 1]);
  byId("step-back").disabled = step === 0;
  byId("step-on").disabled = step === last;
  byId("step-play").textContent = timer ? "Pause" : step === last ? "Again" : "Go on";
  byId("step-note").textContent = `${whole.name}: picture ${step + 1} of ${last + 1}`;
  draw();
}

// Whether there is something to show. `at` is where the game's routes begin.
export async function startReplay(at) {
  const mine = ++asked;
  const game = await awaited("The referee is reading the game…", request(`${at}replay`));
  if (mine !== asked || !game?.boards.length) return false;
  [whole, step] = [{ ...game, at, is_replay: true }, 0];
  goTo(0, true);
  return true;
}

export function stopReplay() {
  clearTimeout(timer);
  [whole, asked] = [null, asked + 1];
}

const stepBy = (steps) => whole?.boards[step + steps] && goTo(step + steps, false);

byId("step-back").addEventListener("click", () => stepBy(-1));
byId("step-on").addEventListener("click", () => stepBy(1));
byId("step-play").addEventListener("click", () => goTo(timer ? step : (step + 1) % whole.boards.length, !timer));
addEventListener("keydown", ({ key }) => byId("dialog").open || stepBy({ ArrowLeft: -1, ArrowRight: 1 }[key]));
