// Each side's name and tanks, whose turn it is, and who won.

import { STATES, routeOf, sideClass, sideName, tankName, tanksOf } from "./board.js";
import { button, byId, counted, html, openDialog, refill, row } from "./dom.js";
import { act } from "./server.js";
import { saveAndShare } from "./sharing.js";
import { actOnce } from "./undo.js";

const LONG_HEADLINE = 16; // letters that fit on a line at the largest size

const isAtADesk = () => document.body.matches(".at-a-desk");
const swapButton = () => button("Swap the two names", () => act("swap"));

export function nameInput(side) {
  const onchange = (event) => act("name", { side: side.id, name: event.target.value });
  const onfocus = (event) => event.target.select();
  const attributes = { type: "text", value: side.name, maxlength: 60, dir: "auto", "aria-label": `Name for ${side.id}` };
  return html("input", { ...attributes, readonly: isAtADesk(), onchange, onfocus });
}

export function showSides(game) {
  const { sides, next_side, outcome, tally } = game;
  const items = sides.map((side) => {
    const tanks = tanksOf(game, side).sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
    const { shots, hits } = tally[side.id];
    const cue = outcome ? `${counted(hits, "hit")} from ${counted(shots, "shot")}` : next_side === side.id && "to play";
    const pips = tanks.map((tank) => html("span", { class: `pip ${side.style} ${tank.state}`, title: `${tankName(game, tank.id)} is ${tank.state}` }));
    const rename = () => game.is_replay || openDialog("This side's name", isAtADesk() ? swapButton() : nameInput(side));
    const card = html(
      "button",
      { "aria-current": (outcome ? outcome.winner : next_side) === side.id && "true", "data-key": side.id, onclick: rename },
      html("bdi", { class: "name" }, side.name),
      html("span", { class: "count" }, tanks.filter((tank) => tank.state !== "destroyed").length),
      html("span", { class: "row" }, pips, cue && html("span", { class: "cue" }, cue)),
    );
    return html("li", { class: sideClass(sides, side.id) }, card);
  });
  refill(byId("sides"), items);
}

export function showUpNext({ sides, next_side, outcome, may_hold_fire }) {
  const line = byId("up-next");
  line.hidden = Boolean(outcome) || !next_side;
  const end = may_hold_fire && button("End turn, no shot", () => actOnce("end-turn", { side: next_side }));
  refill(line, html("strong", {}, html("bdi", {}, sideName(sides, next_side)), " to play"), end);
}

export const reportButtons = (game) =>
  saveAndShare(`api/${routeOf(game, "report")}?of=${game.key}`, `${game.name.replaceAll("/", " ")}.html`, "Save the report");

export function showWinner(game, hasFreshSheet) {
  const [banner, { outcome }] = [byId("winner"), game];
  banner.hidden = !outcome;
  if (!outcome) return;
  banner.className = sideClass(game.sides, outcome.winner);
  const again = button(hasFreshSheet ? "New game on the fresh sheet" : "Play again", () => act("new-game"), "primary own-table");
  refill(
    banner,
    html("h2", { id: "winner-text", class: outcome.headline.length > LONG_HEADLINE && "long", dir: "auto" }, outcome.headline),
    !game.is_replay && row(again, html("a", { class: "button", href: "#replay" }, "Replay"), reportButtons(game)),
    outcome.why && html("p", {}, outcome.why),
  );
}
