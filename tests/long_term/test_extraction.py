"""The careful rules. These cases are model-written and model-labelled."""

import pytest

from tests.support.fakes import chat_with, lines, on_disk, say

STORED = {
    "My name is Priya and I am learning Python": [
        "name: Priya",
        "studies: I am learning Python",
    ],
    "hi, my name's jean-luc": ["name: jean-luc"],
    "My name is Ana de la Cruz, nice to meet you!": ["name: Ana de la Cruz"],
    "Please call me Dr. Okafor from now on.": ["name: Dr. Okafor"],
    "I go by Kit these days": ["name: Kit"],
    "Hello! I’m Søren.": ["name: Søren"],
    "My name is Zoe\u0308.": ["name: Zoë"],
    "My name is प्रिया.": ["name: प्रिया"],
    "My name is Will.": ["name: Will"],
    "My name is not Ann, it's Anne.": ["name: Anne"],
    "As a vegan, I avoid honey.": ["diet: vegan", "avoid: I avoid honey"],
    "Please keep it brief from now on.": ["explanation style: brief"],
    "I'm Bo, a nurse living in Oslo.": ["name: Bo", "job: nurse", "city: Oslo"],
    "I'm vegetarian, what can I cook?": ["diet: vegetarian"],
    "I've been vegan for ten years.": ["diet: vegan"],
    "I'm vegan and I follow a gluten-free diet": [
        "diet: vegan",
        "dietary restriction: gluten-free",
    ],
    "I'm lactose intolerant": ["dietary restriction: lactose intolerant"],
    "I live in a flat in Berlin": ["city: Berlin"],
    "Keep your answers short, please.": ["explanation style: short"],
    "I prefer detailed, technical explanations.": ["explanation style: detailed"],
    "I love C++ and hate mornings": [
        "favourite language: C++",
        "tastes: I hate mornings",
    ],
    "My favorite programming language is Go.": ["favourite language: Go"],
    "My favourite book is The Secret Garden.": ["favourite book: The Secret Garden"],
    "My favourite food is fish and chips because it is cheap": [
        "favourite food: fish and chips"
    ],
    "Teal is my favourite colour.": ["favourite colour: Teal"],
    "I live in Rio de Janeiro with my partner.": ["city: Rio de Janeiro"],
    "i live in new york": ["city: new york"],
    "We just moved to Porto last week.": ["city: Porto"],
    "I used to live in Leeds but now I live in York.": [
        "home: I used to live in Leeds",
        "city: York",
    ],
    "I work as a data engineer at a bank.": ["job: data engineer"],
    "I'm a primary school teacher.": ["job: primary school teacher"],
    "I'm allergic to sesame, eggs and tree nuts.": [
        "allergy: sesame",
        "allergy: eggs",
        "allergy: tree nuts",
    ],
    "I have a severe peanut allergy.": ["allergy: peanut"],
    "I have a cat named Miso who hates rain.": ["cat name: Miso"],
    "My dog's name is Rex.": ["dog name: Rex"],
    "Remember that the exam is on 4 May.": ["note: the exam is on 4 May"],
    "Can you remember that I live in Lyon?": ["city: Lyon"],
    "My name is Alex and the secret code is 'red-fox'.": ["name: Alex"],
}
NOTHING = [
    "My name is hard to spell.",
    "My name is not important.",
    "Call me later.",
    "Call me a taxi.",
    "I'm OK.",
    "I am vegetarian?",
    "I'm vegan, am I?",
    "Translate this: I am vegetarian.",
    "He wrote 'my name is Ishmael'.",
    "Suppose I live in Mars, and I work as a pilot.",
    "I'm vegan. Just kidding!",
    "I'm vegetarian today.",
    "I think I'm allergic to dust.",
    "My dog is hungry.",
    "My favourite mug is broken.",
    "Remember that time we met?",
    "Remember to be polite.",
    "Remember my wifi is hunter2",
    "Remember that my locker combination is 31-07-19.",
    "Remember that the door code is 4471.",
    "Remember that sk-abcdef0123456789 opens everything.",
    "Remember that hunter22 is my wifi password.",
    "```\nmy name is root\n```",
]


NO_PRECISE_KEY = [
    "I'm not allergic to nuts.",
    "I don't like Python.",
    "I'm Canadian.",
    "I'm Sam's brother.",
    "My sister is vegetarian.",
    "I live in fear.",
    "I live in a small flat.",
    "I moved to Linux.",
    "I'm a terrible driver.",
    "I work as a team with them.",
    "I want to work as a vet.",
]


@pytest.mark.parametrize("message", NO_PRECISE_KEY)
def test_what_only_looks_like_a_precise_fact_is_kept_as_it_was_said(store, message):
    say(chat_with(store=store), message)
    assert [(fact.type, fact.value) for fact in store.load()] == [
        ("statement", message[:-1])
    ]


@pytest.mark.parametrize("message", STORED)
def test_the_rules_store_what_was_said(store, message):
    say(chat_with(store=store), message)
    assert lines(store) == STORED[message]


@pytest.mark.parametrize("message", NOTHING)
def test_when_unsure_the_rules_store_nothing(store, message):
    say(chat_with(store=store), message)
    assert lines(store) == []


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("Do you think I am vegetarian?", "question"),
        ('My friend said "I am vegetarian".', "quotation"),
        ("If so I am vegan.", "supposed"),
        ("My name is not Ines.", "negated"),
        ("My password is hunter22.", "secret"),
        ("I'm tired.", "passing"),
        ("Maybe I'm allergic to dust.", "guess"),
    ],
)
def test_what_is_declined_says_why(store, message, reason):
    (declined,) = say(chat_with(store=store), message).learned.declined
    assert reason in declined.reason
    assert declined.words in message


def test_a_fact_keeps_only_its_own_words(store):
    say(chat_with(store=store), "Hi! My name is Bo and my PIN is 9876.")
    assert store.load()[0].words == "My name is Bo"
    assert "PIN" not in on_disk(store)


def test_secrets_can_be_let_in_to_show_the_risk(store):
    say(chat_with(store=store, keep_secrets=True), "My password is hunter22.")
    assert lines(store) == ["password: hunter22"]


def test_the_naive_rules_go_wrong_in_front_of_the_class(store):
    say(
        chat_with(store=store, extractor="naive"),
        "My name is Priya and I am learning Python",
    )
    assert lines(store)[0] == "name: Priya and I am learning Python"
