// Before the first turn: what was found, what to improve, and who is who.

import { sideClass, tanksOf } from "./board.js";
import { byId, counted, html, refill } from "./dom.js";
import { nameInput } from "./sides.js";

const GRADES = { good: "Good picture.", fair: "Fair picture.", poor: "Poor picture.", unusable: "Unusable picture." };

export function showSetUp(game) {
  const { board, check, sides } = game;
  byId("found").textContent = board
    ? `Found ${counted(board.tanks.length, "tank")} and ${counted(board.rocks.length, "rock")}`
    : "Waiting for the map";
  // A name that is being typed is left alone when the map is read again.
  const names = byId("names");
  const rows = sides.map((side) => {
    const old = names.querySelector(`[data-side="${CSS.escape(side.id)}"]`);
    const count = counted(tanksOf(game, side).length, "tank");
    if (old?.contains(document.activeElement)) {
      old.lastChild.textContent = count;
      return old;
    }
    const attributes = { class: sideClass(sides, side.id), "data-side": side.id };
    return html("label", attributes, html("span", { class: `pip ${side.style}` }), nameInput(side), html("span", {}, count));
  });
  for (const old of [...names.children]) if (!rows.includes(old)) old.remove();
  rows.forEach((row, i) => names.children[i] === row || names.insertBefore(row, names.children[i] ?? null));
  const grade = check?.grade ? [html("summary", {}, html("strong", { class: check.grade }, GRADES[check.grade])), check.summary] : [];
  refill(byId("grade"), grade);
  byId("advice").replaceChildren(...(check?.advice ?? []).map(({ message }) => html("li", {}, message)));
  byId("unequal").textContent = game.unequal ? `${game.unequal} Draw another, or tap the map where one was missed.` : "";
  byId("house-rules").textContent = `House rules: ${game.preset.toLowerCase()}`;
  byId("swap").hidden = sides.length < 2;
  byId("start").disabled = sides.length < 2;
}
