// What is new in a game, said aloud once.

import { sideName } from "./board.js";
import { noiseFor } from "./calls.js";
import { announce, hush } from "./sound.js";

// Two long dashes in one turn are one foul to the ear, and stay so when the turn is read again.
const earKey = (call) => (call.kind === "flag" ? `${call.turn ?? call.photo} ${call.flag} ${call.dismissed}` : call.key);
const endKey = ({ outcome }) => outcome && `won by ${outcome.winner}`;

export const allHeard = (game) => new Set([...game.calls.map(earKey), endKey(game)]);

// An instruction must not be spoken once its call has been overruled or undone.
export function hushIfWithdrawn(game, heard) {
  const standing = allHeard(game);
  if ([...(heard ?? [])].some((key) => key && !standing.has(key))) hush();
}

// Says what is not among the `heard`, and gives those calls.
export function tellNews(game, heard) {
  const calls = [...new Map(game.calls.filter((call) => !heard.has(earKey(call))).map((call) => [earKey(call), call])).values()];
  const hasEnded = game.outcome && !heard.has(endKey(game));
  const isOver = calls.some((call) => call.kind === "shot" || (call.kind === "word" && call.side)) && game.next_side;
  const next = hasEnded ? game.outcome.text : isOver && `${sideName(game.sides, game.next_side)} to play.`;
  if (calls.length || hasEnded) {
    announce([...calls.map(noiseFor), hasEnded && "fanfare"], [...calls.map(({ speech }) => speech), next]);
  }
  return { calls, hasEnded };
}
