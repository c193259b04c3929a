"""Shorthand for using the pages without a browser.

These functions stand in for the socket: they take the tab's updates, and run the
script again when it asks for that.
"""

import re
from html import unescape
from pathlib import Path
from secrets import token_hex

from streamlit.testing.v1 import AppTest

from pages.shell import state

SCRIPT = Path(__file__).with_name("app_script.py")


def unopened(page):
    return AppTest.from_file(SCRIPT, default_timeout=30).switch_page(file_of(page))


def file_of(page):
    return f"../../pages/{page}.py"


def start(page="overview"):
    return settle(unopened(page).run())


def visit(app, page):
    return settle(app.switch_page(file_of(page)).run())


def tab_of(app):
    return app.session_state.get("tab")


def settle(app):
    for _ in range(10):
        assert not app.exception
        if not ((tab := tab_of(app)) and tab.page):
            return app
        for worker in (*tab.page.workspace.workers, *tab.page.helpers):
            assert worker.wait(app.default_timeout), "The page stayed busy."
        if not tab.updates().get("wake"):
            return app
        app.run()
    raise AssertionError("The page keeps asking to be run again.")


def regions(app):
    tab = tab_of(settle(app))
    return [each.html for each in tab.page.regions.values()] if tab and tab.page else []


def markup(app):
    live = regions(app)
    bodies = (html.proto.body for html in app.get("html"))
    return [*(body for body in bodies if not body.startswith("<script>")), *live]


def shown(app):
    toasts = [toast.value.replace("\\", "") for toast in app.toast]
    return "\n".join([*markup(app), *toasts])


def act(app, name, value=""):
    tab_of(settle(app)).act(name, str(value), token_hex(4))
    return shown(app)


def say(app, *lines):
    for line in lines:
        settle(app.chat_input[0].set_value(line).run())
    return shown(app)


def live_buttons(app):
    """The label, action and value of each control in a region that can be pressed."""
    found = re.findall(
        r"<button ([^>]*data-do[^>]*)>(.*?)</button>", "".join(regions(app))
    )
    pairs = ((label, dict(re.findall(r'(\S+)="(.*?)"', more))) for more, label in found)
    return [
        (unescape(label), more["data-do"], unescape(more["data-value"]))
        for label, more in pairs
        if "disabled" not in more
    ]


def press(app, label):
    for name, action, value in live_buttons(app):
        if name == label:
            return act(app, action, value)
    next(button for button in app.button if button.label == label).click().run()
    return shown(app)


def control(widgets, name):
    return next(
        widget for widget in widgets if (widget.key or "").split("__")[0] == name
    )


def request(app):
    """The exact text of the first lane's request."""
    was = tab_of(settle(app)).page.memory.recall("form", None)
    act(app, "form", "Messages")
    page = "".join(regions(app))
    act(app, "form", was or "")
    return re.search(
        r'(?s)<div class="box \w+" tabindex="0">(.*?)(<div class="box |<div class="columns)',
        page,
    )[1]


def next_request(app):
    act(app, "next", "on")
    return request(app)


def drafts_of(app):
    workspace = settle(app).session_state["workspace"]
    if visit := app.session_state["visit"]:
        workspace = state._per_user[workspace]["visits"][visit].guest
    (drafts,) = workspace.drafts.values()
    return drafts


def draft(app, name):
    return drafts_of(app).get(name)


def type_over(app, name, content):
    """As the draft box does in a browser."""
    drafts = drafts_of(app)
    drafts.receive(name, drafts.get(name).serial, content)
    return app.run()
