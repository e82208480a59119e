// A table's sheet, held up to this computer's webcam.

import { button, byId, closeDialog, html, openDialog, row } from "./dom.js";
import { awaited, request, sleep } from "./server.js";
import { NO_CAMERA, openCamera, stillOf } from "./webcam.js";

const COUNT_FROM = 3; // seconds, to get both hands back on the sheet

/** @param {import("./views.js").TableLine} table */
export async function askForSheet({ round, number, players }) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const video = Object.assign(html("video", { class: "card", playsinline: "", autoplay: "" }), { muted: true });
  const trouble = html("p", { class: "warning", role: "alert", hidden: "" });
  const isOpen = () => dialog.open && video.isConnected;

  /** @param {string} textContent */
  const warn = (textContent) => Object.assign(trouble, { hidden: !textContent, textContent });

  /** @param {Blob | null | undefined} photo */
  async function send(photo) {
    if (!photo) return;
    const sent = request(`rounds/${round}/tables/${number}/sheet`, photo).catch(({ message }) => void warn(message));
    const answer = await awaited("Reading the sheet…", sent);
    if (!answer) return;
    if (isOpen()) closeDialog();
    location.hash = `#check/${answer.game}`;
  }

  async function take() {
    shutter.disabled = true;
    warn("");
    for (let count = COUNT_FROM; count > 0; count--) {
      shutter.textContent = `${count}`;
      await sleep(1000);
    }
    shutter.textContent = "Read the sheet";
    if (isOpen()) await send(await stillOf(video));
    shutter.disabled = false;
  }

  const shutter = Object.assign(button("Read the sheet", take, "primary"), { disabled: true });
  const chooser = html("input", { type: "file", accept: "image/*" });
  chooser.addEventListener("change", () => send(chooser.files?.[0]));
  openDialog(
    `The sheet of table ${number}`,
    html(
      "p",
      {},
      `${players[0]} has the open circles, and ${players[1]} the filled. Hold the sheet by its edges, with all four in view.`,
    ),
    video,
    trouble,
    row(shutter, html("label", { class: "button" }, "Choose a photo", chooser)),
  );
  try {
    const stream = await openCamera();
    video.srcObject = stream;
    video.addEventListener("loadeddata", () => Object.assign(shutter, { disabled: false }).focus());
    while (isOpen()) await sleep(200);
    for (const track of stream.getTracks()) track.stop();
  } catch {
    video.hidden = shutter.hidden = true;
    warn(NO_CAMERA);
  }
}
