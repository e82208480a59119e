// A request that the referee may answer with a question.

import { button, byId, closeDialog, html, openDialog, toast } from "./dom.js";
import { request } from "./server.js";

/**
 * @param {string} question
 * @param {string[]} choices
 * @returns {Promise<string | null>} null if the dialog is closed instead
 */
function chosen(question, choices) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  return new Promise((done) => {
    const buttons = choices.map((choice) => button(choice, () => done(choice)));
    openDialog(question, html("div", { class: "list" }, buttons));
    dialog.onclose = () => dialog.open || done(null);
  });
}

/**
 * Whether it was done.
 * @param {string} action
 * @param {object} body
 * @param {Record<string, string>} answers
 * @returns {Promise<boolean>}
 */
export async function actAsking(action, body, answers = {}) {
  try {
    toast((await request(action, { ...body, answers })).said ?? "");
    return true;
  } catch (error) {
    const { message, choices } = /** @type {import("./server.js").Refusal} */ (error);
    if (!choices) toast(message, "bad");
    const choice = choices && (await chosen(message, choices));
    if (!choice) return false;
    closeDialog();
    return actAsking(action, body, { ...answers, [message]: choice });
  }
}
