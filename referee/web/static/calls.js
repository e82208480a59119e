// A call in large type with its evidence, the history, and the players' last word.

import { routeOf, sideClass, tankName } from "./board.js";
import { button, html, openDialog, present, refill, row } from "./dom.js";
import { act } from "./server.js";
import { saveAndShare } from "./sharing.js";

const LONG_TITLE = 11; // letters that fit on a line at the largest size
const LIKELY_TARGETS = 2; // offered at once, besides any that were hit
const DECIDED_BY = { person: "decided by the players", close_up: "from a close-up" };

export const cardButtons = (cardUrl) => saveAndShare(`${cardUrl}?whole=1`, "tanks-call.jpg");

export function drawCall(panel, call, { when, cardUrl, extras = [] }) {
  const showCard = () =>
    openDialog("The evidence", html("img", { class: "card", src: `${cardUrl}?whole=1`, alt: call.detail }), row(cardButtons(cardUrl)));
  const evidence = html("img", { src: cardUrl, alt: "The photo at the spot, untouched and as measured" });
  const actions = present([...extras, cardUrl && button("Measurements", showCard)]);
  const [fouls, buttons] = [true, false].map((isFoul) => actions.filter((node) => node.matches(".foul") === isFoul));
  const words = present([
    call.to_do && html("p", { class: "to-do" }, call.to_do),
    call.reason && html("p", { class: call.needs_look ? "doubt" : "reason" }, call.reason),
    !cardUrl && call.figure && html("details", {}, html("summary", {}, "Measurements"), call.figure),
    fouls,
    buttons.length > 0 && row(buttons),
  ]);
  panel.className = `call ${call.kind} ${call.verdict ?? ""} ${call.sure ? "" : "unsure"}`;
  panel.hidden = false;
  refill(
    panel,
    html(
      "div",
      { class: "banner" },
      html("p", { class: "when" }, present([when, call.kind !== "word" && DECIDED_BY[call.decided_by]]).join(" · ")),
      html("h2", { class: call.title.length > LONG_TITLE && "long" }, call.title),
      html("p", { class: "detail" }, call.detail),
    ),
    cardUrl && html("button", { class: "evidence", tabindex: -1, onclick: showCard }, evidence),
    words.length > 0 && html("div", { class: "words" }, words),
  );
}

export const overrule = (game, call, verdict, tank) => act(routeOf(game, "overrule"), { photo: call.photo, turn: call.turn, verdict, tank });

// Each tank has a word of its own, so one stroke can hit one and miss the next.
export function askForVerdict(game, call) {
  const target = (id) => {
    const now = call.hits.find((hit) => hit.tank === id)?.result ?? "missed";
    const choices = Object.entries({ destroyed: "Destroyed", disabled: "Disabled", missed: "Not hit" }).map(([verdict, label]) => {
      const said = { "aria-label": `${tankName(game, id)} ${label.toLowerCase()}`, "aria-pressed": `${verdict === now}` };
      return html("button", { ...said, onclick: () => overrule(game, call, verdict, id) }, label);
    });
    return html("div", { class: "target" }, html("strong", {}, tankName(game, id)), choices);
  };
  const likely = Math.max(LIKELY_TARGETS, call.hits.length);
  const others = call.targets.slice(likely).map(target);
  const whole = (label, verdict) => button(label, () => overrule(game, call, verdict));
  openDialog(
    `Turn ${call.turn}: what did the shot do?`,
    call.targets.slice(0, likely).map(target),
    others.length > 0 && html("details", {}, html("summary", {}, "Another tank"), html("div", {}, others)),
    row(whole("Missed", "missed"), whole("Blocked", "blocked"), whole("It was no shot", "none")),
    html("p", { class: "quiet" }, "Later turns are worked out again. It goes in the history, where it can be taken back."),
  );
}

export function askForEnding(game) {
  const end = (label, winner) => button(label, () => act(routeOf(game, "end-game"), { winner }));
  openDialog(
    "How does the game end?",
    row(game.sides.map((side) => end(`${side.name} wins`, side.id))),
    row(end("A draw", "draw"), end("Time is up: most tanks wins", "time")),
  );
}

export const sameTurn = (game, call) =>
  game.calls.filter((other) => other === call || (call?.turn && other.turn === call.turn && other.kind !== "word"));

// A shot, or else a foul, matters more than the move before it.
export function latestCall(game) {
  const last = game.calls.findLast((call) => call.kind !== "word" || call.side);
  const turn = sameTurn(game, last).reverse();
  return turn.find((call) => call.kind === "shot") ?? turn.find((call) => call.kind === "flag" && !call.dismissed) ?? turn[0];
}

export function showCall(panel, game, call, select) {
  const fouls = sameTurn(game, call).filter((other) => other !== call && other.kind === "flag" && !other.dismissed);
  const dismiss = () => act(routeOf(game, "dismiss"), { photo: call.photo, kind: call.flag, at_mm: call.at_mm });
  const choices = [
    call.kind === "shot" && button("Overrule", () => askForVerdict(game, call)),
    call.kind === "flag" && !call.dismissed && button("Allow it", dismiss),
    call.kind === "word" && button("Take it back", () => act(routeOf(game, "take-back"), { key: call.key })),
  ];
  const isOld = call.turn && call.turn !== game.calls.findLast(({ kind }) => kind !== "word")?.turn;
  drawCall(panel, isOld || game.outcome || game.id ? { ...call, to_do: "" } : call, {
    when: present([call.turn && `Turn ${call.turn}`, call.dismissed && "allowed"]).join(" · "),
    cardUrl: call.card && `api/${routeOf(game, "card")}/${call.card}`,
    extras: [fouls.map((foul) => button(foul.sure ? foul.detail : `${foul.title} ${foul.detail}`, () => select(foul), "foul")), game.is_replay ? [] : choices],
  });
}

export function showHistory(list, game, selected, select) {
  const items = [...game.calls].reverse().map((call) => {
    const entry = html(
      "button",
      {
        class: `${call.kind} ${call.dismissed ? "dismissed" : ""}`,
        "aria-current": call === selected && "true",
        "data-key": call.key,
        onclick: () => select(call),
      },
      html("span", { class: `number ${sideClass(game.sides, call.side)}` }, call.kind === "word" ? "✎" : (call.turn ?? "!")),
      html(
        "span",
        {},
        call.kind !== "move" && html("strong", {}, `${call.title} `),
        html("span", { class: "quiet" }, call.decided_by === "person" && call.kind !== "word" && "(by the players) ", call.detail),
      ),
    );
    return html("li", {}, entry);
  });
  refill(list, items.length ? items : html("li", { class: "quiet" }, "No turns yet."));
}

export function noiseFor(call) {
  if (call.kind === "flag") return call.flag === "long_dash" && !call.dismissed ? "protest" : null;
  return { destroyed: "explosion", disabled: "sizzle" }[call.verdict];
}
