"""A server is asked everything in one structured call."""

import json

import pytest

from memory.models.responder import raw_request
from tests.support.fakes import chat_with, facts_of, lines, say
from tests.support.server import http_error


def entry(kind, *facts, stored=()):
    found = [{"key": key, "words": words} for key, words in facts]
    return {"kind": kind, "facts": found, "stored": list(stored)}


def judged(server, store, message, *entries):
    server.script += ["Noted.", json.dumps({"sentences": entries})]
    return say(chat_with(server.responder(), store), message).learned


def test_one_call_judges_every_sentence_and_only_the_users_words_are_kept(
    server, store
):
    learned = judged(
        server,
        store,
        "I play the cello. So sleepy. I am ill. I knit.",
        entry("fact", ("Instrument", "I play the cello")),
        entry("chat"),
        entry("private"),
        entry("fact", ("job", "I am a weaver")),
    )
    assert lines(store) == ["instrument: I play the cello.", "job: I knit."]
    assert [each.words for each in learned.declined] == ["So sleepy.", "I am ill."]
    (call,) = learned.calls
    assert server.bodies[1] == raw_request(call.context, call.options)
    assert server.bodies[1]["text"]["format"]["schema"]["additionalProperties"] is False


def test_a_model_that_was_not_measured_replaces_only_a_key_with_one_value(
    server, store
):
    store.update(lambda _: facts_of({"city": "Leeds", "car": "Volvo"}))
    _, car = judged(
        server,
        store,
        "Home is York now. I got a Kia.",
        entry("fact", ("city", "Home is York now."), stored=[1]),
        entry("fact", ("car", "I got a Kia."), stored=[2, 99]),
    ).edits
    assert lines(store) == [
        "city: Home is York now.",
        "car: Volvo",
        "car: I got a Kia.",
    ]
    assert car.proposal.may_replace.value == "Volvo"


def test_forgetting_takes_the_numbered_fact(server, store):
    store.update(lambda _: facts_of({"city": "Leeds", "job": "nurse"}))
    judged(server, store, "forget where i live", entry("forget", stored=[1]))
    assert lines(store) == ["job: nurse"]


@pytest.mark.parametrize(
    "answer", ['{"sentences": [', '{"sentences": []}', "You are Bo.", http_error(400)]
)
def test_a_failure_to_learn_keeps_the_turn_and_says_so(server, store, answer):
    server.script += ["Hello.", *[answer] * 3]
    exchange = say(chat_with(server.responder(), store), "I keep bees.")
    assert (exchange.turn.reply, lines(store)) == ("Hello.", [])
    assert exchange.learned.warning.startswith("No facts were learned")
