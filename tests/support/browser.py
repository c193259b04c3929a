"""A real Streamlit server on loopback, and shorthand for using it in Chromium."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parent.parent.parent
expect.set_options(timeout=20_000)


@contextmanager
def running_app(**env):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = [f"--server.port={port}", "--server.headless=true"]
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), *options]
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL) as process:
        try:
            yield _when_ready(f"http://127.0.0.1:{port}")
        finally:
            process.kill()


def _when_ready(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(300):
        try:
            direct.open(f"{url}/_stcore/health").close()
            return url
        except OSError:
            time.sleep(0.1)
    raise TimeoutError("The app did not start.")


def settle(page):
    """Wait until the page's script has been at rest for a moment."""
    at_rest = """() => {
        const running = !document.querySelector('[data-test-script-state="notRunning"]');
        if (running || !window.restingSince) window.restingSince = performance.now();
        return performance.now() - window.restingSince > 300 && delete window.restingSince;
    }"""
    page.wait_for_function(at_rest, timeout=90_000)


def visit(page, url):
    page.goto(url)
    expect(page.get_by_test_id("stChatInputTextArea")).to_be_visible()
    settle(page)


def say(page, text, wait=True):
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(text)
    box.press("Enter")
    if wait:
        settle(page)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)
