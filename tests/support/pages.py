"""Shorthand for using the pages without a browser."""

import json

from streamlit.testing.v1 import AppTest

from pages.shell import state
from tests.support import ROOT


def start(page="overview"):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=30).run()
    return visit(app, page)


def visit(app, page):
    assert not app.switch_page(f"pages/{page}.py").run().exception
    return app


def shown(app):
    assert not app.exception
    bodies = (html.proto.body for html in app.get("html"))
    drawn = (body for body in bodies if not body.startswith("<script>"))
    return "\n".join(
        [
            *drawn,
            *pictures(app),
            *(toast.value.replace("\\", "") for toast in app.toast),
        ]
    )


def pictures(app):
    drawn = (each.proto for each in app.get("bidi_component"))
    return [json.loads(x.json) for x in drawn if x.component_name == "picture"]


def say(app, *lines):
    for line in lines:
        app.chat_input[0].set_value(line).run()
    return shown(app)


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    return shown(app)


def control(widgets, name):
    return next(
        widget for widget in widgets if (widget.key or "").split("__")[0] == name
    )


def request(app):
    return next(
        html.proto.body
        for html in app.get("html")
        if 'class="request"' in html.proto.body
    )


def drafts_of(app):
    workspace = app.session_state["workspace"]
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
