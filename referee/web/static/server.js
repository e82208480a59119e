// Talking to the referee.

import { closeDialog, toast } from "./dom.js";

const RETRY_MS = 700;

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export async function request(path, body) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  let response;
  try {
    response = await fetch(`/api/${path}`, body === undefined ? {} : { method: "POST", body: content });
  } catch {
    throw new Error("The referee cannot be reached. Is `referee live` still running?");
  }
  const answer = await response.json().catch(() => ({ error: "The referee failed. Its terminal says why." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export async function act(action, body = {}) {
  closeDialog();
  try {
    toast((await request(action, body)).said);
  } catch (error) {
    toast(error.message, true);
  }
}

// Each request waits at the server until something changes.
export async function follow(onState, onLost) {
  let since = "";
  let game = null;
  for (;;) {
    let state;
    try {
      state = await request(`state?since=${since}&game=${game?.key ?? ""}`);
    } catch (error) {
      since = "";
      onLost(error);
      await sleep(RETRY_MS);
      continue;
    }
    since = state.key;
    // While a restarted referee reads its photos again, the game stays on show.
    if (state.game && (state.loaded || !game)) game = state.game;
    onState({ ...state, game });
  }
}

export function onPhoto(input, send) {
  if (matchMedia("(pointer: coarse)").matches && input.id === "photo") input.setAttribute("capture", "environment");
  input.addEventListener("change", async () => {
    const [photo] = input.files;
    if (!photo) return;
    toast("Sending the photo…");
    await send(photo);
    input.value = "";
  });
}
