import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memory.cli import chat as cli
from memory.config import load_config
from tests.support import ROOT
from tests.support.fakes import chat_with, lines
from tests.support.server import http_error
from tests.support.workspaces import everything_in


def memory(*args, stdin=b"", **env):
    env = os.environ | env | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-m", "memory", *args],
        input=stdin,
        capture_output=True,
        env=env,
    )
    assert b"Traceback" not in done.stderr
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def chat(lines, *args, **env):
    _, out, _ = memory("chat", "--json", *args, stdin="\n".join(lines).encode(), **env)
    return [json.loads(line) for line in out.splitlines()]


def test_a_switch_brings_back_what_trim_left_out():
    out = chat(
        [
            "The code is 4471.",
            "a",
            "b",
            "Which code?",
            "/strategy summarize",
            "Which code?",
            "exit",
            "c",
        ]
    )
    assert ["request" in line for line in out] == [True] * 4 + [False, True]
    assert ["4471" in out[i]["reply"] for i in (3, 5)] == [False, True]


def test_facts_survive_a_restart_only_with_a_memory_file():
    chat(["My name is Zoë."], "--memory", "me.json")
    assert "Zoë" in chat(["What is my name?"], "--memory", "me.json")[0]["reply"]
    assert "Zoë" not in chat(["What is my name?"])[0]["reply"]
    assert [
        (r["key"], r["value"]) for r in json.loads(memory("facts", "me.json")[1])
    ] == [("name", "Zoë")]


def test_forget_lists_the_copies_and_erase_removes_them():
    out = chat(
        ["I'm vegan.", "/forget diet", "/erase vegan", "/state"], "--memory", "me.json"
    )
    assert "your message at turn 1" in out[1]["message"]
    assert "I'm [erased]." in out[3]["message"]


def test_a_failed_turn_does_not_end_the_chat(server):
    server.script.append(http_error(401))
    out = chat(["One.", "/nonsense", "Two."], **server.env)
    assert [(bool(line["error"]), line.get("reply")) for line in out] == [
        (True, None),
        (True, None),
        (False, "Noted."),
    ]
    assert [m["content"] for m in out[2]["request"][1:]] == ["Two."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_piped_lines_are_read_however_they_were_saved(encoding):
    _, out, _ = memory(
        "chat", "--json", stdin="I'm Zoë\r\n\r\nBye\r\n".encode(encoding)
    )
    assert [
        json.loads(line)["request"][-1]["content"] for line in out.splitlines()
    ] == ["I'm Zoë", "Bye"]


@pytest.mark.parametrize(
    ("args", "env", "cause"),
    [
        (["facts", "missing.json"], {}, "no such file"),
        (["facts", "."], {}, "could not be opened"),
        (["chat", "--max-turns", "-1"], {}, "or equal to 0"),
        (["chat", "--max-tokens", "0"], {}, "greater than 0"),
        (["chat", "--max-turns", "1", "--max-messages", "2"], {}, "not both"),
        (["chat"], {"REFRESH_EVERY": "often"}, "REFRESH_EVERY"),
        (["chat"], {"PROVIDER": "gpt"}, "PROVIDER"),
        (["chat", "--provider", "openai"], {}, "OPENAI_API_KEY"),
    ],
)
def test_a_refusal_names_its_cause(args, env, cause):
    status, out, err = memory(*args, **env)
    assert (status, out, cause in err) == (1, "", True)


def test_a_flag_beats_the_environment_which_beats_the_file(monkeypatch):
    Path(".env").write_text(
        "MAX_TURNS=8\r\nREFRESH_EVERY=4\r\nMODEL=file\r\nOPENAI_BASE_URL=\r\n", "utf-16"
    )
    monkeypatch.setenv("MAX_TURNS", "6")
    monkeypatch.setenv("MODEL", "environment")
    config = load_config({"MAX_TURNS": 0, "MODEL": None, "PROVIDER": "auto"})
    assert (config.max_turns, config.model, config.refresh_every, config.provider) == (
        0,
        "environment",
        4,
        "local",
    )


def test_an_erase_with_no_session_id_reaches_saved_chats_however_accents_were_typed():
    memory("chat", "--session-id", "a", stdin="It is in Zo\u0308bing.".encode())
    _, out, _ = memory("chat", stdin="/erase Zöbing".encode())
    assert "(id a)" in out
    assert "bing." not in everything_in(load_config())


def test_the_facts_are_in_the_file_when_a_turns_json_line_is_printed(
    store, monkeypatch
):
    stored_at_line = []
    monkeypatch.setattr(cli, "lines", lambda: ["My name is Zoë."])
    monkeypatch.setattr(
        cli, "print", lambda *_, **__: stored_at_line.append(lines(store)), False
    )
    cli.chat(chat_with(store=store), None, as_json=True)
    assert stored_at_line == [["name: Zoë"]]
