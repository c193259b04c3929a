"""Where a student writes `choose`: on Short-term, in a lesson and in a challenge."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import streamlit as st

from memory.errors import LabError, StrategyFailed
from memory.extras import extras_of
from memory.runtime import own_code
from memory.runtime.drafts import CODE, Draft
from memory.runtime.workspace import Workspace
from memory.short_term.own.strategy import EXAMPLES, STARTER
from pages.panels import widgets
from pages.panels.draft_box import Box, draft_box, latest
from pages.panels.markup import alert, heading, hint, label, show, tag, text
from pages.shell import state
from pages.shell.in_class import offer_button
from pages.shell.layout import scrolling, toolbar

HELP = """\
| In `choose` | It is |
|---|---|
| `turns` | A list of every past turn, oldest first |
| `turn.number`, `.user`, `.assistant` | Its number, your words, and the reply |
| `question` | The new message |
| `count_tokens(x)` | The size of a turn, a string or a list |
| `score(turn, question)` | Its share of the question's keywords, from 0 to 1 |
| `return [...]` | Turns to send, and strings to send as notes |

Ctrl+Enter runs it. Tab and Shift+Tab indent; press Escape first to move on.
"""


@dataclass(frozen=True)
class CodeEditor:
    name: str  # Its earlier versions are kept under this.
    code: str  # As it was last run.

    def box(
        self, failure: LabError | None = None, height: int | Literal["stretch"] = 250
    ) -> None:
        draft, line = state.drafts().open(self._box, self.code, self.code), 0
        if isinstance(failure, StrategyFailed) and not draft.changed:
            line = failure.line
        box = Box("Your code, in Python", "python", faulty_line=line)
        draft_box(self._box, draft, box, height)

    def output(self, failure: LabError | None, printed: str) -> str:
        draft = state.drafts().get(self._box)
        printed = failure.printed if isinstance(failure, StrategyFailed) else printed
        notes = alert((draft and draft.error) or failure)
        notes += hint("Changed. Press Run." if draft and draft.changed else "")
        if printed:
            notes += tag("raw printed", text(printed), name="pre", title="Printed")
        return notes

    def run(self, use: Callable[[str], object]) -> None:
        """For a callback. The code is kept as a version, whatever `use` makes of it."""
        draft = latest(self._box)
        code = str(draft.content) if draft else self.code
        try:
            own_code.check(code)
            use(code)
            own_code.keep(state.own_workspace().work, code, self.name)
            state.drafts().replace(self._box)
        except LabError as error:
            if draft:
                draft.error = error

    def menus(self) -> None:
        starts = dict(EXAMPLES)
        if self.name != "mine" and (mine := state.own_workspace().code):
            starts["My strategy on Short-term"] = mine
        self.versions(starts)
        with st.popover("Help", type="tertiary"):
            st.markdown(HELP)

    def versions(self, starts: dict[str, str]) -> None:
        key, course = f"{self._box}_menu", state.own_workspace().work
        with st.popover("Start from", key=key, type="tertiary", on_change="rerun"):
            earlier = own_code.versions(course, self.name)
            if passed := own_code.latest(course, f"{self.name} passed"):
                starts["My version that passed"] = passed
            for n, code in enumerate(filter(None, earlier), 1):
                last_line = code.strip().split("\n")[-1].strip()[:40]
                starts[f"My version {n}: {last_line}"] = code
            for title, code in starts.items():
                load, name = partial(self._load, code, key), f"{key}_{title}"
                st.button(label(title), key=name, type="tertiary", on_click=load)

    def _load(self, code: str, menu: str) -> None:
        """What it replaces becomes an earlier version."""
        typed = latest(self._box)
        if typed and typed.changed and str(typed.content).strip():
            try:
                if typed.content not in EXAMPLES.values():
                    course = state.own_workspace().work
                    own_code.keep(course, str(typed.content), self.name, run=False)
            except LabError as error:
                typed.error = error
                return
        state.drafts().replace(self._box, Draft(self.code, self.code, code))
        state.put(menu, False)

    @property
    def _box(self) -> str:
        return CODE + self.name


def trial_question() -> str:
    return state.recall("trial_question", "")


def my_strategy(workspace: Workspace) -> None:
    """On Short-term, the editor stands beside the request that it makes."""
    code = CodeEditor("mine", workspace.code or STARTER)
    try:
        request = workspace.chat.conversation.build_context(trial_question())
        failure, printed = None, extras_of(request).printed
    except LabError as error:
        failure, printed = error, ""
    with toolbar("code_top"):
        show(heading("Your strategy"))
        code.menus()
    with st.container(key="fill_editor"):
        code.box(failure, "stretch")
    with scrolling("report"):
        show(code.output(failure, printed))
    with toolbar("code"):
        st.button("Run", type="primary", on_click=code.run, args=(workspace.use_code,))
        offer_button(workspace.code, "mine")
        binding = state.remembered("trial_question", "")[1]
        unsent = "A question to try. It is not sent."
        widgets.line("A question to try", placeholder=unsent, max_chars=2000, **binding)
