"""A strategy is one function and one row.

Here is a sixth, and everything that must then work.
"""

import io
import json
import runpy

import pytest

from memory.activities.course.loading import read_lesson
from memory.cli.main import main
from memory.config import load_config
from memory.errors import LabError
from memory.runtime import commands, links
from memory.settings import Settings
from memory.short_term import chosen, strategies
from memory.short_term.strategies import STRATEGIES, Strategy
from memory.short_term.strategy_errors import EXPLAINED
from memory.transcript import turn_of
from tests.support.fakes import chat_with, say, tagged
from tests.support.pages import act, press, request, shown, start
from tests.support.pages import say as type_in
from tests.support.workspaces import open_workspace, tell


def alternate(context, turns, summary, settings):
    return context.with_turns("window", turns[::2], "Every other turn.")


@pytest.fixture(autouse=True)
def sixth(monkeypatch):
    monkeypatch.setitem(
        STRATEGIES, "alternate", Strategy(alternate, "Sends every other turn.")
    )


def ids(context):
    return [turn.id for span in context.spans for turn in span.turns]


def test_its_saved_request_comes_back_as_it_was_sent():
    workspace = tell(open_workspace(load_config()), "/strategy alternate", *tagged(6))
    resumed = open_workspace(load_config()).chat.conversation
    assert ids(resumed.history.exchanges[-1].call.context) == [1, 3, 5]
    assert resumed.history == workspace.chat.conversation.history


@pytest.mark.parametrize("wanted", [[], [2], [1, 2, 4, 5], [1, 3, 2, 4], [5, 1]])
def test_any_choice_of_turns_is_saved(wanted, monkeypatch):
    def pick(context, turns, summary, settings):
        return context.with_turns(
            "window", [turns[id - 1] for id in wanted if id <= len(turns)], "Chosen."
        )

    monkeypatch.setitem(STRATEGIES, "pick", Strategy(pick, "Picks."))
    tell(open_workspace(load_config()), "/strategy pick", *tagged(6))
    assert (
        ids(
            open_workspace(load_config())
            .chat.conversation.history.exchanges[-1]
            .call.context
        )
        == wanted
    )


def test_the_page_offers_it_and_marks_the_turns_that_it_skips():
    app = start("short_term")
    type_in(app, *tagged(5))
    act(app, "strategy", "alternate")
    assert [f"T{n}X" in request(app) for n in range(1, 6)] == [
        True,
        False,
        True,
        False,
        True,
    ]
    assert shown(app).count("is not sent") == 2
    assert "Sends every other turn." in shown(app)


def test_the_terminal_links_and_lessons_take_it(monkeypatch, capsys):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(b"One.\nTwo.\nThree.\n"))
    )
    assert main(["chat", "--strategy", "alternate", "--json"]) == 0
    last = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert [m["content"] for m in last["request"] if m["role"] == "user"] == [
        "One.",
        "Three.",
    ]
    assert (
        links.from_query({"strategy": "alternate"}, Settings()).strategy == "alternate"
    )
    lesson = (
        b'title = "T"\n[[cell]]\ntitle = "Race"\nstrategies = ["trim", "alternate"]\n'
        b"turns = 3"
    )
    assert read_lesson("mine", lesson).cells[0].strategies == ("trim", "alternate")


def test_a_name_that_is_not_in_the_table_is_refused_with_the_choices():
    chat = chat_with()
    for attempt in (
        lambda: chat_with(strategy="trimm"),
        lambda: commands.run(commands.parse("/strategy trimm"), chat),
        lambda: links.from_query({"strategy": "trimm"}, Settings()),
    ):
        with pytest.raises(LabError, match=r"no strategy “trimm”.*alternate"):
            attempt()
    assert say(chat, "Hi.").settings.strategy == "trim"


def test_erasing_the_name_of_a_strategy_leaves_the_setting():
    chat = chat_with()
    say(chat, "Please trim the hedge.")
    commands.run(commands.parse("/erase trim"), chat)
    assert chat.history.exchanges[0].settings.strategy == "trim"


def test_a_session_resumes_after_its_strategy_is_removed_and_says_so(
    monkeypatch, capsys
):
    before = tell(open_workspace(load_config()), "/strategy alternate")
    before.chat.change(Settings(strategy="alternate"), lane=1)
    tell(before, *tagged(2))
    monkeypatch.delitem(STRATEGIES, "alternate")
    workspace = open_workspace(load_config())
    chat = workspace.chat.conversation
    assert (chat.settings.strategy, len(chat.history.transcript)) == ("trim", 2)
    gone = "The strategy “alternate” has gone, so trim takes over."
    assert workspace.chat.notice == gone
    assert [lane.settings.strategy for lane in workspace.chat.lanes] == ["trim"] * 2

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    assert main(["chat", "--session-id", before.saving.session.info.id]) == 0
    assert gone in capsys.readouterr().err


ONE_TURN = [turn_of(1, "Hi.", "Hello.")]


def no_return(context, turns, summary, settings):
    context.with_turns("chosen", turns, "All of them.")


def third(context, turns, summary, settings):
    return context.with_turns("chosen", [turns[2]], "The third.")


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        (no_return, "returned NoneType, and not a context"),
        (
            third,
            f"at line {third.__code__.co_firstlineno + 1} of test_new_strategy.py. IndexError",
        ),
        (lambda turns: turns, "TypeError"),
        (lambda *_: next(iter([])), "StopIteration"),
        (
            lambda context, *_: context.with_turns("ends", ONE_TURN, ""),
            "no source “ends”",
        ),
        (lambda context, *_: context.with_turns("chosen", ["Hi."], ""), "whole turns"),
        (
            lambda context, *_: context.with_turns("chosen", ONE_TURN, None),
            "why, in words",
        ),
    ],
)
def test_a_mistake_is_explained_and_the_page_can_switch_back(
    strategy, words, monkeypatch
):
    monkeypatch.setattr("memory.short_term.strategy_errors.EXPLAINED", EXPLAINED)
    monkeypatch.setitem(STRATEGIES, "alternate", Strategy(strategy, "It fails."))
    app = start("short_term")
    act(app, "strategy", "alternate")
    assert words in shown(app)
    type_in(app, "Hello.")
    act(app, "strategy", "trim")
    press(app, "Try again")
    assert (words in shown(app), "Hello." in request(app)) == (False, True)


def test_a_mistake_in_a_row_is_explained_at_the_start(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "all", strategies.full)
    with pytest.raises(LabError, match="Write the row as"):
        runpy.run_path(chosen.__file__)


def test_waiting_turns_that_nothing_summarizes_are_refused_when_too_big(monkeypatch):
    def hoard(context, turns, summary, settings):
        return context.with_turns("waiting", turns, "For ever.")

    monkeypatch.setitem(STRATEGIES, "hoard", Strategy(hoard, "Hoards."))
    with pytest.raises(LabError, match="the budget is 120"):
        say(chat_with(strategy="hoard", max_tokens=120), *tagged(20))


def test_slices_can_be_added():
    chat = chat_with(strategy="none")
    say(chat, *tagged(4))
    turns, context = chat.history.transcript, chat.build_context()
    assert ids(context.with_turns("window", turns[:1] + turns[-2:], "")) == [1, 3, 4]


def test_a_copy_of_summarize_summarizes(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "copy", STRATEGIES["summarize"])
    chat = chat_with(strategy="copy")
    say(chat, *tagged(3))
    assert chat.history.summary.covers == 1
