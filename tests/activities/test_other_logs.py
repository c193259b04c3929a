"""One chat, as other tools save it."""

import io
import json
import zipfile

import pytest

from memory.labs.replay.loading import conversations_in

SAID = ["My hive has 9 frames.", "That is a full box.", "And in winter?", "Feed them."]
ROLES = ["user", "assistant"] * 2
PLAIN = [
    {"role": role, "content": text} for role, text in zip(ROLES, SAID, strict=True)
]


def each(shape, user="user", assistant="assistant"):
    return [
        shape(who, text) for who, text in zip([user, assistant] * 2, SAID, strict=True)
    ]


def lines(items):
    return "\n".join(map(json.dumps, items))


def tree(texts, **more):
    nodes = {
        str(n): {
            "parent": str(n - 1),
            "message": {"author": {"role": role}, "content": {"parts": [text]}},
        }
        for n, (role, text) in enumerate(zip(ROLES, texts, strict=True))
    }
    return [{"title": "Bees", "mapping": nodes, **more}]


def zipped(name, data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, data)
        archive.writestr("report.html", "")
    return buffer.getvalue()


def read(log):
    data = log if isinstance(log, str | bytes) else json.dumps(log)
    (choice,) = conversations_in(data if isinstance(data, bytes) else data.encode())
    return choice.read()


def call(n):
    return {
        "request": {"messages": PLAIN[:n]},
        "response": {"choices": [{"message": PLAIN[n]}]},
    }


MARKED = 'That is a \ue200entity\ue202["thing", "full box"]\ue201.\ue200cite\ue202turn0\ue201'
LOGS = {
    "API log": lines([call(1), call(3)]),
    "Anthropic": {"system": "Be kind.", "messages": PLAIN[:3], "response": PLAIN[3]},
    "Claude.ai": [
        {"chat_messages": each(lambda w, t: {"sender": w, "text": t}, "human")}
    ],
    "Claude Code": lines(
        [
            {"type": "summary", "summary": "Bees"},
            *({"type": m["role"], "message": m} for m in PLAIN),
            {"type": "user", "isSidechain": True, "message": PLAIN[0]},
        ]
    ),
    "Gemini": {
        "contents": each(
            lambda w, t: {"role": w, "parts": [{"text": t}]}, "user", "model"
        )
    },
    "LangChain": each(lambda w, t: {"type": w, "data": {"content": t}}, "human", "ai"),
    "LangChain's dumps": each(
        lambda w, t: {
            "lc": 1,
            "type": "constructor",
            "kwargs": {"type": w, "content": t},
        },
        "human",
        "ai",
    ),
    "ShareGPT": {
        "conversations": each(lambda w, t: {"from": w, "value": t}, "human", "gpt")
    },
    "Open WebUI": {
        "chat": {
            "messages": [],
            "history": {
                "currentId": "3",
                "messages": {
                    str(n): m | {"parentId": str(n - 1)} for n, m in enumerate(PLAIN)
                },
            },
        }
    },
    "SillyTavern": lines(
        [{"user_name": "Me"}, *each(lambda w, t: {"is_user": w, "mes": t}, True, False)]
    ),
    "LongMemEval": [
        {"question": "Frames?", "haystack_sessions": [PLAIN[:2], PLAIN[2:]]}
    ],
    "a cut-off line": lines(PLAIN) + '\n{"role": "user", "con',
    "think tags": [
        *PLAIN[:3],
        {"role": "assistant", "content": "<think>Hm</think>Feed them."},
    ],
    "ChatGPT's marks": tree([SAID[0], MARKED, *SAID[2:]], current_node="gone"),
    "a zip in a zip": zipped(
        "Conversations_1.zip", zipped("conversations.json", json.dumps(tree(SAID)))
    ),
    "two names": "\n".join(each("{}: {}".format, "Ana Ruiz", "Bo")),
    "pasted from an app": "\n".join(each("{} said\n{}".format, "You", "Gemini")),
    "labels that change": "User: {}\nAssistant: {}\nHuman: {}\nAI: {}".format(*SAID),
    "colours": "\n".join(each("\x1b[1m{}:\x1b[0m {}".format)),
}


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_it_is_read_whole_and_in_order(log):
    recording = read(log)
    messages = [message for turn in recording.transcript for message in turn.messages]
    assert [(m.role, m.text) for m in messages] == list(zip(ROLES, SAID, strict=True))
    assert recording.contents == "4 messages in 2 turns"


def test_a_dialogue_inside_a_reply_stays_in_it_and_the_speakers_are_named():
    draft = "Try:\n" + "You: Hello.\nBot: Hi.\n" * 3
    recording = read(
        f"User: Write a script.\nAssistant: {draft}User: Thanks.\nAssistant: Sure."
    )
    assert [turn.reply for turn in recording.transcript] == [draft.strip(), "Sure."]
    assert recording.speakers.startswith("“User” is the user")


def test_one_over_long_message_costs_only_its_middle():
    recording = read([{"role": "user", "content": "a" + "x" * 200_000 + "z"}, PLAIN[1]])
    question = recording.transcript[0].question
    assert (question[0], question[-1], len(question) <= 100_000) == ("a", "z", True)
    assert "100,000" in recording.remarks[0]


def test_anthropics_tool_result_is_part_of_the_turn_that_called_it():
    use = {"type": "tool_use", "id": "t", "name": "scale", "input": {"hive": 1}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "31 kg"}
    log = [
        PLAIN[0],
        {"role": "assistant", "content": [use]},
        {"role": "user", "content": [result]},
    ]
    (turn,) = read([*log, PLAIN[1]]).transcript
    assert [m.tool for m in turn.messages] == ["", "call", "result", ""]
    assert '{"hive": 1})\n(Tool result: 31 kg)' in turn.reply


def test_a_canvas_is_part_of_the_reply():
    log = tree([SAID[0], json.dumps({"name": "n", "content": "Dear bees"}), *SAID[2:]])
    log[0]["mapping"]["1"]["message"]["recipient"] = "canmore.create_textdoc"
    assert read(log).transcript[0].reply == "Dear bees"
