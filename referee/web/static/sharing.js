// Saving and sharing a file that the referee makes.

import { button, html, toast } from "./dom.js";
import { awaited } from "./server.js";

const files = new Map();

function fileAt(url, name) {
  const fetched = async () => {
    const response = await fetch(url);
    if (!response.ok) throw new Error("The referee could not make that file.");
    const content = await response.blob();
    return new File([content], name, { type: content.type.split(";")[0] });
  };
  if (!files.has(url)) files.set(url, fetched().catch((error) => (files.delete(url), Promise.reject(error))));
  return awaited("Making it…", files.get(url));
}

function save(file) {
  const href = URL.createObjectURL(file);
  html("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Browsers share files only from an HTTPS page, and only soon after a tap.
async function share(file) {
  if (!navigator.canShare?.({ files: [file] })) {
    save(file);
    return toast("This browser cannot share from here, so it is saved. Send it from your downloads.");
  }
  await navigator.share({ files: [file] }).catch(({ name }) => name === "NotAllowedError" && toast("It is ready. Tap Share again."));
}

const then = (url, name, use) => () => fileAt(url, name).then((file) => file && use(file));

// `url` must change whenever the file would.
export const saveButton = (url, name, label = "Save") => button(label, then(url, name, save));

export const saveAndShare = (url, name, saveLabel) => [saveButton(url, name, saveLabel), button("Share", then(url, name, share))];
