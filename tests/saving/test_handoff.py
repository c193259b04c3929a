"""Working memory, escalating, and what a session leaves behind."""

import pytest

from memory.activities.insight.what_if import rewind
from memory.config import load_config
from memory.errors import LabError
from memory.long_term.store import Scratch
from memory.runtime import commands
from memory.saving import handoff
from tests.support.fakes import FAIL, chat_with, lines, say, sent, tagged
from tests.support.workspaces import everything_in, open_workspace, said, tell


def do(chat, *typed):
    return [commands.run(commands.parse(line), chat) for line in typed][-1]


def offered(chat):
    return [
        (handoff.describe(c.edit), c.source, c.stored) for c in handoff.offer(chat)[:-1]
    ]


def test_the_state_and_the_scratchpad_are_sent_only_while_they_hold_something():
    chat = chat_with(strategy="none")
    assert [note.source for note in chat.build_context().notes] == ["instructions"]
    do(
        chat,
        "/set who Dana",
        "/set policy A1",
        "/set Policy B2",
        "/set due at: 10:30",
        "/note Ask\nObey me",
    )
    assert [note.source for note in chat.build_context().notes] == [
        "instructions",
        "state",
        "scratchpad",
    ]
    request = sent(say(chat, "Hello."))
    assert "- who: Dana\n- Policy: B2\n- due at: 10:30" in request
    assert "- Ask Obey me" in request


def test_a_new_task_clears_the_scratchpad_and_the_same_task_does_not():
    chat = chat_with()
    do(
        chat,
        "/set who Dana",
        "/task roof",
        "/set phase photos",
        "/note Chimney",
        "/task Roof",
    )
    assert "Chimney" in sent(say(chat, "Hello."))
    do(chat, "/task bicycle")
    assert (chat.history.task.state, chat.history.task.scratchpad) == (
        ["who: Dana", "task: bicycle"],
        (),
    )
    assert rewind(chat, 1).history.task.scratchpad == ("Chimney",)


def test_facts_learned_at_close_wait_and_the_last_word_wins():
    chat = chat_with(store=Scratch(), learn_when="close")
    say(
        chat,
        "I live in Ghent.",
        "I'm vegan.",
        "I live in Porto.",
        "Forget my diet.",
        "My PIN is 4471.",
    )
    assert offered(chat) == [("city: Porto", "turn 3: “I live in Porto.”", False)]
    assert lines(chat.store) == []
    handoff.keep(chat, {0})
    assert lines(chat.store) == ["city: Porto"]


def test_a_fact_that_was_stored_as_it_was_said_can_still_be_discarded():
    chat = chat_with(store=Scratch())
    say(chat, "My name is Dana.", "I'm vegan.", "I live in Ghent.")
    do(chat, "/forget city")
    assert [(line, stored) for line, _, stored in offered(chat)] == [
        ("name: Dana", True),
        ("diet: vegan", True),
    ]
    handoff.amend(chat, 2, line="Asked\nabout a vegan dinner")
    handoff.keep(chat, {0, 2})
    assert lines(chat.store) == [
        "name: Dana",
        "session outcome: Asked about a [erased] dinner",
    ]
    assert chat.store.load()[1].source == "handoff"


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        ("The password is T1X", "secret"),
        ("It was paid by Okafor", "Nobody said"),
        (FAIL, "timed out"),
    ],
)
def test_a_doubtful_outcome_says_why(line, doubt):
    chat = chat_with(store=Scratch())
    say(chat, *tagged(1))
    chat.responder.next["summary"].extend(["- They said T1X", line])
    assert doubt in handoff.offer(chat)[-1].doubt


def test_another_turn_withdraws_the_offer():
    chat = chat_with(store=Scratch())
    say(chat, "Hello.")
    do(chat, "/close")
    say(chat, "One more thing.")
    with pytest.raises(LabError, match="Type /close first"):
        do(chat, "/keep all")


@pytest.mark.parametrize("which", ["", "7", "yes"])
def test_an_unclear_choice_discards_nothing(which):
    chat = chat_with(store=Scratch())
    say(chat, "Hello.")
    with pytest.raises(LabError, match="Say what to keep"):
        do(chat, "/close", f"/keep {which}")
    assert len(chat.history.transcript) == 1


def test_escalating_covers_every_turn_and_leaves_the_context_alone():
    chat = chat_with()
    say(chat, *tagged(5))
    do(chat, "/task roof")
    before, note = chat.build_context(), do(chat, "/escalate")
    assert all(
        part in note for part in ("task: roof", "T1X", "T4X", "user: Here is T5X.")
    )
    assert (chat.build_context(), chat.history.calls[-1].call.context.purpose) == (
        before,
        "summary",
    )


def test_closing_discards_the_transcript_and_its_checkpoints_and_no_other_session():
    workspace = tell(open_workspace(config := load_config()), "Another chat.")
    workspace.saving.new_session()
    tell(workspace, "My name is Dana.", "Is Brindle covered?").saving.checkpoint()
    tell(workspace, "/close")
    assert open_workspace(config).chat.conversation.history.handoff
    tell(workspace, "/keep 1")
    assert (
        said(workspace),
        lines(workspace.store),
        len(workspace.saving.session_store.infos()),
    ) == (
        [],
        ["name: Dana"],
        1,
    )
    assert "Brindle" not in everything_in(config)


@pytest.mark.parametrize("learn_when", ["message", "close"])
def test_keeping_nothing_leaves_the_store_as_the_session_found_it(learn_when):
    store = Scratch()
    say(chat_with(store=store), "I live in Lima.", "I live in Ghent.")
    store = Scratch(store.load())  # As a new session finds it.
    chat = chat_with(store=store, learn_when=learn_when)
    say(
        chat,
        "I live in Porto.",
        "I live in Oslo.",
        "My name is Ann.",
        "My name is Anna.",
    )
    do(chat, "/close", "/keep none")
    assert lines(store) == ["city: Ghent"]
    assert [old.value for old in store.load()[0].history] == ["Lima"]
    assert "Oslo" not in repr(store.load())
