// This browser as the camera, and the view through whichever camera is in use.

import { button, byId, html, isTouched, present, remembered } from "./dom.js";
import { raiseAlarm } from "./alarm.js";
import { keepAwake } from "./awake.js";
import { request, sleep } from "./server.js";

const FRAME_MS = { ready: 95, waiting: 68 }; // the referee skips a frame that comes within 60 ms of the last
const PAINT_MS = 120;
const PREVIEW_MS = { setup: 300, play: 1500 };
const JPEG_QUALITY = 0.92;
const LONGEST_PX = 2560;
const RETRY_MS = 1500;
const OFF = "off";
const ANY = "any";
const STOPPED = ["The camera has stopped", "Plug it in again, or wake the phone and open its page. The game is saved."];
const TROUBLE = {
  NotAllowedError: ["The camera is not allowed", "Click the camera or the lock beside the address, choose Allow, and try again."],
  NotReadableError: ["Another program has the camera", "Close that program, such as a video call."],
};

const video = byId("video");
const picker = byId("cameras");
const canFilm = Boolean(navigator.mediaDevices?.getUserMedia);
const isAsked = location.hash === "#camera";
const id = remembered("id", undefined, "sessionStorage") ?? remembered("id", `${Math.random()}`, "sessionStorage");

let stream = null;
let wanted = null; // a device, ANY or OFF; null until the first state says whether a camera is needed
let trouble = null; // a title and a remedy
let hasFilmed = false;
let state = null;
let devices = [];

export const isFilming = () => Boolean(stream);
const isOthersTurn = () => Boolean(state?.camera?.on && state.camera.id !== id);
const claim = () => request("camera", { id, name: (stream?.getVideoTracks()[0].label || "A browser").slice(0, 80) });

function stop() {
  stream?.getTracks().forEach((track) => track.stop());
  stream = video.srcObject = null;
  keepAwake(false);
  draw();
}

async function open() {
  const which = wanted === ANY ? { facingMode: "environment" } : { deviceId: { exact: wanted } };
  const size = { width: { ideal: 1920 }, height: { ideal: 1080 } };
  stream = video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { ...which, ...size } });
  [trouble, hasFilmed] = [null, true];
  await listDevices();
  await video.play();
  await claim();
  keepAwake(true);
}

async function listDevices() {
  devices = (await navigator.mediaDevices.enumerateDevices()).filter((d) => d.kind === "videoinput");
  draw();
}

const canvas = document.createElement("canvas");

async function grabbed() {
  const scale = Math.min(1, LONGEST_PX / Math.max(video.videoWidth, video.videoHeight));
  const [width, height] = [video.videoWidth, video.videoHeight].map((side) => Math.round(side * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d", { alpha: false }).drawImage(video, 0, 0, width, height);
  // toBlob waits for an idle moment, which a busy page may not have for a second or more.
  if (!window.OffscreenCanvas) return new Promise((done) => canvas.toBlob(done, "image/jpeg", JPEG_QUALITY));
  return encoded(await createImageBitmap(canvas));
}

let encoder;

function encoded(bitmap) {
  encoder ??= new Worker("static/encoder.js");
  return new Promise((done, fail) => {
    encoder.onmessage = ({ data }) => (data ? done(data) : fail(new Error("The frame could not be encoded.")));
    encoder.onerror = () => fail((encoder = null) ?? new Error("The encoder could not be loaded."));
    encoder.postMessage({ bitmap, quality: JPEG_QUALITY }, [bitmap]);
  });
}

// One frame at a time, so the referee never works through a queue of stale ones.
async function sendFrame() {
  const track = stream.getVideoTracks()[0];
  if (track.readyState === "ended") return stop(); // unplugged: it is opened again when it is back
  if (track.muted || video.readyState < video.HAVE_CURRENT_DATA) return;
  if (video.paused) await video.play();
  try {
    const { ruled } = await request(`frame?camera=${id}`, await grabbed());
    if (ruled) await sleep(PAINT_MS); // grabbing the next frame would hold up the call
  } catch (error) {
    if (error.status !== 409) throw error;
    await sleep(300); // for the state to say who has taken over, if it is not just that the referee restarted
    if (!isOthersTurn()) return claim();
    wanted = OFF;
    stop();
  }
}

async function film() {
  for (;;) {
    const pause = sleep(["moving", "hand"].includes(state?.status) ? FRAME_MS.waiting : FRAME_MS.ready);
    try {
      if (stream && wanted === OFF) stop();
      else if (stream) await sendFrame();
      else if (wanted && wanted !== OFF) await open();
    } catch (error) {
      if (!stream) {
        trouble = TROUBLE[error.name] ?? (hasFilmed ? STOPPED : null); // a camera that was never there is not missed
        if (error.name === "NotAllowedError") wanted = OFF;
        if (error.name === "OverconstrainedError" && !devices.some((d) => d.deviceId === wanted) && !hasFilmed) wanted = ANY; // one remembered from another day
        draw();
      }
      await sleep(RETRY_MS);
    }
    await pause;
  }
}

async function preview() {
  const image = byId("preview");
  for (;;) {
    if (!stream && isOthersTurn() && !document.hidden) {
      const next = Object.assign(new Image(), { src: `api/preview?at=${Date.now()}` });
      await next.decode().then(() => (image.src = next.src), () => {});
      draw();
    }
    await sleep(PREVIEW_MS[document.body.dataset.view] ?? PREVIEW_MS.play);
  }
}

function draw() {
  const remote = !stream && isOthersTurn();
  const options = present([
    [[OFF, remote ? `Camera: ${state.camera.name}` : "Camera off"]],
    devices.map((device, i) => [device.deviceId || ANY, device.label || `Camera ${i + 1}`]),
    canFilm && !devices.length && [[ANY, "This device's camera"]],
  ]);
  if (picker.dataset.shown !== JSON.stringify(options)) {
    picker.dataset.shown = JSON.stringify(options);
    picker.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
  }
  const current = stream?.getVideoTracks()[0].getSettings().deviceId;
  picker.value = stream ? (devices.some((d) => d.deviceId === current) ? current : options[1][0]) : OFF;
  picker.disabled = !canFilm;
  video.hidden = !stream;
  byId("preview").hidden = !remote;
  byId("viewfinder").hidden = !stream && !(remote && byId("preview").src);
  byId("camera-panel").hidden = !stream && !remote && (isTouched || !devices.length);
  const lost = state?.loaded && state.camera && !state.camera.on && !stream && STOPPED;
  const alarm = !remote && (trouble ?? lost);
  const retry = canFilm && trouble && button("Try again", () => choose(ANY));
  raiseAlarm("camera", alarm && [...alarm, retry, button("Send photos instead", () => choose(OFF))]);
}

function choose(choice) {
  [wanted, trouble] = [remembered("camera", choice), null];
  if (choice === OFF) request("camera-off", { id }).catch(() => {});
  stop();
}

// The browser is not asked for its camera until someone wants to play.
export function showCamera(latest, isPlaying) {
  state = latest;
  // A laptop starts its camera unless there already is one. A phone does so only by the link for that.
  const choice = remembered("camera") ?? ANY;
  if (wanted === null && canFilm && isPlaying && (isAsked || state.camera?.id === id || (!isTouched && !isOthersTurn()))) {
    wanted = isAsked && choice === OFF ? ANY : choice;
  }
  byId("outline").setAttribute("points", state.outline?.join(" ") ?? "");
  draw();
}

export function startCamera() {
  picker.addEventListener("change", () => choose(picker.value));
  if (canFilm) {
    navigator.mediaDevices.addEventListener("devicechange", listDevices);
    listDevices();
    film();
  }
  preview();
}
