"""The wheel, installed by itself and run from a folder that has nothing to do
with it.
"""

import os
import subprocess
import sys
import sysconfig
import venv
import zipfile

import openai
import pytest
from playwright.sync_api import expect

from pages.shell.navigation import ON_TOP, TITLES
from tests.support import ROOT
from tests.support.browser import free_port, settle, when_ready

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT],
        check=True,
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def command(wheel):
    """`memory-lab` in a new environment, which borrows this one's libraries."""
    venv.create(home := wheel.parent / "venv", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    (home / paths["purelib"] / "libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )
    subprocess.run(
        [*PIP, "--python", home, "install", "--no-deps", "--no-index", wheel],
        check=True,
    )
    return home / paths["scripts"] / "memory-lab"


def test_the_wheel_adds_only_the_memory_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {
            "memory",
            "memory_lab",
        }


def test_the_command_chats(command):
    done = subprocess.run(
        [command, "chat", "--json"],
        input="Hello.",
        text=True,
        capture_output=True,
        check=True,
    )
    assert '"reply": "OK."' in done.stdout


def test_the_command_serves_every_page_with_its_theme_and_nothing_from_another_host(
    command, page, tmp_path
):
    (tmp_path / "memory.py").write_text("raise SystemExit('The wrong module.')")
    port, asked = free_port(), []
    page.on("request", lambda request: asked.append(request.url))
    with subprocess.Popen(
        [
            command,
            "--server.address=127.0.0.1",
            f"--server.port={port}",
            "--server.headless=true",
        ],
        stdout=subprocess.DEVNULL,
    ) as app:
        try:
            page.goto(url := when_ready(f"http://127.0.0.1:{port}"))
            expect(page.get_by_role("button", name="Play")).to_have_css(
                "background-color", "rgb(11, 98, 164)"
            )
            samples = {
                "compaction": "Larkfield",
                "replay": "vegetable garden",
                "lessons": "Predict",
            }
            for place, (name, title) in enumerate(TITLES.items()):
                if place >= ON_TOP:
                    page.get_by_text("Explore").first.click()
                role = "link" if place < ON_TOP else "menuitem"
                page.get_by_role(role, name=title, exact=True).click()
                settle(page)
                expect(page.get_by_test_id("stException")).to_have_count(0)
                page.wait_for_function(
                    "words => document.body.innerHTML.includes(words)",
                    arg=samples.get(name, "Presenter"),
                )

            page.goto(f"{url}/lessons?lesson=program")
            lines = page.get_by_text("OPENAI_API_KEY=").inner_text()
            client = openai.OpenAI(
                base_url=f"{url}/v1", api_key=lines.split("=")[-1].strip()
            )
            assert (
                client.responses.create(model="any", input="Hi.").output_text == "OK."
            )
        finally:
            app.kill()
    assert {
        each for each in asked if not each.startswith((url, "data:", "blob:"))
    } == set()
