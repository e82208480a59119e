// The first screen: starting a game, or going back to one.

import { button, byId, closeDialog, html, openDialog, refill, remembered, row } from "./dom.js";
import { thumbnail, token } from "./grid-board.js";
import { showTrouble } from "./grid-game.js";
import { enemyOf, SIDES } from "./grid-panel.js";
import { awaited, request } from "./server.js";

/** @typedef {import("./grid-views.js").Side} Side */
/** @typedef {import("./grid-views.js").Lobby} Lobby */
/** @typedef {{number: number, board: string[], toPlay: Side | null}} PaperBoard */

const STRENGTHS = { easy: "Easy", medium: "Medium", hard: "Hard" };

/** @type {Lobby["boards"] | null} */
let boards = null;

async function lobby() {
  /** @type {Lobby} */
  const answer = await request("lobby");
  boards = answer.boards;
  return answer;
}

/** @type {(action: string, body?: object) => Promise<void>} */
async function start(action, body = {}) {
  closeDialog();
  /** @type {{number: number} | null} */
  const made = await awaited("Starting…", request(action, body));
  if (made) location.hash = `#game/${made.number}`;
}

/**
 * @param {string} legend
 * @param {string} name
 * @param {[string, ...import("./dom.js").Children][]} choices each value, and what shows for it
 * @param {string | null | undefined} chosen
 */
function radios(legend, name, choices, chosen) {
  const value = choices.some(([own]) => own === chosen) ? chosen : choices[0][0];
  const labels = choices.map(([own, ...shown]) =>
    html("label", {}, html("input", { type: "radio", name, value: own, checked: own === value && "" }), ...shown),
  );
  return html("fieldset", { class: `radios ${name}` }, html("legend", {}, legend), html("div", {}, labels));
}

/** @param {{againstComputer: boolean, from?: PaperBoard}} wanted */
export async function askForGame({ againstComputer, from }) {
  if (!from && !boards && !(await awaited("Working…", lobby()))) return;
  /** @type {(entries: [string, string][]) => [string, ...import("./dom.js").Children][]} */
  const plain = (entries) => entries;
  /** @type {() => [string, ...import("./dom.js").Children][]} */
  const sides = () => SIDES.map((side) => [side, token(side), side]);
  const opponents = plain([["friend", "A friend"], ...Object.entries(STRENGTHS)]);
  const ownSide = radios("Your side", "side", sides(), from?.toPlay ?? "O");
  const form = html(
    "form",
    {},
    radios("Play against", "opponent", opponents, againstComputer ? (remembered("grid-strength") ?? "easy") : "friend"),
    from
      ? thumbnail(from.board)
      : radios(
          "Board",
          "opening",
          Object.entries(boards ?? {}).map(([name, rows]) => [name, thumbnail(rows), name]),
          remembered("grid-board"),
        ),
    row(ownSide, radios("Who goes first", "first", sides(), from?.toPlay ?? "O")),
  );
  const chosen = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  const showOwnSide = () => Object.assign(ownSide, { hidden: chosen().opponent === "friend" });

  function begin() {
    const { opponent, opening, side, first } = chosen();
    const computer = opponent === "friend" ? null : { side: enemyOf(/** @type {Side} */ (side)), strength: opponent };
    if (computer) remembered("grid-strength", opponent);
    if (opening) remembered("grid-board", opening);
    start("new-on-screen", { board: from?.number ?? opening, first, computer });
  }

  showOwnSide();
  form.addEventListener("change", showOwnSide);
  form.addEventListener("submit", (event) => event.preventDefault());
  openDialog(from ? "Go on with this board" : "New game", form, button("Start", begin, "primary"));
}

/** @param {import("./grid-views.js").Listed} saved */
function entry({ number, time_s, title, standing, board, is_over }) {
  const when = new Date(1000 * time_s).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const words = [html("b", {}, title), html("span", {}, standing), html("span", { class: "quiet" }, when)];
  const link = html(
    "a",
    { href: `#game/${number}`, class: "button" },
    thumbnail(board),
    html("span", { class: "about" }, words),
    html("span", { class: !is_over && "go" }, is_over ? "Look" : "Go on"),
  );
  return html("li", {}, link);
}

export async function showLobby() {
  try {
    const { games } = await lobby();
    refill(byId("cover"), thumbnail(boards?.Craters ?? []));
    refill(byId("saved"), games.map(entry));
    byId("saved-panel").hidden = !games.length;
  } catch (error) {
    showTrouble(/** @type {Error} */ (error).message);
  }
}

byId("against-computer").addEventListener("click", () => askForGame({ againstComputer: true }));
byId("two-players").addEventListener("click", () => askForGame({ againstComputer: false }));
byId("on-paper").addEventListener("click", () => start("new-on-paper"));
