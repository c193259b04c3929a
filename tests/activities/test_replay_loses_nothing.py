"""Replay keeps every message of the formats that it lists, and refuses the others."""

import json

import pytest

from memory.cli.answering import answer
from memory.errors import LabError
from memory.history import History
from memory.labs.replay import keeping
from memory.labs.replay.loading import conversations_in
from memory.labs.replay.player import Player
from memory.long_term.file.reader import read_facts
from memory.runtime.worker import Worker
from memory.saving.session_store import scratch_sessions
from memory.short_term import limits
from tests.support.fakes import chat_with


def as_lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def texts(data):
    (choice,) = conversations_in(data)
    return [x.text for turn in choice.read().transcript for x in turn.messages]


def coded(uuid, parent, role, content, **more):
    message = {"role": role, "content": content, **more}
    return {"uuid": uuid, "parentUuid": parent, "sessionId": "s", "message": message}


@pytest.mark.parametrize("order", ["abc", "cba", "bca", "acb"])
def test_parallel_calls_can_finish_in_any_order(order):
    def call(name, parent):
        part = {"type": "tool_use", "id": name, "name": f"tool_{name}", "input": {}}
        return coded(name, parent, "assistant", [part], id="one reply")

    def result(name):
        part = {"type": "tool_result", "tool_use_id": name, "content": f"result {name}"}
        return coded(f"r{name}", name, "user", [part])

    start = [coded("u", None, "user", "Go."), *map(call, "abc", "uab")]
    end = coded("z", f"r{order[-1]}", "assistant", "Done.", id="another")
    read = " ".join(texts(as_lines(*start, *map(result, order), end)))
    assert all(f"tool_{x}" in read and f"result {x}" in read for x in "abc")
    assert read.endswith("Done.")


def test_a_programs_tagged_lines_are_not_the_users_words():
    own = "<bash-input>ls</bash-input>\n<bash-stdout>a.txt</bash-stdout>"
    mixed = "<system-reminder>Be brief.</system-reminder>What is <b>this</b>?"
    data = as_lines(
        coded("1", None, "user", own),
        coded("2", "1", "user", mixed),
        coded("3", "2", "assistant", "A tag."),
    )
    assert texts(data) == ["What is <b>this</b>?", "A tag."]


def test_a_reply_that_is_only_in_output():
    part = {"type": "output_text", "text": "At six."}
    output = [
        {"type": "reasoning", "content": [{"type": "output_text", "text": "Hm."}]},
        {"type": "message", "role": "assistant", "content": [part]},
    ]
    messages = [
        {"role": "user", "content": "When?"},
        {"role": "assistant", "content": "", "output": output},
    ]
    assert texts(as_lines({"chat": {"messages": messages}})) == ["When?", "At six."]


def test_a_failed_call_does_not_split_a_chat():
    said = [
        {"role": role, "content": text}
        for role, text in zip(["user", "assistant"] * 2, "ABCD", strict=True)
    ]

    def call(count):
        reply = {"choices": [{"message": said[count]}]}
        return {"request": {"messages": said[:count]}, "response": reply}

    failed = call(3) | {"response": {"error": {"message": "Overloaded."}}}
    for error in (failed, {"error": "Timed out."}):
        data = as_lines(call(1), error, call(3))
        assert texts(data) == list("ABCD")
        assert "calls that failed: 1" in conversations_in(data)[0].read().remarks


@pytest.mark.parametrize(
    "records",
    [
        [{"mapping": {"1": {"message": {"fragments": [{"content": "Hi."}]}}}}],
        [{"store": {"a": [{"role": "user", "blocks": [{"text": "Hi."}]}]}}],
        [{"type": "item", "payload": {"role": "user", "content": "Hi."}}] * 3,
    ],
)
def test_an_unknown_log_is_refused_by_replay_and_is_no_memory_file(records):
    data = as_lines(*records)
    with pytest.raises(LabError, match="not a format that Replay reads"):
        texts(data)
    with pytest.raises(LabError, match="not a memory file"):
        read_facts(data)


def test_a_question_can_be_removed_for_good():
    player, work = Player(Worker(chat_with())), scratch_sessions().work
    keeping.open_file(player, work, b"User: It is B12.\nAssistant: Fine.", 10**6)
    for line in ("Which gate? => B12", "Why?"):
        keeping.add_question(player, work, line)
    keeping.remove_question(player, work, player.recording.questions[0])
    keeping.restore(player, work)
    assert [each.text for each in player.recording.questions] == ["Why?"]


def test_indexing_stops_when_no_tab_is_open(embed):
    embedded = []

    def counting(texts):
        embedded.extend(texts)
        return embed(texts)

    player = Player(Worker(chat_with()), is_watched=lambda: False)
    player.worker.conversation.find_embed = lambda: counting
    player.open(b"".join(b"User: Line %d.\nAssistant: Yes.\n" % n for n in range(600)))
    assert player.context() is None
    assert player.worker.wait(20)
    assert (len(embedded) < 600, player.worker.error) == (True, "")


def test_a_log_at_the_limit_can_be_asked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRANSCRIPT_TURNS", 1)
    (choice,) = conversations_in(b"User: It is B12.\nAssistant: Fine.")
    chat = chat_with().fork(history=History(choice.read().transcript))
    assert answer("Which gate?", chat, as_json=True)["error"] is None
