// How a phone joins.

import { html, openDialog, toast } from "./dom.js";
import { request } from "./server.js";

const WARNING =
  "A browser lends its camera only to an HTTPS page, so the referee has made its own certificate. Nobody vouches " +
  "for that, and the phone will say that the connection is not private. Choose Advanced (or Show Details), and go on.";

export async function showPhones() {
  const links = await request("links").catch((error) => toast(error.message, true));
  if (!links) return;
  if (!links.photos) {
    const how = "Only this computer can reach the referee now. Stop it, and start it as “referee live --lan”: the game goes on where it was.";
    return openDialog("Phones", html("p", {}, how));
  }
  const code = (link, title, text, ...more) =>
    html("div", {}, html("h3", {}, title), html("img", { src: `/api/qr/${link}`, alt: `QR code: ${title}` }), html("p", { class: "quiet" }, text), more);
  const here = !isSecureContext && html("a", { class: "button primary", href: links.camera }, "Make this phone the camera");
  const codes = [
    code("photos", "Send a photo each turn", "The phone can do all that this page does. It must be on the same Wi-Fi."),
    code("camera", "Be the camera", `Prop the phone above the table. ${WARNING}`, here),
  ];
  openDialog("Phones", html("div", { class: "codes" }, here ? codes.reverse() : codes));
}
