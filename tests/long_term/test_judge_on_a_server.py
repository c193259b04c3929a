"""A server is asked the same questions as the local model, in at most two calls."""

import json

import pytest

from memory.long_term.extraction import questions
from memory.models.responder import raw_request
from tests.support.fakes import chat_with, facts_of, lines, say
from tests.support.server import http_error


def numbered(answers):
    return json.dumps(dict(enumerate(answers, 1)))


def judged(server, store, message, *rounds):
    server.script += ["Noted.", *map(numbered, rounds)]
    return say(chat_with(server.responder(), store), message).learned


def test_two_calls_judge_every_sentence_and_only_the_users_words_are_kept(
    server, store
):
    learned = judged(
        server,
        store,
        "I play the cello. So sleepy. I am ill. I knit.",
        ["habit", "temporary", "private", "habit"],
        [{"Instrument": "Cello"}, {"job": "weaver"}],
    )
    assert lines(store) == ["instrument: cello"]
    assert [each.words for each in learned.declined] == ["I am ill.", "I knit."]
    labels, facts = server.bodies[1:]
    assert [labels, facts] == [raw_request(c.context, c.options) for c in learned.calls]
    assert labels["input"][0]["content"].startswith(questions.LABEL)
    assert facts["input"][0]["content"].startswith(questions.FACTS)
    # OpenAI's strict mode takes no object with free keys.
    assert [each["text"]["format"]["strict"] for each in (labels, facts)] == [
        True,
        False,
    ]


def test_a_message_with_nothing_in_it_takes_one_call(server, store):
    learned = judged(server, store, "Name a fruit.", ["request"])
    assert (len(learned.calls), learned.declined, learned.warning) == (1, (), "")


def test_only_the_judge_is_asked_at_temperature_zero(server, store):
    judged(server, store, "Hello.", ["chat"])
    assert [body.get("temperature") for body in server.bodies] == [None, 0]


def test_a_model_that_refuses_a_temperature_is_not_sent_one_again(server, store):
    refusal = http_error(400, "Unsupported parameter: 'temperature'.")
    server.script += ["Noted.", refusal, numbered(["owns"]), numbered([{"car": "Kia"}])]
    say(chat_with(server.responder(), store), "I have a Kia.")
    assert lines(store) == ["car: Kia"]
    assert ["temperature" in body for body in server.bodies[1:]] == [True, False, False]
    assert server.bodies[-1]["text"]["format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("key", "stored"), [("job", ["job: new"]), ("car", ["car: old", "car: new"])]
)
def test_a_model_that_was_not_measured_replaces_only_a_key_with_one_value(
    server, store, key, stored
):
    store.update(lambda _: facts_of({key: "old"}))
    learned = judged(server, store, "It is new.", ["event"], [{key: "new"}, "update"])
    assert (lines(store), len(learned.calls)) == (stored, 2)
    assert bool(learned.edits[0].proposal.may_replace) == (key == "car")


def test_forgetting_takes_the_lettered_fact(server, store):
    store.update(lambda _: facts_of({"city": "Leeds", "job": "nurse"}))
    judged(server, store, "drop that I live in Leeds", ["forget"], ["A"])
    assert lines(store) == ["job: nurse"]


@pytest.mark.parametrize(
    "answer", ['{"1": ', "{}", '{"1": "bees"}', '{"1": {}}', "Bo.", http_error(400)]
)
def test_a_failure_to_learn_keeps_the_turn_and_says_so(server, store, answer):
    server.script += ["Hello.", *[answer] * 3]
    exchange = say(chat_with(server.responder(), store), "I keep bees.")
    assert (exchange.turn.reply, lines(store)) == ("Hello.", [])
    assert exchange.learned.warning.startswith("This message could not be read")


def test_a_key_that_says_illness_or_repeats_an_answer_is_not_stored(server, store):
    learned = judged(
        server,
        store,
        "I use an inhaler. Big news!",
        ["owns", "event"],
        [{"illness": "use an inhaler"}, {"update": "Big news"}],
    )
    assert lines(store) == []
    assert ["private" in each.reason for each in learned.declined] == [True]
