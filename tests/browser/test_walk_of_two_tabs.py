"""A seeded walk with two tabs, failures and restarts.

Set WALK_STEPS and WALK_SEED for a longer or a different one.
"""

import os
import random
from collections import Counter
from contextlib import ExitStack

from playwright.sync_api import expect

from memory.config import load_config
from tests.support.browser import (
    free_port,
    messages,
    press,
    running_app,
    say,
    settle,
    visit,
)
from tests.support.server import http_error
from tests.support.workspaces import open_workspace, said, unsent

STEPS = int(os.environ.get("WALK_STEPS", 24))
SEED = int(os.environ.get("WALK_SEED", 1))
PAGES = ("Overview", "Short-term", "Long-term", "Compare")
BUTTONS = ("Take back", "Ask again", "Try again", "Send all", "A smaller window")
CITIES = ("Ghent", "Porto", "Lima")


def step(page, chance, server, number):
    match chance.choice(
        ["say", "say", "fact", "fail", "stop", "press", "switch", "go"]
    ):
        case "say":
            say(page, f"Message {number}.")
        case "fact":
            say(page, f"I live in {chance.choice(CITIES)}.")
        case "fail":
            server.script.extend([http_error(400, "It broke.")] * chance.choice([1, 2]))
            say(page, f"Risky {number}.")
            server.script.clear()
        case "stop":
            server.may_finish.clear()
            say(page, f"Stopped {number}.", wait=False)
            for reply in page.locator(".outcome").all():
                expect(reply.locator(".reply.working")).to_have_text("Not")
            press(page, "Stop")
            server.may_finish.set()
        case "press":
            name = chance.choice(BUTTONS)
            if page.get_by_role("button", name=name, disabled=False).count():
                press(page, name)
        case "switch":
            say(page, f"/strategy {chance.choice(['full', 'summarize', 'trim'])}")
        case "go":
            press(page, chance.choice(PAGES), "link")


def test_the_screens_the_saved_record_and_the_server_agree(server, page):
    chance, port = random.Random(SEED), free_port()
    with ExitStack() as running:
        visit(page, url := running.enter_context(running_app(port, **server.env)))
        visit(watcher := page.context.new_page(), f"{url}/short_term")
        visit(other := page.context.new_page(), f"{url}/compare")
        for number in range(1, STEPS + 1):
            if number % 9 == 0:
                tab_ids = [tab.evaluate("liveLink.data.tab") for tab in (page, other)]
                running.close()
                running.enter_context(running_app(port, **server.env))
                for tab, id in zip((page, other), tab_ids, strict=True):
                    is_back = "id => liveLink.data.tab !== id"
                    tab.wait_for_function(is_back, arg=id, timeout=90_000)
                    settle(tab)
            step(chance.choice([page, other]), chance, server, number)

        user = page.evaluate("liveLink.data.pass")[:32]
        saved = open_workspace(load_config(server.env), user)
        # This tab has done nothing but listen.
        turns = messages(watcher)
        expect(turns).to_contain_text(said(saved), timeout=60_000)
        expect(watcher.locator(".corner")).to_contain_text(
            f"keeps{len(said(saved))} turns"
        )
        for tab in (page, other, watcher):
            expect(tab.locator(".unsent")).to_have_text(unsent(saved))
            expect(tab.locator(".picture.body")).to_contain_text(said(saved)[-1])

    calls = {x.call.id: x.call for lane in saved.chat.lanes for x in lane.history.calls}
    assert len(calls) == len(server.bodies)
    received = Counter(
        str([x["content"] for x in body["input"]]) for body in server.bodies
    )
    whole = (call.context.request() for call in calls.values() if call.context.question)
    assert Counter(str([x.text for x in request]) for request in whole) <= received
    assert len(said(saved)) > 3
