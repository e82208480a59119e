// One table of a round: who plays, how it stands, and a tap for its result.

import { askForSheet } from "./desk-sheet.js";
import { button, html, row } from "./dom.js";
import { act } from "./server.js";

/** @typedef {import("./views.js").Desk} Desk */
/** @typedef {import("./views.js").TableLine} TableLine */

const DOUBTS_OF_THE_RESULT = ["against", "changed", "swapped", "whose", "result", "went on"];

/**
 * @param {Desk} desk
 * @param {TableLine} table
 */
export function resultAt(desk, table) {
  const game = desk.games.find(({ id }) => id === table.game);
  const [winner, drawn] = [table.walkover ?? game?.winner, table.drawn || game?.status === "drawn"];
  return { game, winner, drawn, isOver: Boolean(winner) || drawn || game?.status === "won" };
}

/**
 * @param {Desk} desk
 * @param {TableLine} table
 */
export function tableTile(desk, table) {
  const { game, winner, drawn, isOver } = resultAt(desk, table);
  const [first, second] = table.players;
  const title = html("span", { class: "quiet" }, `Table ${table.number}`);
  if (table.problem) {
    const trouble = html("span", { class: "warning" }, table.problem);
    return html(
      "li",
      {},
      title,
      `${first} v ${second}`,
      trouble,
      button("Try again", () => act("look-again")),
    );
  }
  const at = { round: table.round, table: table.number };
  const place = `${table.round} ${table.number}`;
  /** @param {string | null} player null for a draw */
  const choice = (player) => {
    const said = {
      "aria-pressed": `${player ? player === winner : drawn}`,
      "aria-label": player ? `${player} wins` : "A draw",
      "data-key": `${place} ${player}`,
    };
    const pip = player && html("span", { class: `pip ${player === first ? "open" : "filled"}` });
    return html(
      "button",
      { ...said, onclick: () => act("result", { ...at, winner: player, drawn: !player }) },
      pip,
      html("bdi", {}, player ?? "Draw"),
    );
  };
  const isTapped = Boolean(table.walkover) || table.drawn;
  const isNow = desk.tables.includes(table);
  const doubt = desk.queue.find((item) => item.game === game?.id && DOUBTS_OF_THE_RESULT.includes(item.kind));
  const news = isTapped ? (winner ? `${winner} wins` : "A draw") : game && `${game.result} · ${game.score}`;
  const links = [
    isTapped && button("Take it back", () => act("result", at)),
    isNow && !isOver && button("Show the sheet", () => askForSheet(table)),
    game &&
      html(
        "a",
        { class: `button ${doubt ? "primary" : ""}`, href: `#check/${game.id}` },
        doubt ? `Check: ${doubt.title}` : "Open the game",
      ),
    isNow &&
      !game &&
      !isTapped &&
      html("a", { class: "button", href: `table/${table.number}/`, target: "_blank" }, "Open its game"),
  ];
  const choices = html("div", { class: "result" }, [first, null, second].map(choice));
  return html("li", { class: isOver && "over" }, html("p", {}, title, html("span", {}, news)), choices, row(links));
}
