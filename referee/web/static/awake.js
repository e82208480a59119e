// Keeping this screen on while nobody touches it. WebKit refuses a wake lock that follows no tap.

import { html } from "./dom.js";

const notice = html("p", { id: "awake", class: "warning", role: "status", hidden: "" });
notice.textContent = navigator.wakeLock
  ? "Tap the screen once, or it will go to sleep."
  : "This screen will go to sleep, unless you turn that off in the device's settings.";
document.body.append(notice);

let isWanted = false;
let lock = null;

const isHeld = () => Boolean(lock && !lock.released);

async function ask() {
  if (isWanted && !isHeld() && !document.hidden) {
    const granted = await navigator.wakeLock?.request("screen").catch(() => null);
    if (isHeld()) granted?.release(); // two were asked for at once
    else (lock = granted)?.addEventListener("release", show);
  }
  if (!isWanted && isHeld()) lock.release();
  show();
}

function show() {
  notice.hidden = !isWanted || isHeld() || document.hidden;
}

export function keepAwake(wanted) {
  if (wanted === isWanted) return;
  isWanted = wanted;
  ask();
}

// An iPhone sends no click for a tap on plain text.
for (const event of ["pointerup", "keydown", "visibilitychange"]) document.addEventListener(event, ask, true);
