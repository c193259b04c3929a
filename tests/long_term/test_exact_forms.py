"""With no model, code reads a few exact forms and guesses at nothing."""

import pytest

from memory.long_term.extraction.by_form import NO_MODEL
from memory.long_term.overruling import can_remember, remember_anyway
from memory.long_term.wording import as_sentence
from tests.support.fakes import NOW, chat_with, lines, on_disk, say

STORED = {
    "my name is mary-jane o'neil": ["name: mary-jane o'neil"],
    "My name is Zoe\u0308.": ["name: Zoë"],
    "My name is प्रिया.": ["name: प्रिया"],
    "My name is Will.": ["name: Will"],
    "My name is Priya and I’m vegetarian.": ["name: Priya", "diet: vegetarian"],
    "i live in new york": ["city: new york"],
    "I work as a data engineer.": ["job: data engineer"],
    "I'm allergic to tree nuts.": ["allergy: tree nuts"],
    "I prefer detailed answers.": ["explanation style: detailed"],
    "My favorite color is teal.": ["favourite colour: teal"],
    "Remember that the exam is on 4 May.": ["note: the exam is on 4 May"],
    "Can you remember that I live in Lyon?": ["city: Lyon"],
    "My name is Alex and the secret code is 'red-fox'.": ["name: Alex"],
}


@pytest.mark.parametrize("message", STORED)
def test_an_exact_form_is_stored(store, message):
    say(chat_with(store=store), message)
    assert lines(store) == STORED[message]


@pytest.mark.parametrize(
    "message",
    [
        "My name is not Ines.",
        "I'm Kurdish.",
        "We moved to Postgres in March.",
        "I live in a small flat.",
        "He wrote 'my name is Ishmael'.",
        "Me llamo Lucía y vivo en Sevilla.",
    ],
)
def test_any_other_statement_says_that_no_model_is_reading(store, message):
    (declined,) = say(chat_with(store=store), message).learned.declined
    assert (lines(store), declined.reason) == ([], NO_MODEL)


@pytest.mark.parametrize("message", ["I am vegetarian?", "```\nmy name is root\n```"])
def test_a_question_or_code_is_not_stored_and_gets_no_remark(store, message):
    learned = say(chat_with(store=store), message).learned
    assert (learned.edits, learned.declined) == ((), ())


@pytest.mark.parametrize(
    ("message", "secret"),
    [
        ("Hi! My name is Bo and my PIN is 9876.", "9876"),
        ("Remember that my card is 4111 1111 1111 1111.", "4111"),
        ("Remember that sk-abcdef0123456789 opens everything.", "abcdef"),
        ("Remember that the shop is mysql://root:tulip@db.test/shop.", "tulip"),
        ("Remember that the code to the garage is 5082.", "5082"),
        ("Don't save this. I live in Graz.", "Graz"),
    ],
)
def test_a_secret_that_has_a_form_never_reaches_the_disk(store, message, secret):
    learned = say(chat_with(store=store), "I live in Oslo.", message).learned
    assert secret not in on_disk(store)
    assert any(secret in declined.words for declined in learned.declined)


def test_secrets_can_be_let_in_to_show_the_risk(store):
    say(chat_with(store=store, keep_secrets=True), "My password is hunter22.")
    assert lines(store) == ["note: My password is hunter22."]


def test_remember_this_keeps_the_words_and_works_once(store):
    (declined,) = say(chat_with(store=store), "I am not vegan").learned.declined
    assert can_remember(declined, store.load(), NOW)
    for _ in range(2):
        remember_anyway(declined, "", store, NOW)
    assert [as_sentence(fact) for fact in store.load()] == [
        "The user said: I am not vegan"
    ]
    assert not can_remember(declined, store.load(), NOW)


def test_the_naive_rules_go_wrong_in_front_of_the_class(store):
    chat = chat_with(store=store, extractor="naive")
    say(chat, "My name is Priya and I am learning Python")
    assert lines(store)[0] == "name: Priya and I am learning Python"


def test_asking_the_model_says_when_there_is_none(store):
    learned = say(chat_with(store=store, extractor="model"), "I'm Bo.").learned
    assert "cannot be asked" in learned.warning
