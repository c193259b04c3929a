"""What Overview can play: the Secret Code, the second story, and the user's own demos."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from memory.activities.insight.tracer import verdict
from memory.runtime import demos, playing, story
from memory.runtime.script import Script
from memory.runtime.story import Ending, Step
from memory.settings import Settings
from pages.panels import widgets
from pages.panels.markup import label, show, tag, text
from pages.panels.overview import secret_code
from pages.panels.playing import (
    back_button,
    demo_in_play,
    script_buttons,
    tomorrow_button,
)
from pages.picture.shown import Shown
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.navigation import FOLDER, PAGES
from pages.shell.page import Page


def buttons(page: Page, script: Script) -> None:
    workspace = page.workspace
    if story.step_of(workspace.chat):
        _story_buttons(page)
        return

    def play_lines(count: int) -> None:
        if demo := demo_in_play(workspace):
            playing.play(workspace, demo, count, page.view, _lanes_for(demo))
        else:  # The word in the box may have been typed just before the click.
            code = secret_code.script()
            playing.play(
                workspace, code, count, page.view, secret_code.lanes(workspace, code)
            )

    is_demo = demo_in_play(workspace) is not None
    words = f"Play {label(script.title[:30])}" if is_demo else "Play the Secret Code"
    script_buttons(page, script, play_lines, words)
    tomorrow_button(page)


def others(page: Page) -> None:
    """The ways to another story."""
    workspace = page.workspace
    if story.step_of(workspace.chat) or demo_in_play(workspace):
        st.button(
            "The Secret Code", on_click=attempt(secret_code.start_over, workspace)
        )
    else:
        secret_code.code_word_box()
    if not story.step_of(workspace.chat):
        st.button(story.load().title, on_click=attempt(story.start, workspace))

    if menu := widgets.open_menu("More", 320, f"overview_{workspace.fresh_starts}"):
        with menu:
            for id, demo in demos.saved(state.own_workspace().work).items():
                start = attempt(playing.start, workspace, demo, _lanes_for(demo))
                st.button(f"Demo: {label(demo.title)}", f"demo_{id}", on_click=start)
            st.button("Start over", on_click=attempt(secret_code.start_over, workspace))
            lessons = FOLDER / "lessons.py"
            st.page_link(lessons, label="Lesson 1 →", query_params={"lesson": "1"})


def headline(page: Page, lanes: Sequence[Shown]) -> str:
    step = story.step_of(page.workspace.chat)
    return tag(
        "purpose headline", text(_point(step, lanes) if step else PAGES["overview"])
    )


def _point(step: Step, lanes: Sequence[Shown]) -> str:
    """It claims only what the picture shows, whatever the model or the user has done."""
    shown, title = lanes[-1], story.load().title
    is_as_told = (
        tuple(each.settings.strategy for each in lanes) == step.lanes
        and shown.request.question == step.question
    )
    ending = _ending(shown, step) if is_as_told else None
    return step.headlines.get(ending, title) if ending else title


def _ending(shown: Shown, step: Step) -> Ending | None:
    if shown.excess:
        return "too_large"
    if shown.moment != "sent":
        return "fits"
    found = verdict(shown.chat.history, shown.turn_id, step.trace)
    if not found.sent:
        return None if found.used else "not_sent"
    return "used" if found.used else "missed"


def _story_buttons(page: Page) -> None:
    workspace, steps = page.workspace, story.load().steps
    done = story.place(workspace.chat)
    words, action = "Start again", story.start
    if done < len(steps):
        words, action = steps[done].button, story.go_on
    go = attempt(action, workspace)
    st.button(words, key="forward_story", type="primary", on_click=go)
    dots = ("●" if number < done else "○" for number in range(1, len(steps)))
    with st.container(width="content"):
        show(tag("dots", *dots, aria_label=f"Step {done - 1} of {len(steps) - 1}"))
    back_button(workspace)


def _lanes_for(demo: Script) -> list[Settings]:
    """A demo is about the first lane. The second has another strategy, to compare with."""
    first = demo.pin(Settings())
    other = "trim" if first.strategy == "summarize" else "summarize"
    return [first, replace(first, strategy=other)]
