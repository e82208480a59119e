// Choosing a folder of games on this computer.

import { button, closeDialog, html, openDialog } from "./dom.js";
import { request } from "./server.js";

/** @typedef {import("./views.js").Folder} Folder */

const KINDS = { play: "Saved games", club: "A club" };

/** @param {Folder} folder */
export const whatIsIn = ({ kind }) => (kind ? KINDS[kind] : "");

// A message under the dialog could not be read.
const trouble = html("p", { class: "warning", role: "alert" });

/** @param {Error} error */
function warn({ message }) {
  Object.assign(trouble, { hidden: false, textContent: message });
}

/** @param {string} at */
async function open(at) {
  /** @type {{ address: string }} */
  const { address } = await request("open", { at });
  closeDialog();
  location.href = `${address}/`;
}

/** @param {Folder} folder */
function entry(folder) {
  const onclick = () => (folder.kind ? open(folder.path).catch(warn) : chooseFolder(folder.path));
  const note = folder.kind && html("span", { class: "quiet" }, `${whatIsIn(folder)}: open it`);
  return html("button", { class: folder.kind && "primary", onclick }, html("bdi", {}, folder.name), note);
}

/** @param {import("./views.js").Listing} listing */
function showListing({ here, up, inside, more }) {
  const path = html("input", { type: "text", value: here.path, "aria-label": "The folder's path" });
  const form = html("form", {}, path, html("button", {}, "Go"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    chooseFolder(path.value);
  });
  trouble.hidden = true;
  openDialog(
    "Open games from another folder",
    html("p", { class: "quiet" }, "Folders that hold saved games or a club are yellow. Tap any other to look inside."),
    form,
    trouble,
    html(
      "div",
      { class: "list" },
      up !== null && button("↑ Up one folder", () => chooseFolder(up)),
      (here.kind ? [here] : inside).map(entry),
    ),
    !here.kind && more > 0 && html("p", { class: "quiet" }, `${more} more are not shown. Type the path of yours.`),
  );
}

/** @param {string} at */
export function chooseFolder(at) {
  /** @type {Promise<import("./views.js").Listing>} */
  const asked = request("look", { at });
  asked.then(showListing, (error) => {
    warn(error);
    if (!trouble.closest("dialog[open]")) openDialog("That folder cannot be opened", trouble);
  });
}
