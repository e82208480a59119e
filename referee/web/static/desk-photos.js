// Mending a game whose photos were split or ordered wrongly.

import { routeOf } from "./board.js";
import { button, byId, closeDialog, html, openDialog, refill, row } from "./dom.js";
import { awaited, request } from "./server.js";

export const photoUrl = (game, photo) => `api/${routeOf(game, "photo")}/${photo.step}?of=${photo.id}`;

const body = html("fieldset", { class: "arranging" });
let game = null;

function draw(desk) {
  const addresses = game.photos.map(({ address }) => address);
  const move = (photos, to, place) => async () => {
    body.disabled = true; // until the desk has read the game again
    if (!(await awaited("Working…", request(routeOf(game, "move"), { photos, to, place })))) draw(desk);
  };
  const others = desk.games.filter(({ id, table }) => id !== game.id && !table);
  const askWhere = (title, photos) => () => {
    const choices = others.map(({ id, name, score }) => html("button", { onclick: move(photos, id) }, name, html("span", { class: "quiet" }, score)));
    refill(body, html("h3", {}, title), html("div", { class: "list" }, choices), button("Back", () => draw(desk)));
  };
  const enlarge = ({ currentTarget }) => currentTarget.parentNode.classList.toggle("large");
  const entry = (photo, place) =>
    html(
      "li",
      {},
      html("button", { class: "picture", "aria-label": `Enlarge ${photo.name}`, onclick: enlarge }, html("img", { src: photoUrl(game, photo), alt: "", loading: "lazy" })),
      html("strong", {}, `${place + 1}. ${photo.name}`),
      row(
        place > 0 && button("Earlier", move([photo.address], game.id, place - 1)),
        place < addresses.length - 1 && button("Later", move([photo.address], game.id, place + 1)),
        place > 0 && button("A new game from here", move(addresses.slice(place), "new")),
        others.length > 0 && button("To another game", askWhere("It goes at the end of…", [photo.address])),
        button("Leave it out", move([photo.address], "out")),
      ),
    );
  body.disabled = false;
  refill(
    body,
    html("ol", { class: "photos" }, game.photos.map(entry)),
    addresses.length > 1 &&
      row(others.length > 0 && button("All these go on from another game", askWhere("They go at the end of…", addresses)), button("Leave the whole game out", move(addresses, "out"))),
  );
}

export function askAboutPhotos(desk, chosen) {
  game = chosen;
  draw(desk);
  openDialog(`The photos of ${game.name}`, body, html("p", { class: "quiet" }, "Tap a picture to enlarge it. No file is moved or changed."));
}

// The dialog stays open, and follows its game.
export async function showPhotos(desk) {
  if (!body.isConnected || !byId("dialog").open || desk.busy) return;
  const line = desk.games.find(({ id }) => id === game.id);
  if (!line) return closeDialog();
  if (line.key === game.version && !body.disabled) return;
  game = await request(`games/${line.id}/view`).catch(() => game);
  draw(desk);
}
