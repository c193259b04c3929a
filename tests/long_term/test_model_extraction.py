import json

import pytest

from tests.support.fakes import chat_with, lines, say
from tests.support.server import http_error


def found(key, value, words, confidence=0.9, lasting=True):
    return {
        "key": key,
        "value": value,
        "words": words,
        "confidence": confidence,
        "lasting": lasting,
        "negated": False,
    }


def test_the_models_facts_are_checked_against_the_users_words(server, store):
    facts = [
        found("Instrument", "cello", "I play the cello"),
        found("city", "Vienna", "I play the cello"),
        found("job", "cellist", "I am a cellist"),
        found("skill", "badly", "badly", confidence=0.3),
        found("mood", "sleepy", "sleepy", lasting=False),
        found("pin", "4471", "PIN 4471"),
    ]
    server.script.append(json.dumps({"facts": facts}))
    chat = chat_with(server.responder(), store, extractor="model")
    learned = say(chat, "I play the cello, badly. So sleepy. PIN 4471").learned
    assert lines(store) == ["instrument: cello"]
    assert [d.reason.split()[-1] for d in learned.declined] == [
        "that.",
        "that.",
        "30%).",
        "remark.",
        "secret.",
    ]
    assert server.bodies[0]["text"]["format"]["schema"]["additionalProperties"] is False
    assert [logged.call.context.purpose for logged in chat.history.calls] == [
        "extraction",
        "reply",
    ]


@pytest.mark.parametrize(
    "answer", ['{"facts": [{"key"', "Sure! You are Bo.", http_error(400)]
)
def test_a_failed_extraction_warns_and_the_turn_goes_on(server, store, answer):
    server.script.append(answer)
    exchange = say(
        chat_with(server.responder(), store, extractor="model"), "My name is Bo."
    )
    assert (exchange.turn.reply, lines(store)) == ("Noted.", [])
    assert exchange.learned.warning.startswith("No facts were learned")


def test_other_responders_say_that_they_cannot_extract(store):
    assert (
        "cannot be asked"
        in say(chat_with(store=store, extractor="model"), "I'm Bo.").learned.warning
    )
