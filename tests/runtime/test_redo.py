"""Take back, ask again and stop."""

from dataclasses import replace

import pytest

from memory.config import load_config
from memory.errors import LabError
from memory.long_term.overruling import remember_anyway
from memory.runtime import redo
from memory.runtime.jobs import ALL_LANES
from memory.runtime.workspace import Workspace
from memory.saving.journal import ChatState, from_fields, to_fields
from tests.support.fakes import (
    FAIL,
    NOW,
    Fake,
    chat_with,
    lines,
    say,
    sent,
    tagged,
    text_of,
)
from tests.support.workspaces import tell


def saved_and_opened(chat):
    return from_fields(to_fields({"chat": ChatState(chat.history, chat.settings)}))[
        "chat"
    ].history


@pytest.mark.parametrize(
    "last",
    [
        "I live in Porto.",
        "Remember that I knit.",
        "My name is Bo. My name is Al.",
    ],
)
def test_taking_back_leaves_the_store_as_it_was(store, last):
    chat = chat_with(store=store)
    say(chat, "I live in Ghent and I'm vegan.", "my locker is 318")
    before = store.raw()
    say(chat, last)
    assert store.raw() != before
    redo.take_back(chat, store)
    assert store.raw() == before


def test_taking_back_undoes_remember_this_and_spares_a_later_edit(store):
    chat = chat_with(store=store)
    learned = say(chat, "I live in Ghent. I'm tired.").learned
    remember_anyway(learned.declined[0], learned.id, store, NOW)
    store.update(lambda facts: (replace(facts[0], value="Oslo"), *facts[1:]))
    redo.take_back(chat, store)
    assert lines(store) == ["city: Oslo"]


@pytest.mark.parametrize(("window", "every"), [(0, 1), (1, 1), (2, 2), (0, 3)])
def test_taking_back_drops_that_turn_from_the_summary_and_no_other(window, every):
    chat = chat_with(strategy="summarize", max_turns=window, refresh_every=every)
    say(chat, *tagged(6))
    for left in reversed(range(6)):
        redo.take_back(chat, chat.store)
        request = text_of(chat.build_context())
        assert [n for n in range(1, 7) if f"T{n}X" in request] == list(
            range(1, left + 1)
        )
        assert f"T{left + 1}X" not in repr(chat.history)
        assert saved_and_opened(chat) == chat.history
    with pytest.raises(LabError, match="no turn to take back"):
        redo.take_back(chat, chat.store)


def test_asking_again_uses_todays_settings_and_keeps_the_old_reply_to_show(store):
    chat = chat_with(store=store, max_turns=0)
    say(chat, *tagged(2), "I live in Ghent.")
    chat.switch(replace(chat.settings, strategy="full"))
    chat.responder.next["reply"].append("Second try.")
    new = redo.ask_again(chat)
    assert ("T1X" in sent(new), "T1X" in text_of(new.replaced.call.context)) == (
        True,
        False,
    )
    assert [turn.reply for turn in chat.history.transcript] == [
        "Noted.",
        "Noted.",
        "Second try.",
    ]
    assert (len(chat.history.calls), saved_and_opened(chat)) == (4, chat.history)
    redo.take_back(chat, store)
    assert lines(store) == []


def test_a_failure_to_answer_again_keeps_the_old_reply_and_summary():
    chat = chat_with(strategy="summarize", max_turns=0, refresh_every=1)
    say(chat, *tagged(2))
    before = chat.history
    chat.responder.next["reply"].append(FAIL)
    with pytest.raises(LabError):
        redo.ask_again(chat)
    assert replace(chat.history, calls=before.calls) == before
    assert chat.history.calls[-1].call.error


@pytest.fixture
def workspace(store):
    fake = Fake()
    return Workspace(load_config(), store, lambda config: fake)


def test_both_work_in_lanes(workspace):
    tell(
        workspace,
        "I live in Ghent.",
        "I live in Porto.",
        "/undo",
        "/again",
        view=ALL_LANES,
    )
    assert (lines(workspace.store), workspace.chat.snapshot.said) == (
        ["city: Ghent"],
        ["I live in Ghent."],
    )
    for lane in workspace.chat.lanes:
        (exchange,) = lane.history.exchanges
        assert exchange.replaced


def test_a_fact_that_waits_for_approval_goes_with_its_turn(workspace):
    workspace.chat.change(replace(workspace.chat.conversation.settings, review=True))
    tell(workspace, "My name is Bo.", "/undo")
    assert workspace.fact_review.held == []
