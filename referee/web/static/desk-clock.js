// The round's clock. The desk keeps the time at which it ends, and each page counts down to that.

import { button, html, openDialog } from "./dom.js";
import { act } from "./server.js";

/** @typedef {import("./views.js").Clock} Clock */

const TICK_MS = 250;

/** @type {Clock} */
let clock = { minutes: 0, ends_at_s: null, left_s: null };

const leftS = () =>
  Math.ceil(clock.ends_at_s ? clock.ends_at_s - Date.now() / 1000 : (clock.left_s ?? 60 * clock.minutes));

/** @param {Element} face */
function tick(face) {
  const left = leftS();
  const text = left > 0 ? `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}` : "Time is up";
  if (face.textContent !== text) face.textContent = text;
  face.classList.toggle("is-up", left <= 0);
}

/** @param {Clock} latest */
export function clockFace(latest) {
  clock = latest;
  const face = html("span", { class: "clock", role: "timer" });
  tick(face);
  return face;
}

function askForMinutes() {
  const input = html("input", {
    type: "number",
    min: 1,
    max: 600,
    required: "",
    value: clock.minutes,
    "aria-label": "Minutes",
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    act("clock", { minutes: input.valueAsNumber });
  };
  openDialog(
    "Minutes for a round",
    html("form", { class: "row", onsubmit }, input, html("button", { class: "primary" }, "Set the clock")),
  );
  input.select();
}

/** @param {Clock} latest */
export function clockControls(latest) {
  const run = !latest.ends_at_s;
  const label = run ? (latest.left_s ? "Go on" : "Start the clock") : "Pause";
  return [
    clockFace(latest),
    button(label, () => act("clock", { minutes: latest.minutes, run })),
    button("Minutes", askForMinutes),
  ];
}

setInterval(() => document.querySelectorAll(".clock").forEach(tick), TICK_MS);
