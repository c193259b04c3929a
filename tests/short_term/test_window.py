import pytest

from memory.errors import LabError
from memory.log import Log
from tests.support.fakes import Fake, chat_with, facts_of, say, sent, tagged


def test_trim_forgets_the_code_after_two_turns():
    chat = chat_with(max_turns=2)
    assert "4471" in sent(say(chat, "The code is 4471.", "One.", "Two."))
    assert "4471" not in sent(say(chat, "What is the code?"))


def test_room_for_five_messages_holds_two_whole_turns():
    chat = chat_with(max_turns=None, max_messages=5)
    request = say(chat, *tagged(3), "Next?").call.context.request()
    assert [m.text for m in request[1:]] == [
        "Here is T2X.",
        "Noted.",
        "Here is T3X.",
        "Noted.",
        "Next?",
    ]


def test_every_request_has_the_instructions_once():
    chat = chat_with(instructions="Answer in French", max_turns=1)
    assert [sent(chat.send(line)).count("Answer in French") for line in tagged(5)] == [
        1
    ] * 5


@pytest.mark.parametrize(
    "settings", [{"max_turns": 0}, {"max_messages": 0}, {"strategy": "none"}]
)
def test_a_window_of_zero_sends_nothing(settings):
    assert "Odile" not in sent(say(chat_with(**settings), "I'm Odile", "Who am I?"))


def test_a_budget_alone_sizes_the_window():
    chat = chat_with(max_turns=None, max_tokens=150)
    context = say(chat, *tagged(20)).call.context
    one_more = context.counter.turn(chat.history.transcript[0])
    assert context.tokens <= 150 < context.tokens + one_more


def test_a_budget_caps_a_window_in_turns():
    context = say(chat_with(max_turns=15, max_tokens=120), *tagged(20)).call.context
    assert context.tokens <= 120
    assert 0 < len(context.turns_from("window")) < 15


@pytest.mark.parametrize("strategy", ["none", "full", "trim", "summarize"])
def test_a_paste_over_the_budget_is_refused_and_not_cut(strategy):
    chat = chat_with(strategy=strategy, max_tokens=100)
    with pytest.raises(
        LabError, match=r"is 2,0\d\d tokens .* budget is 100.*shorten the message"
    ):
        chat.send("word " * 2000)
    assert not chat.responder.seen


def test_full_history_overflows_and_says_the_way_out():
    chat = chat_with(Fake(context_limit=150), strategy="full")
    with pytest.raises(LabError, match=r"switch to trim or summarize.*CONTEXT_LIMIT"):
        say(chat, *tagged(20))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("x" * 100_001, "100,000"), (" ", "empty"), ("a\ud800", "valid text")],
    ids=range(3),
)
def test_a_bad_message_is_refused_by_its_cause(text, cause):
    with pytest.raises(LabError, match=cause):
        chat_with().send(text)


def test_the_parts_add_up_and_the_panel_equals_the_request(store):
    store.update(lambda _: facts_of({"name": "Bo", "city": "Oslo", "job": "chef"}))
    context = say(chat_with(store=store, strategy="summarize"), *tagged(5)).call.context
    blocks, request = context.blocks(), context.request()
    assert list(context.tokens_by_source()) == [
        "instructions",
        "facts",
        "summary",
        "waiting",
        "window",
        "question",
    ]
    assert sum(block.tokens for block in blocks) == context.tokens
    assert "\n\n".join(b.text for b in blocks if b.role == "system") == request[0].text
    assert [(b.role, b.text) for b in blocks if b.role != "system"] == [
        (m.role, m.text) for m in request[1:]
    ]


def test_a_saved_request_refers_to_the_transcript_and_does_not_copy_it():
    chat = chat_with(strategy="full")
    say(chat, *tagged(30))
    lists = {
        id(e.call.context.turns_from("window")._items)
        for e in chat.history.exchanges[1:]
    }
    assert len(lists) == 1


def test_forks_do_not_hear_each_other():
    chat = chat_with(strategy="full")
    say(chat, "Shared.")
    left, right = chat.fork(), chat.fork()
    say(left, "Left.")
    say(right, "Right.")
    assert [
        [turn.question for turn in c.history.transcript] for c in (chat, left, right)
    ] == [
        ["Shared."],
        ["Shared.", "Left."],
        ["Shared.", "Right."],
    ]


def test_a_fork_reads_the_store_and_never_writes_it(store):
    chat = chat_with(store=store, max_turns=0)
    say(chat, "My name is Bo.")
    assert "Bo" in sent(say(chat.fork(), "I live in Oslo."))
    assert "Oslo" not in store.place.path.read_text("utf-8")


def test_growing_a_slice_leaves_its_log_alone():
    log = Log("abc")
    assert [
        list(each)
        for each in (log[:1].plus("x"), log[1:].plus("y"), log[:0].plus("z"), log)
    ] == [
        ["a", "x"],
        ["b", "c", "y"],
        ["z"],
        ["a", "b", "c"],
    ]
