"""The tracer, what-if and the costs, all through the real engine."""

import csv
import io
import json
from dataclasses import replace

import pytest

from memory.activities.insight import cost, what_if
from memory.activities.insight.gauges import readings, repeats
from memory.activities.insight.tracer import from_the_store, trace, verdict
from memory.config import load_config
from memory.models.quote import QuoteResponder
from memory.runtime.jobs import ALL_LANES
from memory.runtime.leaving_out import Part, parts_of
from memory.runtime.script import fillers
from memory.settings import Settings
from tests.support.fakes import chat_with, facts_of, say, tagged, text_of
from tests.support.workspaces import open_workspace, tell

TELL, ASK = "Booking is KV-2291", "What is the booking?"


def judge(chat, phrase="kv-2291"):
    found = verdict(chat.history, len(chat.history.transcript), phrase)
    return found.sent, found.used, found.reason, found.failed


def test_sent_and_used():
    chat = chat_with(QuoteResponder())
    say(chat, TELL, ASK)
    assert judge(chat) == (True, True, "sent and used", "")


def test_sent_but_ignored():
    chat = chat_with()
    say(chat, TELL, ASK)
    assert judge(chat) == (True, False, "sent but ignored", "the model")


def test_never_said():
    chat = chat_with()
    say(chat, "Booking is KV-22910", ASK)
    assert judge(chat) == (False, False, "never said", "")


def test_dropped_from_the_window():
    chat = chat_with()
    say(chat, TELL, *tagged(5), ASK)
    assert judge(chat) == (
        False,
        False,
        "too old to send. It left the window at turn 4",
        "session memory",
    )


def test_after_ten_refreshes_the_tracer_shows_the_one_that_lost_the_code():
    chat = chat_with(strategy="summarize", guard=False)
    chat.responder.next["summary"].extend(["- Booking KV-2291"] * 3)
    say(chat, TELL, *tagged(21), ASK)
    assert len(chat.history.summaries) > 10
    assert judge(chat) == (
        False,
        False,
        "lost when the summary was written, at turn 9",
        "session memory",
    )


def test_stored_but_not_selected(store):
    store.update(lambda _: facts_of({"reference": "KV-2291"}))
    chat = chat_with(store=store, send_facts="relevant")
    say(chat, ASK)
    assert judge(chat) == (
        False,
        False,
        "saved, but not chosen for this request",
        "the long-term store",
    )


def test_answered_without_support():
    chat = chat_with(max_turns=0)
    chat.responder.next["reply"].extend(["Noted.", "It is KV-2291."])
    say(chat, TELL, ASK)
    assert judge(chat) == (False, True, "answered without support", "the model")


@pytest.mark.parametrize(
    ("reply", "value"),
    [("It is AB-1234.", "AB-1234"), ("1. It is in New York.", "New York")],
)
def test_an_invented_value_is_marked(reply, value):
    chat = chat_with(max_turns=0)
    chat.responder.next["reply"].extend(["Noted.", reply])
    say(chat, TELL, ASK)
    assert verdict(chat.history, 2, "KV-2291").invented[0] == value


def test_the_grid_follows_a_phrase_from_place_to_place():
    chat = chat_with(strategy="summarize", max_turns=1, refresh_every=4)
    say(chat, "Hi.", TELL, *tagged(3))
    chat.settings = replace(chat.settings, strategy="trim")
    chat.responder.next["reply"].append("Was it  KV-2291?")
    say(chat, *tagged(2))
    places = ["unsaid", "question", "window", "waiting", "summary", "gone", "reply"]
    assert list(trace(chat.history, "kv-2291", 10).values()) == places


def test_an_answer_from_the_store_is_pointed_out(store):
    chat = chat_with(QuoteResponder(), store, max_turns=0)
    exchange = say(chat, "My name is Bo.", "Nice day?", "What is my name?")
    assert (
        [fact.line for fact in from_the_store(exchange)],
        trace(chat.history, "bo", 1),
    ) == (
        ["name: Bo"],
        {3: "facts"},
    )
    chat.settings = replace(chat.settings, max_turns=1)
    # This time the window had it too.
    assert from_the_store(say(chat, "My name, again?")) == []


def test_what_if_asks_again_without_touching_the_conversation():
    chat = chat_with(QuoteResponder())
    say(chat, TELL, *tagged(2), ASK, "Said later.")
    before = chat.history
    for strategy in ("full", "summarize"):
        call = what_if.under_strategy(what_if.rewind(chat, 4), ASK, strategy)
        assert ("KV-2291" in call.answer.text, "later" in text_of(call.context)) == (
            True,
            False,
        )
    assert chat.history is before
    assert [turn.question for turn in chat.history.transcript][3:] == [
        ASK,
        "Said later.",
    ]


def test_what_if_removes_one_block_and_the_server_still_takes_the_request(server):
    chat = chat_with(server.responder(), strategy="full")
    context = say(chat, *tagged(4)).call.context
    removed = []
    for part in (Part("instructions", ""), parts_of(context)[1]):
        call = what_if.without_part(what_if.rewind(chat, 4), context, part)
        removed.append(
            [
                line
                for kind, line in what_if.request_changes(context, call.context)
                if kind != "kept"
            ]
        )
    assert removed[0] == [f"system: {chat.settings.instructions}"]
    assert sorted(removed[1]) == ["assistant: Noted.", "user: Here is T2X."]


def test_totals_equal_the_sum_of_the_calls_that_the_server_received(server):
    workspace = tell(open_workspace(load_config(server.env)), "/use extractor=model")
    workspace.chat.add_lane(Settings(strategy="full"))
    lanes = tell(workspace, *tagged(6), view=ALL_LANES).chat.lanes
    histories = {lane.settings.strategy: lane.history for lane in lanes}
    calls = cost.calls_table(
        histories, {"talker": cost.Price(1e6, 1e6), "summarizer": cost.Price(1e6, 1e6)}
    )

    assert cost.grand_total(calls) == (len(server.bodies), sum(server.billed))
    assert len(server.bodies) == 6 + 3 * 6 + 2
    assert calls[~calls["shared"]]["dollars"].sum() == sum(server.billed)
    assert (
        cost.cumulative(calls).groupby("lane")["tokens"].last().sum()
        == calls["dollars"].sum()
    )


@pytest.mark.parametrize("strategy", ["trim", "summarize"])
def test_break_even_is_where_a_lane_really_passes_a_full_lane(strategy):
    chats = {name: chat_with(strategy=name) for name in ("full", strategy)}
    for chat in chats.values():
        say(chat, *fillers(40, []))
    totals = cost.cumulative(
        cost.calls_table({name: chat.history for name, chat in chats.items()}, {})
    )
    by_turn = totals.pivot(index="turn", columns="lane", values="tokens")
    assert cost.savings(chats[strategy].history) == list(
        by_turn["full"] - by_turn[strategy]
    )
    assert (
        cost.break_even(chats[strategy].history)
        == by_turn[by_turn[strategy] >= by_turn["full"]].index.max() + 1
    )
    assert cost.break_even(chats["full"].history) is None


def test_exports_keep_text_as_text():
    chat, said = chat_with(), ["=1+1", "+1", "-1", "@x", " =2", 'a,"b"\né']
    say(chat, *said)
    lanes = {"A": chat.history}
    rows = csv.DictReader(
        io.StringIO(
            cost.to_csv(cost.calls_table(lanes, {})).decode("utf-8-sig"), newline=""
        )
    )
    assert [row["question"] for row in rows] == [
        f"'{text}" for text in said[:5]
    ] + said[5:]
    assert [
        c["request"]["input"][-1]["content"]
        for c in json.loads(cost.to_json(lanes, {}))["calls"]
    ] == said


def test_the_gauges():
    chat = chat_with(strategy="full")
    say(
        chat,
        "My policy is KX-48213.",
        "My room is 4B.",
        "Any news?",
        "As I said, my policy number is KX-48213.",
    )
    before, last = (
        exchange.call.context.tokens for exchange in chat.history.exchanges[-2:]
    )
    growth, used, latency, repeated = readings(chat.history, 4 * last)
    assert (growth, used, repeated) == (
        pytest.approx(100 * (last - before) / before),
        25,
        25,
    )
    assert (latency, repeats(chat.history)) == (
        chat.history.exchanges[-1].call.seconds,
        [4],
    )


def test_a_quotation_pieced_together_from_the_request_is_not_called_invented():
    chat = chat_with(max_turns=1)
    reply = 'It was "cats purr and dogs bark" or "owls hoot".'
    chat.responder.next["reply"].extend(["Noted.", "Noted.", reply])
    say(chat, TELL, "Cats purr. Dogs bark.", ASK)
    assert verdict(chat.history, 3, "KV-2291").invented == ("owls hoot",)
