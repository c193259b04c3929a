"""Close and Take back read one record of what the session changed in the store."""

from dataclasses import replace
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory.config import load_config
from memory.long_term import overruling
from memory.long_term.facts import new_fact, utc_now
from memory.long_term.file import editing
from memory.long_term.file.reader import read_facts
from memory.runtime import commands, redo, saying
from tests.support.fakes import chat_with, lines, say
from tests.support.judging import Judging
from tests.support.workspaces import everything_in, open_workspace, tell


def press(workspace, button):
    """A button beside the last turn. Nothing happens if it is not on offer."""
    store = workspace.store
    for exchange in workspace.chat.history.exchanges[-1:]:
        learned = exchange.learned
        if button == "Remember this":
            for declined in learned.declined:
                if overruling.can_remember(declined, store.load(), utc_now()):
                    overruling.remember_anyway(declined, learned.id, store, utc_now())
        else:
            change = {"Keep both": overruling.keep_both, "Remove it": overruling.remove}
            for edit in learned.edits:
                store.update(partial(change[button], edit), learned.id)


def edit(workspace, profile):
    store = workspace.store
    editing.save(store, store.load(), read_facts(profile.encode()), utc_now())


def run(chat, line):
    return commands.run(commands.parse(line), chat)


@pytest.fixture
def workspace():
    return open_workspace(load_config())


def test_both_of_two_kept_facts_can_be_unticked(workspace):
    tell(workspace, "I work as a nurse.", "I work as a baker.")
    press(workspace, "Keep both")
    assert lines(workspace.store) == ["job: nurse", "job: baker"]
    tell(workspace, "/close", "/keep outcome")
    assert [fact.key for fact in workspace.store.load()] == ["session_outcome"]


@pytest.mark.parametrize("steps", [["I am tired."], ["I live in Oslo.", "/reset"]])
def test_keeping_nothing_reaches_a_button_and_a_cleared_turn(workspace, steps):
    press(tell(workspace, *steps), "Remember this")
    assert len(workspace.store.load()) == 1
    tell(workspace, "/close", "/keep none")
    assert workspace.store.load() == ()
    assert workspace.chat.notice.endswith("Nothing from it was kept.")


def test_the_notice_names_the_older_fact_that_returns(store):
    old, new = "I ride a Vespa.", "I cycle these days."
    facts = {old: {"vehicle": "Vespa"}, new: {"habit": "cycle"}}
    model = Judging(facts, ends={(old, new): 0.5})
    say(chat_with(model, store), old)
    store.ledger.changes = ()
    chat = chat_with(model, store)
    learned = say(chat, new).learned
    store.update(partial(overruling.replace_it, learned.edits[0]), learned.id)
    assert "habit: cycle, in place of vehicle: Vespa" in run(chat, "/close")
    notice = run(chat, "/keep outcome")
    assert notice.endswith("Back as it was before the session: vehicle: Vespa.")
    assert lines(store)[0] == "vehicle: Vespa"


def test_what_another_session_changed_since_is_left_alone(workspace):
    tell(workspace, "I live in Oslo.", "My name is Bo.")
    elsewhere = open_workspace(load_config()).store
    edited = read_facts(b'{"city": "Rome", "name": "Bo"}')
    editing.save(elsewhere, elsewhere.load(), edited, utc_now())
    tell(workspace, "/close", "/keep none")
    assert lines(workspace.store) == ["city: Rome"]


def test_close_does_not_bring_back_what_was_forgotten(workspace):
    tell(workspace, "I live in Oslo.", "/close", "/keep 1")
    tell(workspace, "I live in Rome.", "Forget my city.", "/close", "/keep none")
    assert workspace.store.load() == ()


def test_a_forgotten_fact_leaves_the_record_with_its_turn(workspace):
    tell(workspace, "I live in Tarnowitz.", "Forget my city.", "/reset", "Hello.")
    workspace.saving.session_store.storage.purge()
    assert "Tarnowitz" not in everything_in(load_config())


def test_take_back_says_only_what_it_really_undid(store):
    chat = chat_with(store=store)
    say(chat, "I live in Oslo.")
    store.update(lambda _: (new_fact("city", "Rome", "editor", utc_now()),))
    assert "undone" not in redo.describe(redo.take_back(chat, store))
    assert lines(store) == ["city: Rome"]


STEPS = st.sampled_from(
    [
        *("I work as a nurse.", "I work as a baker.", "I live in Oslo.", "I am tired."),
        *("I am allergic to kiwi.", "Remember that the bins go out at six."),
        *("/reset", "/undo", "restart", "Keep both", "Remember this", "Remove it"),
        *('{"job": "vet"}', '{"city": "Lima", "pet": ["cat"]}', "editor's Undo"),
    ]
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, max_size=10))
def test_keeping_nothing_leaves_the_store_as_it_was_found(tmp_path_factory, steps):
    config = replace(load_config(), home=tmp_path_factory.mktemp("home"))
    workspace = open_workspace(config)
    tell(workspace, "I work as a pilot.", "I live in Ghent.", "/close", "/keep 1 2")
    found = {fact.id: fact for fact in workspace.store.load()}
    for step in steps:
        if step == "restart":
            workspace = open_workspace(config)
        elif step == "editor's Undo":
            if workspace.store.can_undo:
                workspace.store.undo()
        elif step.startswith("{"):
            edit(workspace, step)
        elif step.startswith("/") or step.endswith("."):
            saying.say(workspace, step)
        else:
            press(workspace, step)
        tell(workspace)
    tell(workspace, "Goodbye.", "/close", "/keep none")
    assert {fact.id: fact for fact in workspace.store.load()} == found
