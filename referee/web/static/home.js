// The home page: where games are kept, the desktop icon, other folders, and Quit.

import { button, byId, html, openDialog, refill } from "./dom.js";
import { chooseFolder, whatIsIn } from "./home-folders.js";
import { act, awaited, request } from "./server.js";

/** @param {[string, import("./views.js").Folder]} other its address, and the folder */
function otherFolder([address, folder]) {
  const about = html("span", { class: "quiet" }, `${whatIsIn(folder) || "Not found"} · `, html("bdi", {}, folder.path));
  const forget = button("Forget", () => act("forget", { at: address }).then(show));
  forget.ariaLabel = `Forget ${folder.name}`;
  return html(
    "li",
    {},
    html("a", { class: "button", href: `${address}/` }, html("bdi", {}, folder.name), about),
    forget,
  );
}

async function show() {
  /** @type {Promise<import("./views.js").Home>} */
  const asked = request("home");
  const home = await awaited("Working…", asked);
  if (!home) return;
  byId("folder").textContent = home.folder;
  refill(byId("others"), Object.entries(home.others).map(otherFolder));
}

async function quit() {
  if (!(await act("quit"))) return;
  byId("home").hidden = byId("quit").hidden = true;
  byId("stopped").hidden = false;
}

byId("quit").addEventListener("click", () =>
  openDialog(
    "Stop the referee?",
    html("p", {}, "Your games are saved. Any phones that are playing will stop too."),
    button("Yes, quit", quit, "primary"),
  ),
);
for (const action of ["icon", "show-folder"]) byId(action).addEventListener("click", () => act(action));
byId("open").addEventListener("click", () => chooseFolder(""));
addEventListener("pageshow", show); // also when the browser's Back brings the page out of its memory
