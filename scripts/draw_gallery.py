"""Clicks each card of the gallery on a server of its own, and saves a small copy of the picture that the page shows."""

import base64
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
THUMBNAILS = ROOT / "server/web/thumbnails"

SHRINK_TO_WEBP = """(image, height) => {
    const scale = Math.min(1.5 * height / image.naturalWidth, height / image.naturalHeight, 1);
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.naturalWidth * scale, image.naturalHeight * scale];
    const pen = canvas.getContext("2d");
    pen.imageSmoothingQuality = "high";
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL("image/webp", 0.7).split(",")[1];
}"""


def draw_cards(page: Page) -> dict[str, bytes]:
    cards = page.locator(".cards a")
    cards.first.wait_for()
    pictures = {}
    for card in cards.all():
        name = card.evaluate("link => link.id").removeprefix("example-")
        height = 480 if card.locator(".payload").is_visible() else 320  # the cards of the first row are larger
        card.click()
        expect(page.locator("#job-status")).to_have_text("succeeded", timeout=60_000)
        pictures[name] = base64.b64decode(page.locator("#job figure img").evaluate(SHRINK_TO_WEBP, height))
        print(f"{name}: {len(pictures[name])} bytes, {page.locator('#job-about').inner_text().partition(' · ')[0]}")
        page.go_back()
    return pictures


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [str(ROOT / "build-cpu/bin/warpmilld"), "--port=0", "--log=server", f"--data-dir={folder}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
            try:
                url = next(
                    found[1] for line in server.stdout or [] if (found := re.search(r"listening on ([\w:/.]+)", line))
                )
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=["--no-proxy-server"]
                )
                page = browser.new_page(reduced_motion="reduce")  # an animation then rests on its last frame
                page.goto(url)
                pictures = draw_cards(page)
            finally:
                server.kill()
    shutil.rmtree(THUMBNAILS, ignore_errors=True)
    THUMBNAILS.mkdir()
    for name, picture in pictures.items():
        (THUMBNAILS / f"{name}.webp").write_bytes(picture)


if __name__ == "__main__":
    main()
