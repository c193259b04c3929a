"""The live socket serves a user's own page, and nobody else."""

import json
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from memory.config import load_config
from memory.runtime.classroom.identity import Passes
from memory.saving.storage.choice import storage_for
from pages.shell import live_socket
from tests.support.browser import press, running_app, say, visit


def details_of(page, url):
    """The page then gives up its socket, so that a test can take its place."""
    visit(page, url)
    return page.evaluate("liveLink.connect = () => {}, liveLink.data")


@contextmanager
def opened(url, tab, *, cookie=None, origin=None, host=None, **options):
    address = urlsplit(url)
    with connect(
        f"ws://{host or address.netloc}/live",
        sock=socket.create_connection((address.hostname, address.port)),
        origin=origin or f"http://{host or address.netloc}",
        additional_headers={
            "Cookie": f"{tab['cookie']}={tab['pass']}" if cookie is None else cookie
        },
        **options,
    ) as live:
        live.send(json.dumps({"tab": tab["tab"]}))
        yield live


def closing_code(opening, messages=()):
    with opening as live:
        try:
            while live.recv(10):
                while messages:
                    live.send(messages.pop())
        except ConnectionClosed:
            return live.close_code
    return None


def test_another_origin_or_host_is_refused(url, page):
    tab = details_of(page, url)
    for origin in ("http://elsewhere.localhost", "http://127.0.0.1:1", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            closing_code(opened(url, tab, origin=origin))
    with pytest.raises(InvalidStatus, match="403"):
        closing_code(opened(url, tab, host="elsewhere.localhost"))


def test_only_the_tabs_own_cookie_is_served(url, new_student):
    tab, other = details_of(new_student(), url), details_of(new_student(), url)
    forged = f"{tab['pass'][:32]}.{'0' * 32}.{'0' * 32}"
    for cookie in ("", f"{tab['cookie']}={forged}", f"{tab['cookie']}={other['pass']}"):
        assert closing_code(opened(url, tab, cookie=cookie)) == live_socket.REFUSED
    assert closing_code(opened(url, tab | {"tab": "x"})) == live_socket.UNKNOWN_TAB
    with opened(url, tab) as live:
        assert json.loads(live.recv(10)) == {"ready": True}


def test_a_class_needs_the_join_code_on_the_socket_too(page):
    env = {"CLASS_MODE": "1", "JOIN_CODE": "OPEN-1234"}
    with running_app(**env) as url:
        page.goto(url)
        page.get_by_label("Join code").fill("open1234")
        press(page, "Join")
        tab = details_of(page, url)
        unjoined = Passes.of(storage_for(load_config(env))).issue(tab["pass"][:32])
        assert (
            closing_code(opened(url, tab | {"pass": unjoined})) == live_socket.REFUSED
        )


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["x" * (live_socket.MAX_CHARACTERS + 1)], live_socket.TOO_LARGE),
        (["{"], live_socket.BAD_MESSAGE),
        ([b"\x00"], live_socket.BAD_MESSAGE),
        ([json.dumps({"id": "a", "do": "nothing"})] * 300, live_socket.BAD_MESSAGE),
    ],
    ids=["too large", "not JSON", "not text", "too fast"],
)
def test_a_messages_size_shape_and_rate_are_limited(url, page, messages, code):
    live = opened(url, details_of(page, url), max_queue=None)
    assert closing_code(live, list(messages)) == code


def test_a_tab_that_reads_nothing_holds_up_nobody(url, page):
    slow = page.context.new_page()
    tab = details_of(slow, f"{url}/short_term")
    slow.close()
    with opened(url, tab, max_queue=1, close_timeout=0.1, ping_interval=None):
        visit(page, url)
        for n in range(4):
            say(page, f"Long {n}. " * 3000)
        expect(page.locator(".kept.question .number")).to_have_text("4")
