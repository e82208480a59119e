// Settling one shot: send a photo, tap the stroke, get the card.

import { drawCall } from "./calls.js";
import { byId, counted, toast } from "./dom.js";
import { onPhoto, request } from "./server.js";
import { distanceTo, drawSheet, line, nearest, onEnter, onTap } from "./sheet.js";

const sheet = byId("settle-board");
const panel = byId("settle-call");
let photo = null;

function draw(chosen) {
  const strokes = photo.strokes.map((stroke) => {
    const mark = line(stroke.path_mm, stroke === chosen ? "lit" : "traced");
    mark.setAttribute("role", "button");
    mark.setAttribute("tabindex", 0);
    mark.setAttribute("aria-label", `Stroke ${stroke.number}`);
    mark.addEventListener("keydown", onEnter(() => settle(stroke)));
    return mark;
  });
  drawSheet(sheet, `/api/settle/${photo.picture}/page`, photo.size_mm, strokes);
}

async function settle(stroke) {
  const path = `settle/${photo.picture}/${stroke.number}`;
  draw(stroke);
  try {
    const call = await request(path);
    drawCall(panel, { ...call, needs_look: false }, { when: "From this photo alone", cardUrl: `/api/${path}/${call.card}` });
    panel.scrollIntoView({ block: "nearest", behavior: "smooth" });
  } catch (error) {
    toast(error.message, true);
  }
}

onPhoto(byId("settle-photo"), async (file) => {
  try {
    photo = await request("settle", file);
  } catch (error) {
    return toast(error.message, true);
  }
  const { strokes } = photo;
  toast("");
  byId("settle-help").hidden = true;
  const title = strokes.length ? "Tap a stroke" : "No shot found";
  drawCall(panel, { kind: "", sure: true, title, detail: "Its call and its card will be here." }, {});
  byId("settle-hint").textContent = strokes.length
    ? `${counted(strokes.length, "stroke")} found. Tap the one in dispute.`
    : "No shot can be traced. Try from closer, with the tank that fired in view.";
  draw(null);
  if (strokes.length === 1) settle(strokes[0]);
});

onTap(sheet, (at, fingerMm) => {
  const stroke = nearest(photo.strokes, ({ path_mm }) => distanceTo(at, path_mm), fingerMm);
  if (stroke) settle(stroke);
  else toast("No stroke was traced there. Tap one of the blue ones.", true);
});
