"""A deleted row can leave its words in the database's file until the next purge.

Whether it does depends on chance. So these tests check the order: when the words have
left the last row, a purge must follow.
"""

import io
from dataclasses import replace
from datetime import timedelta

import pytest

from memory.cli.main import main
from memory.config import load_config
from memory.errors import Unavailable
from memory.long_term.facts import utc_now
from memory.runtime import playing
from memory.runtime.reach import erase_store
from memory.saving.record import Play
from memory.saving.session_store import lifetime_of, sweep
from memory.saving.storage.choice import storage_for
from tests.support.workspaces import everything_in, open_workspace, tell

FACT, WORD = "I live in Ghent.", "Ghent"


@pytest.fixture
def assert_purged(monkeypatch):
    storage = storage_for(load_config())
    write, purge, events = storage.write, storage.purge, []

    def is_in_a_row():
        return any(WORD in str(storage.read(key)) for key in storage.keys_like(""))

    def watched_write(*changes, **options):
        write(*changes, **options)
        if is_in_a_row():
            events.append("stored")

    def watched_purge():
        events.append("purged too soon" if is_in_a_row() else "purged")
        return purge()

    def check():
        assert "stored" in events
        assert events[-1] == "purged"
        assert WORD not in everything_in(load_config())

    with storage._open() as db:  # With it on, words are left only now and then.
        db.execute("PRAGMA secure_delete = OFF")
    monkeypatch.setattr(storage, "write", watched_write)
    monkeypatch.setattr(storage, "purge", watched_purge)
    return check


@pytest.fixture
def workspace(assert_purged):
    return open_workspace(load_config())


WAYS_TO_REMOVE = [
    ("/reset", "/forget city"),
    ("/close", "/keep none"),
    (f"/erase {WORD}",),
]


@pytest.mark.parametrize("typed", WAYS_TO_REMOVE)
def test_in_the_app(workspace, assert_purged, typed):
    tell(workspace, FACT, *typed)
    assert_purged()


@pytest.mark.parametrize("typed", WAYS_TO_REMOVE)
def test_in_the_terminal(assert_purged, monkeypatch, tmp_path, typed):
    lines = "\n".join((FACT, *typed)).encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines)))
    file = str(tmp_path / "facts.json")
    assert main(["chat", "--session-id", "mine", "--memory", file]) == 0
    assert_purged()


def test_forgetting_in_a_scripts_session(workspace, assert_purged):
    playing.begin(workspace, Play("mine", "A demo"), [workspace.usual_settings])
    tell(workspace, FACT, "/reset", "/forget city")
    assert_purged()


def test_erasing_the_whole_store(workspace, assert_purged):
    erase_store(tell(workspace, FACT, "/reset"))
    assert_purged()


def test_closing_with_a_fact_that_waits_for_approval(workspace, assert_purged):
    workspace.chat.change(replace(workspace.chat.settings, review=True))
    assert tell(workspace, FACT).fact_review.held
    tell(workspace, "/close", "/keep none")
    assert_purged()


def test_deleting_a_session(workspace, assert_purged):
    tell(workspace, f"What is {WORD} known for?")
    workspace.saving.delete(workspace.saving.session.info.id)
    assert_purged()


def test_the_end_of_a_sessions_retention(workspace, assert_purged):
    tell(workspace, f"What is {WORD} known for?")
    config, next_year = load_config(), utc_now() + timedelta(days=365)
    sweep(storage_for(config), lifetime_of(config), lambda: next_year)
    assert_purged()


def test_a_purge_waits_until_storage_is_back(workspace, assert_purged, monkeypatch):
    def refuse(*changes, **options):
        raise Unavailable("The disk is full.")

    tell(workspace, FACT, "/reset")
    with monkeypatch.context() as patch:
        patch.setattr(storage_for(load_config()), "write", refuse)
        assert tell(workspace, "/forget city").saving.problem
    workspace.saving.catch_up()
    assert_purged()
