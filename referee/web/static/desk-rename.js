// Giving a player another name in every game, or making two players one.

import { actAsking } from "./asking.js";
import { closeDialog, html, openDialog } from "./dom.js";

/** @param {string} player */
export function askForName(player) {
  const input = html("input", {
    type: "text",
    value: player,
    maxlength: 60,
    dir: "auto",
    list: "known-names",
    "aria-label": "New name",
  });
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    closeDialog();
    await actAsking("rename", { player, text: input.value });
  };
  openDialog(
    `Rename ${player}`,
    html(
      "form",
      { class: "row", autocomplete: "off", onsubmit },
      input,
      html("button", { class: "primary" }, "Rename"),
    ),
    html(
      "p",
      { class: "quiet" },
      "The name changes in every game and round. To merge two players, type the other one's name.",
    ),
  );
  input.select();
}
