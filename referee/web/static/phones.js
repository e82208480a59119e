// How a phone joins.

import { button, html, openDialog } from "./dom.js";
import { act, awaited, request } from "./server.js";

export const WARNING =
  "The phone will say that the connection is not private, because the referee made its own certificate. " +
  "Choose Advanced (or Show Details), and go on.";

export const qrCode = (link, title, text, ...more) =>
  html("div", {}, html("h3", {}, title), html("img", { src: `api/qr/${link}`, alt: `QR code: ${title}` }), html("p", { class: "quiet" }, text), more);

function tableCodes(links) {
  const here = !isSecureContext && html("a", { class: "button primary", href: links.camera }, "Make this phone the camera");
  const codes = [
    qrCode("photos", "Send a photo each turn", "The phone can do all that this page does. It must be on the same Wi-Fi."),
    qrCode("camera", "Be the camera", `Prop the phone above the table. ${WARNING}`, here),
  ];
  return here ? codes.reverse() : codes;
}

export async function showPhonesWith(codesFor, who = "anyone on this Wi-Fi who scans the code") {
  const phones = await awaited("Working…", request("phones"));
  if (!phones) return;
  const turn = (on) => async () => (await act("phones", { on })) && on && showPhonesWith(codesFor);
  if (!Object.keys(phones.links).length) {
    const how = `Only this computer can open this page now. With phones on, so can ${who}.`;
    return openDialog("Phones", html("p", {}, how), button("Switch phones on", turn(true), "primary"));
  }
  const fingerprint = html("details", { class: "quiet" }, html("summary", {}, "The certificate's fingerprint"), phones.fingerprint);
  openDialog("Phones", html("div", { class: "codes" }, codesFor(phones.links)), fingerprint, phones.may_switch && button("Switch phones off", turn(false)));
}

// It is in a cookie by now, and need not stay on show.
export function hideToken() {
  if (location.search) history.replaceState(null, "", location.pathname + location.hash);
}

export const showPhones = () => showPhonesWith(tableCodes);
