// A camera over a paper board. Each time that the picture comes to rest, the referee is shown it.

import { keepAwake } from "./awake.js";
import { byId, html, refill, remembered, toast } from "./dom.js";
import { act, game, send } from "./grid-game.js";
import { sleep } from "./server.js";
import { NO_CAMERA, openCamera, stillOf } from "./webcam.js";

const LOOK_MS = 250;
const LOOKS_AT_REST = 4;
const SMALL_PX = 96; // a view this small hides the camera's noise
const CHANGED_GREYS = 14;
const MOVING_PIXELS = 12; // fewer is flicker
const WATCHING = "Watching. Take your hands away after each turn.";

const video = /** @type {HTMLVideoElement} */ (byId("video"));
const picker = /** @type {HTMLSelectElement} */ (byId("cameras"));
const small = html("canvas", { width: SMALL_PX, height: SMALL_PX }).getContext("2d", { willReadFrequently: true });

/** @type {MediaStream | null} */
let stream = null;

const hasBoard = () => game.view?.kind === "paper" && game.view.photos.length > 0;

/** @param {string} text */
function say(text) {
  if (byId("camera-status").textContent !== text) byId("camera-status").textContent = text;
}

function glance() {
  if (!small || video.readyState < video.HAVE_CURRENT_DATA) return null;
  small.imageSmoothingQuality = "high";
  small.drawImage(video, 0, 0, SMALL_PX, SMALL_PX);
  return small.getImageData(0, 0, SMALL_PX, SMALL_PX).data.filter((_, place) => place % 4 === 1);
}

/** @type {(one: Uint8ClampedArray, other: Uint8ClampedArray) => number} */
const pixelsChanged = (one, other) => one.filter((grey, place) => Math.abs(grey - other[place]) > CHANGED_GREYS).length;

/** Whether the referee has had its look. */
async function showReferee() {
  try {
    const [own, frame] = [stream, await stillOf(video)];
    if (stream !== own) return false; // it was switched off meanwhile, and another game may be open
    const answer = frame && (await send("frame", frame));
    say(
      answer?.waiting ? `That is not a fair turn yet. ${answer.waiting} If the turn is over, tap Check now.` : WATCHING,
    );
    return true;
  } catch (error) {
    const { message, status } = /** @type {import("./server.js").Refusal} */ (error);
    say(message);
    return status === 422;
  }
}

/** @param {MediaStream} own */
async function watch(own) {
  let [last, shown] = [glance(), glance()];
  let [looksAtRest, hasMoved] = [0, false];
  for (; stream === own; await sleep(LOOK_MS)) {
    if (!own.active) return trouble("The camera has stopped. Plug it in again, and tap Use the camera.");
    const now = glance();
    const isMoving = !now || !last || pixelsChanged(now, last) >= MOVING_PIXELS;
    [last, looksAtRest, hasMoved] = [now, isMoving ? 0 : looksAtRest + 1, hasMoved || isMoving];
    if (!hasBoard()) say("When the board is drawn and all of it shows, tap Check now.");
    else if (now && looksAtRest >= LOOKS_AT_REST && (hasMoved || !shown || pixelsChanged(now, shown) > 1)) {
      if (await showReferee()) [shown, hasMoved] = [now, false];
      looksAtRest = 0;
    }
  }
}

/** @param {MediaStream | null} next */
function use(next) {
  for (const track of stream?.getTracks() ?? []) track.stop();
  stream = video.srcObject = next;
  byId("camera-panel").hidden = !stream;
  byId("webcam").textContent = stream ? "Camera off" : "Use the camera";
  keepAwake(Boolean(stream));
}

export const stopCamera = () => use(null);

/** @param {string} text */
function trouble(text) {
  stopCamera();
  toast(text, "bad");
}

async function start() {
  const { number } = game;
  try {
    use(await openCamera(remembered("grid-camera") ?? undefined));
  } catch {
    return trouble(NO_CAMERA);
  }
  if (!stream || number !== game.number) return stopCamera();
  say(WATCHING);
  watch(stream);
  const inUse = stream?.getVideoTracks()[0].getSettings().deviceId;
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
  const options = cameras.map(({ deviceId, label }, place) =>
    html("option", { value: deviceId, selected: deviceId === inUse && "" }, label || `Camera ${place + 1}`),
  );
  refill(picker, options);
  picker.hidden = cameras.length < 2;
}

byId("webcam").hidden = !navigator.mediaDevices;
byId("webcam").addEventListener("click", () => (stream ? stopCamera() : start()));
picker.addEventListener("change", () => {
  remembered("grid-camera", picker.value);
  stopCamera(); // a phone opens only one camera at a time
  start();
});
byId("shutter").addEventListener("click", async () => {
  const frame = await stillOf(video);
  if (frame && (await act("photo", frame, "Reading the board…"))) say(WATCHING);
});
