// A call in large type with its evidence, the history, and the players' last word.

import { sideClass, sideName } from "./board.js";
import { button, byId, html, openDialog, present } from "./dom.js";
import { act } from "./server.js";

const LONG_TITLE = 11; // letters that fit on a line at the largest size
const DECIDED_BY = { person: "decided by the players", close_up: "from a close-up" };

export function drawCall(panel, call, { when, cardUrl, extras = [] }) {
  const showCard = () => openDialog("The evidence", html("img", { class: "card", src: `${cardUrl}?whole=1`, alt: call.detail }));
  const evidence = html("img", { src: cardUrl, alt: "The photo at the spot, untouched and as measured" });
  const actions = present([extras, cardUrl && button("Whole card", showCard)]);
  const [fouls, buttons] = [true, false].map((isFoul) => actions.filter((node) => node.matches(".foul") === isFoul));
  panel.className = `call ${call.kind} ${call.verdict ?? ""} ${call.sure ? "" : "unsure"}`;
  panel.hidden = false;
  panel.replaceChildren(
    ...present([
      html(
        "div",
        { class: "banner" },
        html("p", { class: "when" }, present([when, DECIDED_BY[call.decided_by]]).join(" · ")),
        html("h2", { class: call.title.length > LONG_TITLE && "long" }, call.title),
        html("p", { class: "detail" }, call.detail),
      ),
      cardUrl && html("button", { class: "evidence", onclick: showCard }, evidence),
      (call.reason || actions.length > 0) &&
        html(
          "div",
          { class: "words" },
          call.reason && html("p", {}, call.reason),
          call.needs_look && html("strong", {}, "Look at the paper, or send a close-up of the spot."),
          fouls,
          buttons.length > 0 && html("div", { class: "row" }, buttons),
        ),
    ]),
  );
}

function askForVerdict(game, call) {
  const rule = (label, verdict, tank) => {
    const choice = button(label, () => act("overrule", { photo: call.photo, turn: call.turn, verdict, tank }));
    if (tank) choice.setAttribute("aria-label", `${tank} ${verdict}`);
    return choice;
  };
  const owner = (id) => sideName(game.sides, game.board.tanks.find((tank) => tank.id === id)?.side);
  openDialog(
    `Turn ${call.turn}: what did the shot do?`,
    call.targets.map((id) => {
      const name = html("strong", {}, `${owner(id)}'s ${id}`);
      return html("div", { class: "row target" }, name, rule("Destroyed", "destroyed", id), rule("Disabled", "disabled", id));
    }),
    html("div", { class: "row" }, rule("Missed", "missed"), rule("Blocked", "blocked"), rule("It was no shot", "none")),
    html("p", { class: "quiet" }, "Later turns are worked out again. Undo takes this back."),
  );
}

export const sameTurn = (game, call) =>
  game.calls.filter((other) => other === call || (call?.turn && other.turn === call.turn));

export function showCall(game, call, select) {
  const panel = byId("call");
  if (!call) {
    const title = game.next_side ? `${sideName(game.sides, game.next_side)} to play` : "Ready";
    return drawCall(panel, { kind: "", sure: true, title, detail: "Move, fire, and take your hands away." }, {});
  }
  const fouls = sameTurn(game, call).filter((other) => other !== call && other.kind === "flag" && !other.dismissed);
  const dismiss = () => act("dismiss", { photo: call.photo, kind: call.flag, at_mm: call.at_mm });
  drawCall(panel, call, {
    when: present([call.turn && `Turn ${call.turn}`, call.dismissed && "allowed"]).join(" · "),
    cardUrl: call.card && `/api/card/${call.card}`,
    extras: [
      ...fouls.map((foul) => button(foul.detail, () => select(foul), "foul")),
      call.kind === "shot" && button("Overrule", () => askForVerdict(game, call)),
      call.kind === "flag" && !call.dismissed && button("Allow it", dismiss),
    ],
  });
}

export function showHistory(game, selected, select) {
  const items = [...game.calls].reverse().map((call) => {
    const entry = html(
      "button",
      { class: `${call.kind} ${call.dismissed ? "dismissed" : ""}`, "aria-current": call === selected && "true", onclick: () => select(call) },
      html("span", { class: `number ${sideClass(game.sides, call.side)}` }, call.turn ?? "!"),
      html(
        "span",
        {},
        call.kind !== "move" && html("strong", {}, `${call.title} `),
        html("span", { class: "quiet" }, call.decided_by === "person" && "(by the players) ", call.detail),
      ),
    );
    return html("li", {}, entry);
  });
  byId("history").replaceChildren(...(items.length ? items : [html("li", { class: "quiet" }, "No turns yet.")]));
}

export function noiseFor(call) {
  if (call.kind === "flag") return call.flag === "long_dash" && !call.dismissed ? "protest" : null;
  return { destroyed: "explosion", disabled: "sizzle" }[call.verdict];
}
