"""One set of tests for both kinds of storage, and then the ways in which each one
fails.
"""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory.config import load_config
from memory.errors import LabError, Unavailable
from memory.long_term.file.fact_file import FactFile
from memory.runtime import turns
from memory.runtime.jobs import FIRST_LANE
from memory.saving.storage.choice import storage_for
from memory.saving.storage.facts_in_storage import InStorage
from memory.saving.storage.in_redis import RedisStorage
from memory.saving.storage.in_sqlite import SqliteStorage
from memory.saving.storage.storage import Conflict, made_once
from memory.saving.work import Work
from tests.support.fakes import chat_with, facts_of, lines, say
from tests.support.workspaces import open_workspace, said, tell


def at_once(work, count=16):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(work, range(count)))


def test_fields_are_written_replaced_and_deleted(storage):
    storage.write({"a": {"x": "1", "y": "Zoë 名前"}, "b": {"x": ""}})
    storage.write({"a": {"x": None, "z": "3"}})
    assert storage.read("a") == {"y": "Zoë 名前", "z": "3"}
    assert (storage.get("b", "x"), storage.get("b", "y"), storage.read("c")) == (
        "",
        None,
        {},
    )
    storage.write({"a": {"new": "4"}}, drop=["a", "b"])
    assert (storage.read("a"), storage.keys_like("")) == ({"new": "4"}, ["a"])


def test_a_prefix_is_plain_text(storage):
    storage.write({key: {"x": "1"} for key in ("a*:1", "ab:1", "a%:1", "A*:1")})
    assert (storage.keys_like("a*"), storage.keys_like("a%")) == (["a*:1"], ["a%:1"])


def test_a_write_whose_expectation_fails_changes_nothing(storage):
    storage.write({"a": {"x": "1"}, "b": {"x": "1"}}, expect=("a", "x", None))
    with pytest.raises(Conflict):
        storage.write({"a": {"x": "2"}}, drop=["b"], expect=("a", "x", "0"))
    assert storage.read("a") == storage.read("b") == {"x": "1"}


def test_writers_at_the_same_moment_lose_no_count_and_agree_on_one_winner(storage):
    assert sorted(at_once(lambda _: storage.add("a", "n", 2))) == list(range(2, 34, 2))
    assert len(set(at_once(lambda n: made_once(storage, "a", "first", str(n))))) == 1


def test_servers_that_share_a_memory_file_lose_no_fact(storage):
    def add(n):
        FactFile(InStorage(storage, "facts")).update(
            lambda facts: facts + facts_of({f"k{n}": n})
        )

    at_once(add)
    assert sorted(
        fact.value for fact in FactFile(InStorage(storage, "facts")).load()
    ) == list(range(16))


def test_a_stored_memory_file_can_be_undone_and_forgotten(storage):
    store = FactFile(InStorage(storage, "facts"))
    chat = chat_with(store=store)
    say(chat, "I live in Ghent.", "I'm vegan.")
    store.undo()
    assert lines(store) == ["city: Ghent"]
    store.start_afresh(store.load())
    say(chat, "Forget my city.")
    assert "Ghent" not in str(storage.read("facts"))


def test_a_dead_servers_lease_runs_out(storage):
    storage.write({"facts": {"lease": "1.0"}})
    assert FactFile(InStorage(storage, "facts")).update(
        lambda _: facts_of({"name": "Bo"})
    )


def test_progress_is_kept_for_each_user(storage):
    Work(storage, "wren").mark_done("a", "One")
    assert (Work(storage, "wren").done(), Work(storage, "ash").done()) == (
        {("a", "One")},
        set(),
    )


def test_data_from_a_newer_version_is_refused(tmp_path, redis_server):
    db = sqlite3.connect(tmp_path / "new.db")
    db.execute("PRAGMA user_version = 2")
    db.close()
    redis_server.client.set("memory-lab-version", 2)
    for storage in (SqliteStorage(tmp_path / "new.db"), RedisStorage(redis_server.url)):
        with pytest.raises(Unavailable, match="format 2"):
            storage.write({"a": {"x": "1"}})


def test_a_damaged_database_is_left_as_it_is(tmp_path):
    (path := tmp_path / "bad.db").write_bytes(
        damage := b"not a database, but somebody's notes" * 50
    )
    with pytest.raises(Unavailable, match="damaged"):
        SqliteStorage(path).write({"a": {"x": "1"}})
    assert path.read_bytes() == damage


def test_a_bad_redis_address_is_named_but_not_repeated():
    with pytest.raises(LabError, match=r"^REDIS_URL must look like [^ ]+$"):
        storage_for(load_config({"REDIS_URL": "htp://:hunter2@127.0.0.1"}))


def test_with_a_full_disk_the_chat_goes_on_and_is_saved_once_there_is_room():
    config = load_config()
    workspace, db = (
        tell(open_workspace(config), "First."),
        storage_for(config)._connection,
    )
    db.execute("PRAGMA max_page_count = 1")  # SQLite's own "database or disk is full".
    tell(workspace, long := "Second. " * 2000)
    assert ("disk is full" in workspace.saving.problem, said(workspace)) == (
        True,
        ["First.", long],
    )
    assert said(open_workspace(config)) == ["First."]
    db.execute("PRAGMA max_page_count = 100000")
    workspace.saving.catch_up()
    assert (workspace.saving.problem, said(open_workspace(config))) == (
        "",
        ["First.", long],
    )


def test_with_redis_down_the_chat_stays_and_a_message_is_kept_for_later(redis_server):
    config = load_config({"REDIS_URL": redis_server.url})
    workspace = tell(open_workspace(config), "My name is Wren.")
    redis_server.kill()
    tell(workspace, "I live in Porto.")
    assert "Redis cannot be reached" in workspace.saving.problem
    assert (said(workspace), workspace.chat.unsent[0].text) == (
        ["My name is Wren."],
        "I live in Porto.",
    )
    assert b"My name is Wren." in workspace.saving.export(
        workspace.saving.session.info.id
    )
    redis_server.start()
    turns.send_again(workspace.chat, workspace.chat.unsent, FIRST_LANE)
    assert workspace.chat.wait(20)
    assert lines((again := open_workspace(config)).store) == [
        "name: Wren",
        "city: Porto",
    ]
    assert len(said(again)) == 2


def test_a_full_redis_says_so_without_quoting_the_chat(redis_server):
    config = load_config({"REDIS_URL": redis_server.url})
    workspace = tell(open_workspace(config), "First.")
    redis_server.client.config_set("maxmemory", 1)
    tell(workspace, "Second.")
    assert (
        workspace.saving.problem
        == "Redis refused to save. Its memory or its disk is full."
    )
    redis_server.client.config_set("maxmemory", 0)
    assert said(open_workspace(config)) == ["First."]
    workspace.saving.catch_up()
    assert said(open_workspace(config)) == ["First.", "Second."]
