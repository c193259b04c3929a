"""The real Mem0 on embedded Qdrant."""

import json
import os
import socket
import subprocess
import sys

import pytest

from memory.config import load_config
from memory.errors import LabError
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.reader import read_facts
from memory.long_term.in_mem0.place import InMem0
from memory.runtime import stores
from memory.runtime.classroom import host
from memory.runtime.reach import WholeWorkspace
from memory.saving.erasing import Eraser
from memory.saving.storage.choice import storage_for
from tests.support import FORMATS, ROOT
from tests.support.fakes import chat_with, facts_of, lines, say
from tests.support.workspaces import everything_in, open_workspace, survivors, tell

pytestmark = pytest.mark.usefixtures("embed", "no_connections")


@pytest.fixture
def no_connections(embed, monkeypatch, request):
    """Only the local model's private socket is let through."""
    tried, connect = [], socket.socket.connect

    def guarded(own, to):
        return connect(own, to) if isinstance(to, str) else tried.append(to)

    if "server" not in request.fixturenames:
        monkeypatch.setattr(socket.socket, "connect", guarded)
        monkeypatch.setattr(socket, "getaddrinfo", lambda *to, **_: tried.append(to))
    yield
    assert tried == []


@pytest.fixture
def config():
    return load_config({"STORE": "mem0"})


def test_students_are_kept_apart_and_forgetting_reaches_mem0s_history(config):
    wren = tell(open_workspace(config), "I live in Ghent.", "I live in Porto.")
    other = tell(open_workspace(config, "other"), "I live in Lima.", "I live in Cusco.")
    assert lines(open_workspace(config).store) == ["city: Porto"]
    assert wren.store.load()[0].history[0].value == "Ghent"
    tell(wren, "/forget city")
    assert any("your message" in place for place in survivors(wren))
    WholeWorkspace(wren).erase(Eraser(wren.fact_review.forgotten))
    stored = everything_in(config)
    assert [city in stored for city in ("Ghent", "Porto", "Lima")] == [
        False,
        False,
        True,
    ]
    assert lines(other.store) == ["city: Cusco"]
    from mem0.memory import telemetry

    assert telemetry.MEM0_TELEMETRY is False


def test_a_fact_deleted_in_the_editor_can_still_be_forgotten_after_a_restart(config):
    tell(open_workspace(config), "I live in Ghent.", "/reset").store.update(
        lambda _: ()
    )
    assert "Ghent" in everything_in(config)
    tell(open_workspace(config), "/forget Ghent")
    assert "Ghent" not in everything_in(config)


def test_facts_move_to_mem0_and_back_with_nothing_lost():
    workspace = open_workspace(config := load_config())
    released = next((FORMATS / "released").glob("memory*.json")).read_bytes()
    many = facts_of({f"box_{n}": {"holds": [n, None]} for n in range(70)})
    facts = workspace.store.update(lambda _: read_facts(released).facts + many)
    for kind in ("mem0", "json"):
        stores.move(config, workspace.saving.session_store, workspace.store, kind)
        store = open_workspace(config).store
        assert (store.load(), isinstance(store.place, InMem0)) == (
            facts,
            kind == "mem0",
        )
    assert FactFile(InMem0(config, "wren")).load() == ()


def test_the_order_of_the_file_and_undo_hold(config):
    store = FactFile(InMem0(config, "wren"))
    facts = store.update(lambda _: facts_of({"a": "x", "b": "y", "c": "z"}))
    store.update(lambda facts: facts[::-1][:2])
    assert lines(FactFile(InMem0(config, "wren"))) == ["c: z", "b: y"]
    store.undo()
    assert FactFile(InMem0(config, "wren")).load() == facts


def test_a_second_process_is_told_why_it_cannot_open_it(config, monkeypatch):
    tell(open_workspace(config), "I live in Ghent.")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    command = [sys.executable, "-m", "memory", "chat", "--store", "mem0"]
    done = subprocess.run(command, input="Hi\n", text=True, capture_output=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "embedded Qdrant allows one" in done.stderr


def test_wiping_a_class_reaches_mem0(config):
    tell(open_workspace(config), "I live in Ghent.")
    host.wipe(config, storage_for(config))
    assert "Ghent" not in everything_in(config)


@pytest.mark.filterwarnings("ignore:Failed to obtain server version")
def test_a_qdrant_server_that_is_not_one_is_named(server):
    config = load_config({"QDRANT_URL": server.url.removesuffix("/v1")})
    with pytest.raises(LabError, match="QDRANT_URL"):
        FactFile(InMem0(config, "wren")).load()


def test_mem0s_own_prompt_is_a_call_that_can_be_inspected(server, store):
    found = [{"text": "User has a greyhound"}, {"text": "User's password is hunter22"}]
    server.script += ["Noted.", json.dumps({"memory": found})]
    store.update(lambda _: facts_of({"city": "Ghent"}))
    chat = chat_with(server.responder(), store, extractor="mem0")
    request = say(chat, "I adopted a greyhound.").learned.calls[0].context.request()
    assert (len(request[0].text) > 30_000, "Ghent" in request[1].text) == (True, True)
    assert [m["content"] for m in server.bodies[1]["input"]] == [
        m.text for m in request
    ]
    assert lines(store) == ["city: Ghent", "memory: User has a greyhound"]

    chat.use(server.responder(CONTEXT_LIMIT="2048"))
    assert "too long for the model" in say(chat, "And a cat.").learned.warning


def test_a_fact_that_is_taken_back_leaves_mem0s_private_files(config):
    tell(open_workspace(config), "My name is Wren.", "I live in Ghent.", "/undo")
    files = [path for path in (config.home / "mem0").rglob("*") if path.is_file()]
    saved = b"".join(path.read_bytes() for path in files)
    assert (b"Wren" in saved, b"Ghent" in saved) == (True, False)
    assert os.name == "nt" or (config.home / "mem0").stat().st_mode & 0o077 == 0


def test_mem0_asks_for_json_and_an_answer_in_prose_is_an_error(server, store):
    server.script += ["Noted.", "The user has a greyhound."]
    chat = chat_with(server.responder(), store, extractor="mem0")
    assert "not the JSON" in say(chat, "I adopted a greyhound.").learned.warning
    assert server.bodies[1]["text"] == {"format": {"type": "json_object"}}
