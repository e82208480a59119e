// Trouble that stops the game, in letters that can be read from across the table.

import { byId, html, refill, row } from "./dom.js";

const raised = new Map();
let shown = "";

// `alarm` is a title, a remedy and any buttons; or nothing, once the trouble is over. The latest source is shown.
export function raiseAlarm(source, alarm) {
  if (alarm) raised.set(source, alarm);
  else raised.delete(source);
  const [title = "", remedy, ...buttons] = [...raised.values()].at(-1) ?? [];
  if (title === shown) return;
  shown = title;
  byId("alarm").hidden = !title;
  refill(byId("alarm"), html("div", {}, html("h2", {}, title), html("p", {}, remedy)), row(buttons));
}
