// Bringing games in, and the list of them all.

import { button, byId, counted, html, refill, toast } from "./dom.js";
import { act, request, sleep } from "./server.js";

const MOST_REFUSALS = 8;
const BUSY_MS = 2000;

let sending = Promise.resolve();

async function* filesUnder(entry) {
  if (entry.isFile) return yield [entry.fullPath, await new Promise((done, fail) => entry.file(done, fail))];
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of batch) yield* filesUnder(child);
  }
}

async function sendOne(drop, most, path, file) {
  if (file.size > most) throw new Error(`That is too large: the limit is ${most / 2 ** 30} GB.`);
  for (;;) {
    try {
      return await request(`drops/${drop}/file?path=${encodeURIComponent(path)}`, file);
    } catch (error) {
      if (error.status !== 429) throw error;
      await sleep(BUSY_MS);
    }
  }
}

// `files` gives each file with its path. One that fails costs only itself.
async function send(files) {
  const refusals = [];
  try {
    const all = [];
    for await (const file of files) all.push(file);
    const { drop, most_bytes } = await request("drops", {});
    for (const [number, [path, file]] of all.entries()) {
      toast(`Sending ${number + 1} of ${all.length}: ${file.name}`, "busy");
      await sendOne(drop, most_bytes, path, file).catch(({ message }) => refusals.push(`${file.name}: ${message}`));
    }
    const sent = all.length - refusals.length;
    const { unused } = await request(`drops/${drop}/done`, {});
    refusals.push(...unused.map((name) => `${name}: this is no photo, PDF, zip or video, so it is not kept.`));
    toast(`${counted(sent, "file")} received.`);
  } catch ({ message }) {
    toast("");
    refusals.push(message);
  }
  const more = refusals.length > MOST_REFUSALS && `And ${refusals.length - MOST_REFUSALS} more.`;
  refill(byId("refused"), [...refusals.slice(0, MOST_REFUSALS), more].filter(Boolean).map((text) => html("p", { class: "warning" }, text)));
}

function sendInTurn(files) {
  location.hash = "#games";
  sending = sending.then(() => send(files));
}

export function showGames(desk) {
  const lines = desk.games.map(({ id, name, result, score }) => {
    const isDoubted = desk.queue.some(({ game }) => game === id);
    const cells = [html("bdi", {}, name), html("strong", {}, result), html("span", { class: "quiet" }, score), html("span", { class: "to-check" }, isDoubted && "To check")];
    return html("li", {}, html("a", { class: "button", href: `#check/${id}`, "data-key": id }, cells));
  });
  refill(byId("games"), lines);
  const next = desk.queue.length ? ["#check", `Check ${counted(desk.queue.length, "thing")}`] : ["#standings", "See the standings"];
  refill(byId("next-step"), lines.length > 0 && [html("strong", {}, counted(lines.length, "game")), html("a", { class: "button primary", href: next[0] }, next[1])]);
  const leftOut = desk.left_out.map(({ label, photo }) => html("li", { class: "row" }, label, button("Put it back", () => act("put-back", { photo }))));
  byId("left-out").hidden = !leftOut.length;
  refill(byId("left-out"), html("summary", {}, `Left out: ${leftOut.length}`), html("ul", {}, leftOut));
}

for (const input of ["take", "files", "folder"].map(byId)) {
  input.addEventListener("change", () => {
    if (input.files.length) sendInTurn([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    input.value = "";
  });
}

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  // What was dropped can be asked for only now.
  const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  sendInTurn(
    (async function* () {
      for (const one of dropped) yield* one instanceof File ? [[one.name, one]] : filesUnder(one);
    })(),
  );
});
