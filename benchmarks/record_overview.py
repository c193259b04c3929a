"""Record the README's animation of Overview, on the default local model.

python -m benchmarks.record_overview

The waits for the model are cut short. Nothing else is changed.
"""

import io
import shutil
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.rig import APP, streamlit_server

SIZE, FRAME_MS = (960, 540), 90


class Film:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.frames: list[Image.Image] = []
        self.times: list[int] = []

    def shoot(self, milliseconds: int) -> None:
        picture = Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")
        self.frames.append(picture.resize(SIZE, Image.Resampling.LANCZOS))
        self.times.append(milliseconds)

    def click(self, name: str, hold: int) -> None:
        """Film the movement, skip the wait, and hold on the result."""
        self.page.get_by_role("button", name=name).click()
        self.page.wait_for_function(
            "document.getAnimations().some(x => x.effect.target.closest('.picture'))"
        )
        self.page.evaluate(
            "(window.moves = document.getAnimations()).forEach(x => x.pause())"
        )
        for at in range(100, 900, 100):
            self.page.evaluate("at => moves.forEach(x => (x.currentTime = at))", at)
            self.shoot(FRAME_MS)
        self.page.evaluate("moves.forEach(x => x.play())")
        self.page.locator(".busy-page").wait_for(state="detached", timeout=600_000)
        self.page.wait_for_timeout(1500)
        self.shoot(hold)


def main() -> None:
    with (
        TemporaryDirectory() as home,
        streamlit_server({"PROVIDER": "local", "MEMORY_HOME": home}) as (port, _),
        sync_playwright() as playwright,
    ):
        path = shutil.which("chromium-headless-shell")
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"http://127.0.0.1:{port}")
        page.locator(".picture").first.wait_for()
        page.locator(".download").wait_for(state="detached", timeout=3_600_000)
        (film := Film(page)).shoot(1500)
        page.get_by_role("button", name="Next line").click()
        page.locator(".outcome .reply:not(.working)").nth(1).wait_for(timeout=600_000)
        page.locator(".busy-page").wait_for(state="detached", timeout=600_000)
        film.shoot(2000)
        for hold in (1500, 1500, 6000):
            film.click("Next line", hold)
        page.locator(".outcome mark .word").last.click()
        page.locator(".conclusion").wait_for(timeout=600_000)
        film.shoot(5000)
        film.click("Why not send everything?", 2500)
        for hold in (4000, 4000, 5000):
            film.click("Next:", hold)
    first, *rest = (x.quantize(128, Image.Quantize.FASTOCTREE) for x in film.frames)
    target = APP.parent / "docs" / "overview.gif"
    first.save(target, save_all=True, append_images=rest, duration=film.times, loop=0)


if __name__ == "__main__":
    main()
