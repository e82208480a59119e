// Mending a game whose photos were split or ordered wrongly.

import { routeOf } from "./board.js";
import { button, html, openDialog, row } from "./dom.js";
import { act } from "./server.js";

export const photoUrl = (game, photo) => `api/${routeOf(game, "photo")}/${photo.step}?of=${photo.id}`;

export function askAboutPhotos(desk, game) {
  const addresses = game.photos.map(({ address }) => address);
  const move = (photos, to, place) => () => act(routeOf(game, "move"), { photos, to, place });
  const others = desk.games.filter(({ id, table }) => id !== game.id && !table);
  const askWhere = (title, photos) => () => {
    const choices = others.map(({ id, name, score }) => html("button", { onclick: move(photos, id) }, name, html("span", { class: "quiet" }, score)));
    openDialog(title, html("div", { class: "list" }, choices));
  };
  const entry = (photo, place) =>
    html(
      "li",
      {},
      html("img", { src: photoUrl(game, photo), alt: "", loading: "lazy" }),
      html("strong", {}, `${place + 1}. ${photo.name}`),
      row(
        place > 0 && button("Earlier", move([photo.address], game.id, place - 1)),
        place < addresses.length - 1 && button("Later", move([photo.address], game.id, place + 1)),
        place > 0 && button("A new game from here", move(addresses.slice(place), "new")),
        others.length > 0 && button("To another game", askWhere("It goes at the end of…", [photo.address])),
        button("Leave it out", move([photo.address], "out")),
      ),
    );
  openDialog(
    `The photos of ${game.name}`,
    html("ol", { class: "photos" }, game.photos.map(entry)),
    addresses.length > 1 && others.length > 0 && button("All these go on from another game", askWhere("They go at the end of…", addresses)),
    html("p", { class: "quiet" }, "The game is read again. No file is moved or changed."),
  );
}
