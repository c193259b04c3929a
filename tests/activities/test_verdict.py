"""The verdict on a phrase that is also an everyday word."""

import pytest

from memory.activities.insight.tracer import verdict
from memory.runtime.script import load_script
from tests.support.fakes import chat_with, say

SECRET_CODE = load_script("secret_code")


@pytest.mark.parametrize("code", ["Spain", "secret", "code", "sport", "lemon77"])
@pytest.mark.parametrize(
    ("strategy", "reply", "outcome"),
    [
        ("trim", "I do not know the secret code.", (False, False)),
        ("full", "You never told me a secret code, sorry.", (True, False)),
        ("full", "The secret code is {}.", (True, True)),
    ],
)
def test_a_code_word_that_is_also_an_everyday_word_is_judged_rightly(
    code, strategy, reply, outcome
):
    chat = chat_with(strategy=strategy, long_term=False)
    answers = [
        "Noted.",
        "The capital of Spain is Madrid.",
        "Football is the top sport in Spain.",
        reply.format(code),
    ]
    chat.responder.next["reply"].extend(answers)
    say(chat, *SECRET_CODE.with_phrase(code).lines)
    found = verdict(chat.history, 4, code)
    assert (found.sent, found.used) == outcome
