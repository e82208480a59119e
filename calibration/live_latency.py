"""How long from the hand leaving to the call on screen: `referee live`, Chromium and a 1080p fake webcam.

uv run python -m calibration.live_latency [--games 3] [--fps 30]

The clock starts just before the first picture without the hand is put before the webcam, and stops at the first
paint of the new call. The browser and the server share the machine, as they do at the table.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from calibration.live_rig import Server, Webcam, chromium_path, launched
from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, MOVED, WON, Film, Take, drawing

TARGET_S = 1.0
PATIENCE_MS = 120_000
STOPWATCH = """() => {
  const panel = document.getElementById("call");
  const painted = () => new Promise((done) => requestAnimationFrame(() => done(Date.now() / 1000)));
  window.shown = new Promise((done) => {
    const observer = new MutationObserver(async () => {
      observer.disconnect();
      const call = await painted();
      await panel.querySelector("img")?.decode();
      done([call, await painted(), panel.querySelector("h2").textContent]);
    });
    observer.observe(panel, { childList: true });
  });
}"""


def _game(page: Page, film: Film, webcam: Webcam) -> Iterator[tuple[float, float]]:
    expect(page.locator("#found")).to_contain_text("Found", timeout=PATIENCE_MS)
    for step in (MOVED, FIRST_KILL, BLOCKED, WON):
        expect(page.locator("#status")).to_have_text("Watching the page", timeout=PATIENCE_MS)
        *hands, clear = [film.frame(take) for take, _ in (*drawing(step), (Take(step), 0))]
        page.evaluate(STOPWATCH)
        for hand in hands * 2:
            webcam.show(hand)
            page.wait_for_timeout(300)
        left_s = time.time()
        webcam.show(clear)
        call_s, card_s, title = page.evaluate("shown")
        print(f"  {title:20} call {call_s - left_s:.2f} s, card {card_s - left_s:.2f} s")
        if step != MOVED:
            yield call_s - left_s, card_s - left_s
        page.wait_for_timeout(500)
    webcam.show(film.frame(Take(MAP)))
    page.get_by_role("button", name="Play again").click()
    expect(page.locator("#setup")).to_be_visible(timeout=PATIENCE_MS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3)
    parser.add_argument("--fps", type=int, default=30)
    options = parser.parse_args()
    if chromium_path() is None:
        sys.exit("This needs `chromium` on PATH, or $CHROMIUM.")
    film = Film((1920, 1080))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, Server(Path(folder)) as server:
        webcam = Webcam(Path(folder) / "view.y4m", film.frame(Take(MAP)), options.fps)
        browser = launched(playwright, webcam)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{server.url}#play")
        calls_s, cards_s = zip(
            *(times for _ in range(options.games) for times in _game(page, film, webcam)), strict=True
        )
        browser.close()
    print(f"{len(calls_s)} rendered shots at 1080p and {options.fps} frames a second, on {os.cpu_count()} cores")
    for what, times_s in (("call", calls_s), ("card", cards_s)):
        print(f"hand gone to {what} on screen: median {statistics.median(times_s):.2f} s, slowest {max(times_s):.2f} s")
    sys.exit(statistics.median(calls_s) > TARGET_S)


if __name__ == "__main__":
    main()
