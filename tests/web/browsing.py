"""What the tests in Chromium share."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

PATIENCE_MS = 120_000  # only ever waited out by a test that fails
LAPTOP = {"viewport": {"width": 1366, "height": 680}}
PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True, "ignore_https_errors": True}
INSTALLED_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"  # by .ci/run
AXE = os.environ.get("AXE") or (INSTALLED_AXE.exists() and INSTALLED_AXE)
MARKUP = "<img src=x onerror=f()>"
EARS = """
window.heard = [];
window.voices = [{ name: "Own", lang: "en-GB", localService: true, default: false }];
window.SpeechSynthesisUtterance = function (text) { this.text = text; };
speechSynthesis.getVoices = () => voices;
speechSynthesis.speak = ({ text, voice }) => { heard.push(text); window.spokenBy = voice?.name; };
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...given) { heard.push("(noise)"); start.apply(this, given); };
"""


def tap(page, label):
    page.get_by_role("button", name=label, exact=True).locator("visible=true").click()


def send(page, content, chooser="#photo"):
    page.set_input_files(chooser, {"name": f"{MARKUP}.jpg", "mimeType": "image/jpeg", "buffer": content})


def tap_sheet(page, sheet, x_mm, y_mm):
    page.locator(sheet).scroll_into_view_if_needed()
    to_screen = "(sheet, at) => new DOMPoint(...at).matrixTransform(sheet.getScreenCTM()).toJSON()"
    at = page.locator(sheet).evaluate(to_screen, [x_mm, y_mm])
    page.touchscreen.tap(at["x"], at["y"])


def expect_call(page, title):
    expect(page.locator("#call h2")).to_have_text(re.compile(title, re.IGNORECASE))


def expect_picture(image):
    expect(image).not_to_have_js_property("naturalWidth", 0)


def expect_in_view(thing):
    expect(thing).to_be_in_viewport(ratio=0.99)


def expect_no_overflow(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def expect_accessible(page):
    """By every rule of axe-core, where that is installed or $AXE names it."""
    if not AXE:
        return
    if not page.evaluate("Boolean(window.axe)"):
        page.evaluate(f"() => {{ {Path(AXE).read_text(encoding='utf-8')} }}")
    broken = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false }).then((all) => all.violations)")
    faults = [
        f"{rule['id']} at {node['target']}: {node['failureSummary']}" for rule in broken for node in rule["nodes"]
    ]
    assert not faults, "\n".join(faults)


def choose_from_menu(page, label):
    tap(page, "Menu")
    page.locator("dialog").get_by_text(label, exact=True).click()
