// Settling one shot: send a photo, tap the stroke, get the card. The address names both, so a reload keeps them.

import { cardButtons, drawCall } from "./calls.js";
import { bringIntoView, byId, counted, html, refill, toast } from "./dom.js";
import { when } from "./menu.js";
import { awaited, onPhoto, request } from "./server.js";
import { clearSheet, distanceTo, drawSheet, line, nearest, onEnter, onTap } from "./sheet.js";

const sheet = byId("settle-board");
const panel = byId("settle-call");
let photo = null;

const pick = (stroke) => location.replace(`#settle/${photo.picture}/${stroke.number}`);

function draw(number) {
  const strokes = photo.strokes.map((stroke) => {
    const mark = line(stroke.path_mm, stroke.number === number ? "lit" : "traced");
    const said = { role: "button", tabindex: 0, "aria-label": `Stroke ${stroke.number}`, "data-key": stroke.number };
    for (const [name, value] of Object.entries(said)) mark.setAttribute(name, value);
    mark.addEventListener("keydown", onEnter(() => pick(stroke)));
    return mark;
  });
  drawSheet(sheet, `api/settle/${photo.picture}/page?lie=${photo.lie}`, photo.size_mm, strokes);
  byId("settle-hint").textContent = strokes.length
    ? `${counted(strokes.length, "stroke")} found. Tap the one in dispute.`
    : "No shot can be found. Try from closer, with the tank that fired in view.";
}

async function listSettled() {
  const shots = await request("settle").catch(() => []);
  const entry = ({ path, time_s, text }) =>
    html("li", {}, html("a", { class: "button", href: `#settle/${path}` }, html("span", { class: "quiet" }, when(time_s)), html("span", {}, text)));
  byId("settled-panel").hidden = !shots.length;
  refill(byId("settled"), shots.map(entry));
}

export async function showSettling(picture, number) {
  if (picture !== photo?.picture) photo = picture ? await awaited("Reading the photo…", request(`settle/${picture}`)) : null;
  byId("settle-help").hidden = Boolean(photo);
  panel.hidden = true;
  if (photo) draw(Number(number));
  else clearSheet(sheet);
  if (photo?.strokes.length === 1 && !number) return pick(photo.strokes[0]);
  const path = `settle/${picture}/${number}`;
  const call = photo && number && (await awaited("Measuring…", request(path, {})));
  if (call && location.hash === `#${path}`) {
    const cardUrl = `api/${path}/${call.card}`;
    drawCall(panel, call, { when: call.decided_by === "referee" && "From this photo alone", cardUrl, extras: cardButtons(cardUrl) });
    bringIntoView(panel);
  }
  listSettled();
}

onPhoto([byId("settle-photo"), byId("settle-camera")], async (file) => {
  const read = await awaited("Reading the photo…", request(`settle?on_show=${photo?.picture ?? ""}`, file));
  if (read && read.picture === photo?.picture) showSettling(...location.hash.split("/").slice(1)); // a close-up of it
  else if (read) location.hash = `#settle/${(photo = read).picture}`;
});

onTap(sheet, (at, fingerMm) => {
  const stroke = nearest(photo.strokes, ({ path_mm }) => distanceTo(at, path_mm), fingerMm);
  if (stroke) pick(stroke);
  else toast("No shot was found there. Tap one of the blue ones.", "bad");
});
