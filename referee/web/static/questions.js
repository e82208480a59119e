// What the page leaves open, asked once: the paper's size, and what some figures on the map are.

import { button, byId, html, refill, row, svg } from "./dom.js";
import { actOnce } from "./undo.js";

/** @typedef {import("./views.js").Question} Question */

const RING_MM = 9;
const CHOICES = {
  paper: [
    ["A4", "A4", "A4"],
    ["A5", "A5", "A5"],
  ],
  figures: [
    ["tanks", "A tank", "Tanks"],
    ["rocks", "A rock", "Rocks"],
    ["drawing", "Just drawing", "Just drawing"],
  ],
};

/** @param {Question} question */
function asked({ kind, text, at_mm }) {
  const buttons = CHOICES[kind].map(([value, one, many]) =>
    button(at_mm.length === 1 ? one : many, () => actOnce("reply", { value })),
  );
  return html("div", { role: "group", "aria-label": text }, html("p", {}, text), row(buttons));
}

/**
 * It goes after the board is drawn, as it rings the figures there.
 * @param {Question[]} questions
 */
export function showQuestions(questions) {
  const panel = byId("questions");
  refill(panel, questions.map(asked));
  panel.hidden = !questions.length;
  const places = questions.flatMap(({ at_mm }) => at_mm);
  byId("board").append(...places.map(([cx, cy]) => svg("circle", { class: "asked", cx, cy, r: RING_MM })));
}
