// Letting a phone into TANK!, at the game that is open.

import { byId } from "./dom.js";
import { game } from "./grid-game.js";
import { hideToken, qrCode, showPhonesWith, WARNING } from "./phones.js";
import { request } from "./server.js";

function codes() {
  const atTheGame = game.number === null ? "" : `?game=${game.number}`;
  const photos = "The phone can also play on its screen. It must be on the same Wi-Fi.";
  const camera = `Prop the phone above the board, and tap Use the camera. ${WARNING}`;
  return [
    qrCode(`photos${atTheGame}`, "Send a photo each turn", photos),
    qrCode(`camera${atTheGame}`, "Be the camera", camera),
  ];
}

export async function offerPhones() {
  hideToken();
  byId("phones").addEventListener("click", () => showPhonesWith(codes));
  /** @type {Promise<{may_switch: boolean}>} */
  const asked = request("phones");
  const phones = await asked.catch(() => null); // the page says by itself that the referee cannot be reached
  byId("phones").hidden = byId("phone-hint").hidden = !phones?.may_switch;
}
