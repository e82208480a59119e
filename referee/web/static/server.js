// Talking to the referee.

import { closeDialog, toast } from "./dom.js";

const RETRY_MS = 700;
const UPLOAD_WAITS_MS = [500, 1500, 3000, 5000]; // a phone that has just left its camera app is still rejoining the Wi-Fi
const PATIENCE_MS = 200;
const HIDDEN_MS = 200;
const LONGEST_PRESS_MS = 600;

const slowRequests = new Set();
let pressed = Promise.resolve();

// A button that is drawn again between the press and the release gets no click, so news waits for the release.
addEventListener("pointerdown", () => {
  pressed = new Promise((done) => {
    addEventListener("pointerup", () => setTimeout(done), { once: true });
    setTimeout(done, LONGEST_PRESS_MS);
  });
});

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export async function request(path, body, signal) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  // A photo that arrives twice changes nothing. A camera's frame is stale by the time that it could be sent again.
  const waitsMs = body instanceof File ? [...UPLOAD_WAITS_MS] : [];
  let response;
  while (!response) {
    try {
      response = await fetch(`api/${path}`, body === undefined ? { signal } : { method: "POST", body: content });
    } catch {
      if (!waitsMs.length) throw new Error("The referee cannot be reached. Is it still running on the computer?");
      await sleep(waitsMs.shift());
    }
  }
  const answer = await response.json().catch(() => ({ error: "Something went wrong in the referee. Try again. Its window on the computer says more." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status, choices: answer.choices });
  return answer;
}

// Shows that something is under way until the answer comes. If that is an error, it is shown, and the result is null.
export async function awaited(doing, answer) {
  const slow = { doing };
  const timer = setTimeout(() => (slowRequests.add(slow), toast(doing, "busy")), PATIENCE_MS);
  try {
    const result = await answer;
    const other = [...slowRequests].findLast((one) => one !== slow);
    if (other && !result?.said) toast(other.doing, "busy");
    else toast(result?.said ?? "");
    return result;
  } catch (error) {
    toast(error.message, "bad");
    return null;
  } finally {
    clearTimeout(timer);
    slowRequests.delete(slow);
  }
}

export function act(action, body = {}, doing = "Working…") {
  closeDialog();
  return awaited(doing, request(action, body));
}

// Each request waits at the server until something changes. A browser has only six connections for all of its
// tabs, so a hidden one gives its own up, unless it `isAtWork`.
export async function follow(onState, onLost, isAtWork = () => false) {
  const isIdle = () => document.hidden && !isAtWork();
  let waiting;
  document.addEventListener("visibilitychange", () => isIdle() && waiting?.abort());
  let since = "";
  let game = null;
  for (;;) {
    while (isIdle()) await sleep(HIDDEN_MS);
    waiting = new AbortController();
    let state;
    try {
      state = await request(`state?since=${since}&game=${game?.key ?? ""}`, undefined, waiting.signal);
      if (waiting.signal.aborted) continue; // the answer may have been cut short
    } catch (error) {
      if (waiting.signal.aborted) continue;
      since = "";
      onLost(error);
      await sleep(RETRY_MS);
      continue;
    }
    await pressed;
    since = state.key;
    // While a restarted referee reads its photos again, the game stays on show.
    if (state.game && (state.loaded || !game)) game = state.game;
    onState({ ...state, game });
  }
}

export function onPhoto(inputs, send) {
  for (const input of inputs) {
    input.addEventListener("change", async () => {
      const [photo] = input.files;
      if (!photo) return;
      await send(photo);
      input.value = "";
    });
  }
}
