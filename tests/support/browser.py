"""A real Streamlit server on loopback, and shorthand for using it in Chromium."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support import ROOT

expect.set_options(timeout=20_000)

# After a click, the page looks at rest until the server has begun to answer.
WATCH_THE_SOCKET = """{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        window.unanswered = true;
        for (const event of ["message", "close"])
            this.addEventListener(event, () => (window.unanswered = false), {once: true});
        return send.call(this, data);
    };
}"""


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def app_process(port=None, **env):
    """The server's address and its process.

    It ends with kill -9, so nothing is saved on the way out.
    """
    port = port or free_port()
    options = [
        f"--server.port={port}",
        "--server.address=127.0.0.1",
        "--server.headless=true",
    ]
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), *options]
    with subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.DEVNULL
    ) as process:
        try:
            yield when_ready(f"http://127.0.0.1:{port}"), process
        finally:
            process.kill()


@contextmanager
def running_app(port=None, **env):
    with app_process(port, **env) as (url, _):
        yield url


def when_ready(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(300):
        try:
            direct.open(f"{url}/_stcore/health").close()
            return url
        except OSError:
            time.sleep(0.1)
    raise TimeoutError("The app did not start.")


def settle(page):
    """Wait until the page and its workers have been at rest for a moment."""
    at_rest = """() => {
        const running = !document.querySelector('[data-test-script-state="notRunning"]')
            || document.querySelector('.busy-page, .acting') || window.unanswered
            || document.querySelector('[class*="st-key-live_"]:not(:has([data-region]))')
            || (document.querySelector('.st-key-live') && !window.liveLink);
        if (running || !window.restingSince) window.restingSince = performance.now();
        return performance.now() - window.restingSince > 300 && delete window.restingSince;
    }"""
    page.wait_for_function(at_rest, polling=40, timeout=90_000)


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
    """The first whose name has these words whole: Run is not in Long-running."""
    words = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    page.get_by_role(role, name=words).first.click()
    settle(page)


def messages(page):
    """The user's messages in the picture's left column, with the one in hand."""
    return page.locator(".kept .line.user .whole")


def newest(page):
    return page.locator(".kept.question")


def choose(page, label, option):
    menu = page.get_by_role("combobox", name=label)
    menu.scroll_into_view_if_needed()
    settle(page)  # A scroll closes an open menu.
    menu.click()
    page.get_by_role("option", name=option).click()
    settle(page)
