"""Every message under the right speaker, and only those that were on screen."""

import json

import pytest

from memory.config import load_config
from memory.errors import LabError
from memory.labs.replay import keeping
from memory.labs.replay.loading import MAX_BYTES
from memory.labs.replay.player import Player
from memory.runtime.worker import Worker
from tests.activities.test_replay import read
from tests.support.fakes import Fake, chat_with
from tests.support.workspaces import open_workspace


def said(data):
    turns = (read(data) if isinstance(data, bytes | str) else data).transcript
    return [f"{m.role[0]} {m.text}" for turn in turns for m in turn.messages]


def as_lines(*values):
    return "\n".join(map(json.dumps, values)).encode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User: a|Model: X1|Assistant: b", "u a|Model: X1,a b"),
        ("User: a|Model: b|User: c|Model: d", "u a,a b,u c,a d"),
        ("Model: GPT|User: a|Assistant: b", "u a,a b"),
        ("Customer: a|Agent: b", "u a,a b"),
        (
            "You said:|a|ChatGPT said:|b|Cook: c|You: d|Cook: e",
            "u a,a b|Cook: c|You: d|Cook: e",
        ),
        (
            "User: a|AI: b|Client: c|Agent: d|Client: e|Agent: f",
            "u a,a b|Client: c|Agent: d|Client: e|Agent: f",
        ),
        ("user: a|agent: b|user: c|agent: d", "u a,a b,u c,a d"),
        ("ana: a|ben: b|ana: c|ben: d", "u a,a b,u c,a d"),
        ("Support: a|Customer: b|Support: c", "a a,u b,a c"),
        ("Tutor: a|Me: b|Tutor: c|Me: d", "a a,u b,a c,u d"),
        ("User: a|Assistant: b|Uesr: c|Assistant: d", "u a,a b,u c,a d"),
        ("User: a|Assistant: b|User: c|Asistant: d", "u a,a b,u c,a d"),
        (
            "User: a|Assistant: b|Users: c|User: d|Assistant: e",
            "u a,a b|Users: c,u d,a e",
        ),
        ("User: a|Assistant: b|Users: c", "u a,a b|Users: c"),
        ("Me: a|Model: b|Qwen: c|Me: d|Qwen: e", "u a|Model: b,a c,u d,a e"),
        ("Ana: a|AI: b|Client: c|Ana: d|AI: e", "u a,a b|Client: c,u d,a e"),
        ("User: a|To: b|AI: c|User: d|To: e", "u a|To: b,a c,u d|To: e"),
        ("राम: a|सीता: b|राम: c|सीता: d", "u a,a b,u c,a d"),
        ("Tu as dit : a|Il a dit : b|Tu as dit : c|Il a dit : d", "u a,a b,u c,a d"),
    ],
)
def test_the_speakers_are_the_labels_that_take_turns(text, expected):
    assert said(text.replace("|", "\n").encode()) == expected.replace("|", "\n").split(
        ","
    )


def test_the_guess_is_shown_and_a_correction_survives_a_restart():
    work = open_workspace(load_config({"PROVIDER": "quote"})).work
    player, later = (Player(Worker(chat_with(Fake()))) for _ in range(2))
    keeping.open_file(player, work, b"Bo: a\nAl: b\nCy: c\nBo: d\nAl: e", MAX_BYTES)
    assert player.recording.sides == {"Bo": "user", "Al": "assistant", "Cy": "text"}
    keeping.set_sides(player, work, {"Bo": "assistant", "Al": "user", "Cy": "user"})
    with pytest.raises(LabError, match="No line starts with a speaker"):
        keeping.set_sides(player, work, {"Bo": "text", "Al": "text"})
    keeping.restore(later, work)
    assert (
        said(later.recording)
        == said(player.recording)
        == ["a a", "u b", "u c", "a d", "u e"]
    )


# An id, its parent, and its speaker. 2 was retried as 3, and 4 was edited into 6.
TREE = [
    "1 0 user",
    "2 1 assistant",
    "3 1 assistant",
    "4 3 user",
    "5 4 assistant",
    "6 3 user",
]


@pytest.mark.parametrize(
    ("id", "parent"),
    [
        ("uuid", "parent_message_uuid"),
        ("uuid", "parentUuid"),
        ("id", "parentId"),
        ("messageId", "parentMessageId"),
    ],
)
def test_only_the_live_branch_of_any_tree_is_read(id, parent):
    nodes = [
        {id: a, parent: b, "sender": c, "text": a} for a, b, c in map(str.split, TREE)
    ]
    assert said(as_lines(*nodes)) == ["u 1", "a 3", "u 6"]
    marked = as_lines({"chat_messages": nodes[::-1], "current_leaf_message_uuid": "5"})
    assert said(marked) == ["u 1", "a 3", "u 4", "a 5"]
    assert read(marked).remarks == ("messages on other branches: 2",)


def test_parallel_results_and_a_deleted_parent_lose_nothing():
    def line(uuid, parent, role, **part):
        return {
            "uuid": uuid,
            "parentUuid": parent,
            "message": {"role": role, "content": [part]},
        }

    log = as_lines(
        line("1", None, "user", text="Look."),
        line("2", "1", "assistant", type="tool_use", id="a", name="ls"),
        line("3", "2", "assistant", type="tool_use", id="b", name="pwd"),
        line("4", "2", "user", type="tool_result", tool_use_id="a", content="files"),
        line("5", "3", "user", type="tool_result", tool_use_id="b", content="home"),
        line("7", "6", "assistant", text="Done."),
    )
    assert len(said(log)) == 6
    assert read(log).remarks == ()


def test_folded_reasoning_is_left_out():
    reply = '<details type="reasoning" done="true">\n<summary>2 s</summary>\n> Hm\n</details>\nb'
    log = as_lines(
        {"role": "user", "content": "a"}, {"role": "assistant", "content": reply}
    )
    assert (said(log), read(log).remarks) == (
        ["u a", "a b"],
        ("pieces of reasoning: 1",),
    )


def test_dated_sessions_are_read_in_the_order_of_their_dates():
    dates = [
        "2023/06/01 (Thu) 09:00",
        "2023/05/20 (Sat) 18:00",
        "2023/05/20 (Sat) 02:21",
    ]
    sessions = [[{"role": "user", "content": word}] for word in "cba"]
    log = as_lines({"haystack_dates": dates, "haystack_sessions": sessions})
    assert said(log) == ["u a", "u b", "u c"]


def test_sharegpts_tool_speakers_are_a_call_and_its_result():
    call = json.dumps({"name": "weather", "arguments": {"city": "Oslo"}})
    parts = {"human": "a", "function_call": call, "observation": "rain", "gpt": "b"}
    log = as_lines(
        {"conversations": [{"from": k, "value": v} for k, v in parts.items()]}
    )
    (turn,) = read(log).transcript
    assert [message.tool or "" for message in turn.messages] == [
        "",
        "call",
        "result",
        "",
    ]
    assert "Oslo" in turn.messages[1].text


@pytest.mark.parametrize("calls", [1, 2])
def test_a_line_may_be_a_request_and_its_response(calls):
    chat = [
        {"role": role, "content": x}
        for role, x in zip(["user", "assistant"] * 2, "abcd", strict=True)
    ]
    lines = [
        [{"messages": chat[:n]}, {"choices": [{"message": chat[n]}]}] for n in (1, 3)
    ]
    assert said(as_lines(*lines[-calls:])) == ["u a", "a b", "u c", "a d"]
