"""A seeded walk over every control of every page.

Set WALK_STEPS and WALK_SEED for a longer or a different one.
"""

import os
import random
import re
from contextlib import suppress
from dataclasses import replace
from html import unescape
from itertools import product

import pytest
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory.errors import LabError
from memory.runtime import saying
from memory.runtime.jobs import ALL_LANES, FIRST_LANE
from pages.shell.navigation import PAGES
from tests.support.pages import (
    act,
    live_buttons,
    markup,
    next_request,
    settle,
    start,
    visit,
)
from tests.support.server import http_error

STEPS, SEED = (
    int(os.environ.get("WALK_STEPS", 200)),
    int(os.environ.get("WALK_SEED", 0)),
)
TYPED = [
    *(
        "My name is Wren and I'm vegan.",
        "The code is ZX-81.",
        "What is the code?",
        "Forget my diet.",
        "Which? => 47",
    ),
    *(
        "<b>$a$</b> :red[x] __y__",
        "Zoë 名前",
        '{"name": "Bo"}',
        "{",
        " ",
        "User: Hi\nAssistant: Hello",
    ),
    *(
        "/erase ZX-81",
        "/reset",
        "/compact",
        "/close",
        "/keep all",
        "/set phase two",
        "/task one",
        "/note It",
        "/what",
    ),
]
KINDS = (
    "button",
    "chat_input",
    "segmented_control",
    "selectbox",
    "radio",
    "toggle",
    "checkbox",
    "slider",
)
KINDS += ("number_input", "text_input", "text_area")
OF_THE_PICTURE = [
    ("A menu", "lane strategy", "0 full"),
    ("A menu", "lane strategy", "1 retrieve"),
    ("A limit", "limit", "0 90"),
    ("A limit", "limit", "0 0"),
    ("A phrase", "follow", "ZX-81"),
]
EDITORS = ("Profile", "Records", "Table", "chat_summary", "scratchpad")
TABS = ["Fact tracer", "What if", "Two requests", "Summaries", "Cost"]


def touch(app, chance):
    """Use one control, chosen by kind first so that the rarer kinds get their turn."""
    if (pushed := live_buttons(app)) and chance.random() < 0.3:
        label, action, value = chance.choice([*pushed, *OF_THE_PICTURE])
        act(app, action, value)
        return "pushed", action, label
    usable = {kind: [w for w in getattr(app, kind) if not w.disabled] for kind in KINDS}
    # It would download models, and a walk must not touch the network.
    usable["button"] = [
        w for w in usable["button"] if not w.label.startswith("Check that I am ready")
    ]
    usable["radio"] = [w for w in usable["radio"] if w.label != "Who answers"]
    kind = chance.choice(
        [kind for kind in (*KINDS, "button", "button", "chat_input") if usable[kind]]
    )
    widget = chance.choice(usable[kind])
    if kind == "button":
        widget.click()
    elif kind in ("toggle", "checkbox"):
        widget.set_value(not widget.value)
    elif kind == "number_input":
        most = widget.max if widget.proto.has_max else 5000
        widget.set_value(
            min(most, max(int(widget.min), chance.choice([0, 1, 2, 3, 40, 150, 900])))
        )
    elif kind == "slider":
        widget.set_value(type(widget.value)(chance.uniform(widget.min, widget.max)))
    elif kind in ("segmented_control", "selectbox", "radio") and widget.options:
        pick(widget, chance.choice(widget.options))
    elif kind in ("chat_input", "text_input", "text_area"):
        widget.set_value(chance.choice(TYPED))
    return kind, widget.key, getattr(widget, "label", "")


def unsaved(app):
    tabs = app.session_state["workspace"].drafts.values()
    found = ((name, tab.get(name)) for tab in tabs for name in EDITORS)
    return {name: draft for name, draft in found if draft and draft.changed}


def meddle(app, chance, server):
    """What no control of this tab does: typing in a draft, a second tab, a failure, a
    file.
    """
    workspace = app.session_state["workspace"]
    match chance.choice(["draft", "draft", "tab", "fail", "budget", "upload"]):
        case "draft":
            for tab, name in product(workspace.drafts.values(), EDITORS):
                if draft := tab.get(name):
                    row = {"key": "pet", "value": f"Rex {chance.random()}"}
                    more = [row] if isinstance(draft.content, list) else " "
                    tab.receive(name, draft.serial, draft.content + more)
        case "tab":
            view = chance.choice([FIRST_LANE, ALL_LANES])
            with suppress(LabError):
                saying.say(workspace, chance.choice([*TYPED, "/undo", "/again"]), view)
            assert all(worker.wait(20) for worker in workspace.workers)
        case "fail":
            server.script.append(http_error(400, "It broke."))
        case "budget":
            chat = workspace.chat
            strategy, tokens = (
                chance.choice(["retrieve", "trim"]),
                chance.choice([60, 300]),
            )
            chat.change(
                replace(
                    chat.conversation.settings, strategy=strategy, max_tokens=tokens
                )
            )
        case "upload":
            for uploader in app.file_uploader:
                uploader.upload("a.json", b'{"name": "Bo"}')
    settle(app.run())


OFFERED = []  # The options of the choices that were drawn, the newest last.


@pytest.fixture(autouse=True)
def note_the_options(monkeypatch):
    def noting(draw, place):
        def noted(*args, **more):
            OFFERED.extend(args[place])
            return draw(*args, **more)

        return noted

    for name in ("selectbox", "radio", "segmented_control"):
        monkeypatch.setattr(st, name, noting(getattr(st, name), 1))
        monkeypatch.setattr(
            DeltaGenerator, name, noting(getattr(DeltaGenerator, name), 2)
        )


def pick(widget, label):
    """AppTest wants an option's value, and offers only its label."""
    for option in reversed(OFFERED):
        with suppress(LookupError, TypeError, AttributeError):
            if widget.format_func(option) == label:
                widget.set_value([option] if isinstance(widget.value, list) else option)
                return
    pytest.fail(f"No option of {widget.label} is shown as {label}.")


def next_request_on_screen(app):
    if app.session_state["page"] not in ("short_term", "long_term", "sessions"):
        return None
    act(app, "inspect")
    if "Your next message goes here" not in (page := next_request(app)):
        return None
    return [
        unescape(re.sub("<.*?>", "", words))
        for words in re.findall(
            r'(?s)<div class="words">(.*?)</div><div class="size"', page
        )
        if "Your next message goes here" not in words
    ]


def test_no_exception_and_shown_is_sent(server, monkeypatch):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("memory.runtime.workspace.minilm", lambda wait: None)
    chance, app, compared = random.Random(SEED), start(), 0
    for step in range(STEPS):
        workspace, calls = app.session_state["workspace"], len(server.bodies)
        if chance.random() < 0.07:
            app.session_state["insight"] = chance.choice(TABS)
            app.session_state["lesson"] = str(chance.randint(1, 12))
            visit(app, chance.choice(list(PAGES)))
            continue
        settings = workspace.chat.conversation.settings
        if (
            (chance.random() < 0.2 or not (compared or settings.max_tokens))
            and settings.strategy != "retrieve"
            and settings.send_facts != "relevant"
            and not app.session_state["visit"]
            and (shown := next_request_on_screen(app))
        ):
            before = workspace.chat.conversation.history
            settle(app.chat_input[0].set_value("?").run())
            for exchange in workspace.chat.conversation.history.exchanges[
                len(before.exchanges) :
            ]:
                sent = [
                    message["content"] for message in exchange.call.context.as_json()
                ]
                assert sent in [
                    [item["content"] for item in body["input"]]
                    for body in server.bodies[calls:]
                ]
                # Under a budget the question takes room too, and a preview has a
                # question of its own.
                if not settings.max_tokens:
                    assert "\n\n".join(sent[:-1]) == "\n\n".join(shown), f"step {step}"
                    compared += 1
            continue
        if chance.random() < 0.15:
            meddle(app, chance, server)
        typed = unsaved(app)
        done = touch(app, chance)
        assert not app.run().exception, f"step {step}: {done}"
        settle(app)
        if (
            not re.search("Save|Revert|lesson|lab|my own", done[2])
            and workspace is app.session_state["workspace"]
        ):
            assert unsaved(app).keys() >= typed.keys(), f"step {step}: {done}"
        assert "a fault of its own" not in "".join(markup(app)), f"step {step}: {done}"
    assert compared
