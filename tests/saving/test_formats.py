"""Everything in formats/released was written by commit 807b47f, and must always open
whole.
"""

import csv
import io
import json
import shutil
import zipfile
from dataclasses import fields, replace

import pytest
import redis

from memory.activities.course.loading import read_lesson
from memory.activities.insight import cost
from memory.history import History
from memory.labs.case_review.case import load_case
from memory.labs.case_review.tips import stored_tips
from memory.long_term.file.reader import read_facts
from memory.long_term.file.records import file_text
from memory.runtime import script
from memory.saving import files, format
from memory.saving.codec import MODELS
from memory.saving.journal import ChatState, from_fields, to_fields
from memory.saving.work import Work
from tests.support import FORMATS
from tests.support.fakes import chat_with
from tests.support.workspaces import open_workspace, said, tell

RELEASED = FORMATS / "released"


def expanded(saved):
    """A session's fields, with each shared value written out in its place."""
    data = {key: json.loads(text) for key, text in saved.items() if key != "head"}
    shared = {
        key.split("/")[-1]: value for key, value in data.items() if "/shared/" in key
    }

    def whole(value):
        if isinstance(value, dict):
            return {key: whole(item) for key, item in value.items()}
        if isinstance(value, list):
            return [whole(item) for item in value]
        return whole(shared[value]) if value in shared else value

    return {key: whole(value) for key, value in data.items() if "/shared/" not in key}


def assert_within(old, new):
    """A later release may add fields, and may lose or change none.

    The exceptions are in format.py's `upgraded` methods, with their reasons.
    """
    if isinstance(old, dict):
        if "forgets" in old:
            old = {k: v for k, v in old.items() if k not in ("facts", "forgets")}
            old["calls"] = list(filter(None, [old.pop("call")]))
        if "purpose" in old and "opening" in old:
            new = new | new["extras"]
        for key in old.keys() - {"passing"}:
            assert_within(old[key], new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_within(*pair)
    else:
        assert old == new


def test_the_memory_file_is_written_back_byte_for_byte():
    data = (RELEASED / "memory.json").read_bytes()
    assert file_text(read_facts(data).facts).encode() == data


def test_the_session_export_opens_whole():
    data = (RELEASED / "session.json").read_bytes()
    name, chats = files.read_export(data)
    saved = {
        key: json.dumps(value) for key, value in json.loads(data)["fields"].items()
    }
    assert (name, len(chats["chat"].history.transcript)) == ("Roof claim", 8)
    assert_within(expanded(saved), expanded(to_fields(chats)))


def test_each_database_opens_whole_and_carries_on(backend, storage):
    if backend.redis_url:
        client = redis.Redis.from_url(backend.redis_url)
        for key, value in json.loads(
            (RELEASED / "redis.json").read_text("utf-8")
        ).items():
            if isinstance(value, dict):
                client.hset(key, mapping=value)
            else:
                client.set(key, value)
    else:
        backend.home.mkdir()
        shutil.copy(RELEASED / "database.sqlite3", storage.path)
    workspace = open_workspace(
        replace(backend, retention_hours=10**7, idle_minutes=10**9)
    )
    session_store = workspace.saving.session_store
    assert sorted(info.name for info in session_store.infos()) == [
        "Roof claim",
        "Roof claim (Compare)",
        "Roof claim (Overview)",
        "Roof claim at turn 12",
    ]
    for info in session_store.infos():
        _, chats, saved = session_store.load(info.id)
        assert_within(expanded(saved), expanded(to_fields(chats)))
    assert Work(storage, "wren").done() == {("01-stateless", "First")}
    assert stored_tips(workspace.work) == ("Read each document first.",)
    assert (len(said(tell(workspace, "One more."))), workspace.saving.problem) == (
        9,
        "",
    )


def test_the_cost_exports_of_that_session_are_the_same():
    lanes = {
        "chat": files.read_export((RELEASED / "session.json").read_bytes())[1][
            "chat"
        ].history
    }
    assert_within(
        json.loads((RELEASED / "cost.json").read_bytes()),
        json.loads(cost.to_json(lanes, cost.PRICES)),
    )

    def rows(data):
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))

    today = cost.to_csv(cost.calls_table(lanes, cost.PRICES))
    assert_within(rows((RELEASED / "cost.csv").read_bytes()), rows(today))


def test_the_lessons_scripts_and_case_open(tmp_path, monkeypatch):
    with zipfile.ZipFile(RELEASED / "course.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.setattr(script, "FOLDER", tmp_path / "lessons" / "scripts")
    paths = sorted(tmp_path.glob("lessons/course/*.toml"))
    cells = [len(read_lesson(path.stem, path.read_bytes()).cells) for path in paths]
    assert cells == [path.read_text("utf-8").count("[[cell]]\n") for path in paths]
    assert (len(cells), len(script.load_script("secret_code").lines)) == (14, 4)
    (folder,) = tmp_path.glob("casework/cases/*")
    listed = (folder / "manifest.csv").read_text("utf-8").splitlines()[1:]
    assert [each.id for each in load_case(folder).documents] == [
        line.split(",")[0] for line in listed
    ]


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind is not dict])
def test_no_field_of_a_saved_value_is_left_out_of_its_format(kind):
    # An imported conversation is not a session.
    imported_only = {"speaker", "day", "tool", "call_id", "place"}
    assert {f.name for f in fields(kind) if f.compare} - imported_only == {
        name.rstrip("_") for name in MODELS[kind].model_fields
    }


def test_no_part_of_the_history_is_left_out():
    saved = {"transcript", *format.LISTS, *format.State.model_fields}
    assert saved == {
        "settings",
        "has_a_ledger",
        *(each.name for each in fields(History)),
    }


def test_half_a_character_pair_from_a_server_is_saved():
    chat = chat_with()
    chat.responder.next["reply"].append("Cut short \ud83d")
    chat.send("Hi.")
    chats = {"chat": ChatState(chat.history, chat.settings)}
    assert from_fields(to_fields(chats)) == chats
