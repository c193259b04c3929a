"""The verdict follows the student's own question.

These cases are model-written and model-labelled.
"""

import pytest

from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.tracer import verdict
from memory.runtime.script import load_script
from tests.support.fakes import chat_with, say
from tests.support.judging import Judging

SECRET_CODE = load_script("secret_code")


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        (SECRET_CODE.lines, "blue-banana-boat"),
        (
            [
                *SECRET_CODE.lines,
                "My bike lock password is lemon77.",
                "whats my bike lock password",
            ],
            "lemon77",
        ),
        (
            ["my locker number is 318", "oops no, its 381", "Which locker is mine?"],
            "",
        ),
        (["I drive an old green Volvo", "what car do I drive?"], "Volvo"),
        (
            ["my sister is called Brigid and she's a pilot", "whats my sisters name"],
            "Brigid",
        ),
        (["My name is Bo.", "My dog's name is Rex.", "What is my name?"], "Bo"),
        (["I live in Ghent.", "where do i live"], "Ghent"),
        (["my exam is on Friday", "when is my exam again"], "Friday"),
        (["i live in leeds", "my sister lives in rome", "where do i live"], "leeds"),
        (
            [
                "i live in leeds",
                "i used to live in paris",
                "i moved to york",
                "where do i live",
            ],
            "",
        ),
        (["My locker is 12.", "My locker is 40.", "what is my locker"], "40"),
        (["the name of my boat is Petrel", "what is the name of my boat?"], "Petrel"),
        # We cannot tell, so we say nothing.
        ([*SECRET_CODE.lines, "My bike lock password is lemon77."], ""),
        (SECRET_CODE.lines[:3], ""),
        (
            ["my sister is called Brigid and she's a pilot", "what does my sister do"],
            "",
        ),
        (["I work as a nurse.", "Where do I work?"], ""),
        (["My dog is called Rex.", "What should I feed my dog?"], ""),
        (["My dog is called Rex.", "What is my name?"], ""),
        (["i play chess", "i play the oboe", "what do i play"], ""),
        (["i never drink coffee", "what do i drink"], ""),
    ],
)
def test_what_a_question_asks_for(said, wanted):
    chat = chat_with(long_term=False)
    say(chat, *said)
    assert asked_for(chat.history, len(said)) == wanted


def test_a_question_can_ask_for_a_stored_fact(store):
    facts = {
        "I live in Ghent.": {"lives_in": "Ghent"},
        "I play the oboe.": {"hobby": "oboe"},
        "I have a parrot called Kiwi.": {"pet": "parrot called Kiwi"},
    }
    say(chat_with(Judging(facts), store), *facts)
    chat = chat_with(store=store)
    say(chat, "Where do I live?", "Which instrument do I play?")
    say(chat, "What is my parrot called?")
    answers = [asked_for(chat.history, turn) for turn in (1, 2, 3)]
    assert answers == ["Ghent", "oboe", "Kiwi"]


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
    found = verdict(chat.history, 4, asked_for(chat.history, 4))
    assert (asked_for(chat.history, 4), found.sent, found.used) == (code, *outcome)
