"""What browsers do to a page that nobody touches or looks at, and whose voices they speak with."""

from playwright.sync_api import expect

from calibration.live_rig import Server
from tests.web.browsing import LAPTOP, PHONE, expect_picture, tap

AS_WEBKIT = """
window.locks = [];
addEventListener("pointerup", () => (window.isTapped = true), true);
navigator.wakeLock.request = async () => {
  if (!window.isTapped) throw new DOMException("Permission was denied", "NotAllowedError");
  const lock = Object.assign(new EventTarget(), { released: false });
  lock.release = () => Object.assign(lock, { released: true }).dispatchEvent(new Event("release"));
  locks.push(lock);
  return lock;
};
"""
HIDEABLE = """
Object.defineProperty(document, "hidden", { get: () => Boolean(window.isHidden) });
window.hide = (hidden) => ((window.isHidden = hidden), document.dispatchEvent(new Event("visibilitychange")));
window.polls = 0;
const realFetch = fetch;
window.fetch = (url, options) => {
  const isPoll = url.startsWith("api/state");
  polls += isPoll;
  return realFetch(url, options).finally(() => (polls -= isPoll));
};
"""
HELD = "() => locks.filter((lock) => !lock.released).length"
SPEAK = """async (offered) => {
  [voices, spokenBy] = [offered, null];
  (await import("./static/sound.js")).announce([], ["Zoë wins"]);
  await new Promise((done) => setTimeout(done));
  return spokenBy;
}"""
# Timers fire in order, so whatever the explosion held back has been said by the end of the wait.
WHILE_IT_EXPLODES = """async (next) => {
  const { announce } = await import("./static/sound.js");
  const { hushIfWithdrawn } = await import("./static/news.js");
  heard.length = 0;
  announce(["explosion"], ["Destroyed!"]);
  if (next == "overruled") announce([], ["Missed!"]);
  else hushIfWithdrawn({ calls: next == "undone" ? [] : [{ key: "shot" }] }, new Set(["shot"]));
  await new Promise((done) => setTimeout(done, 700));
  return heard.filter((words) => words.endsWith("!"));
}"""


def test_a_phone_that_films_asks_for_a_tap_until_its_screen_is_held_and_polls_even_if_hidden(visit, tmp_path):
    with Server(tmp_path) as server:
        page = visit(f"{server.url}#camera", PHONE, AS_WEBKIT + HIDEABLE)
        for _ in range(2):
            expect(page.locator("#awake")).to_be_visible()
            page.locator("#status").tap()
            expect(page.locator("#awake")).to_be_hidden()
            assert page.evaluate(HELD) == 1
            page.evaluate("locks.at(-1).release()")
        page.evaluate("hide(true)")
        page.request.post(f"{server.url}api/camera", data={"id": "other", "name": "Another phone"})
        expect(page.locator("#cameras")).to_contain_text("Another phone")


def test_the_projector_holds_its_screen_and_a_hidden_tab_holds_no_connection(visit, tmp_path):
    with Server(tmp_path, "--address", "127.0.0.1", command="desk") as server:
        page = visit(f"{server.url}#projector", LAPTOP, AS_WEBKIT + HIDEABLE)
        expect(page.locator("#awake")).to_be_visible()
        page.mouse.click(5, 5)
        page.wait_for_function(HELD)
        page.evaluate("location.hash = '#tables'")
        page.wait_for_function(f"() => !({HELD})()")
        page.evaluate("hide(true)")
        page.wait_for_function("() => polls === 0")
        assert page.request.post(f"{server.url}api/players", data={"text": "Ann\nBo"}).ok
        assert page.evaluate("polls") == 0 and "stopped" not in page.locator("#status").text_content()
        page.evaluate("hide(false)")
        expect(page.locator("#players")).to_have_value("Ann\nBo")

        tap(page, "Menu")
        tap(page, "Phones")
        tap(page, "Switch phones on")
        expect_picture(page.get_by_alt_text("QR code: Your own phone"))
        (link,) = page.request.get(f"{server.url}api/phones").json()["links"].values()
        assert link.startswith("https://")
        expect(visit(f"{link}#tables", PHONE).locator("#players")).to_have_value("Ann\nBo")


def test_only_a_voice_on_the_device_speaks_and_never_of_a_call_that_has_gone(visit, tmp_path):
    remote = {"name": "Remote", "lang": "en-US", "localService": False, "default": True}
    polish, english = ({"name": lang, "lang": lang, "localService": True, "default": False} for lang in ("pl", "en"))
    with Server(tmp_path) as server:
        page = visit(server.url, LAPTOP)
        spoken_by = [page.evaluate(SPEAK, voices) for voices in ([remote, polish, english], [remote], [])]
        (page := visit(server.url, LAPTOP)).mouse.click(5, 5)
        expect(page.locator("#welcome")).to_be_visible()
        said = [page.evaluate(WHILE_IT_EXPLODES, then) for then in ("stands", "overruled", "undone")]
    assert spoken_by == ["en", None, None]
    assert said == [["Destroyed!"], ["Missed!"], []]
