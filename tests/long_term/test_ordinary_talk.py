"""Facts from ordinary talk. These cases are model-written and model-labelled."""

from datetime import datetime, timedelta

import pytest

from memory.long_term.second_thoughts import can_remember, remember_anyway
from tests.support.fakes import NOW, chat_with, lines, on_disk, say, text_of

KEPT = {
    "im Dariela, second year biology": [
        "name: Dariela",
        "about: I'm second year biology",
    ],
    "ok so my sister is called Brigid and she's a pilot": [
        "sister: my sister is called Brigid and she's a pilot"
    ],
    "I drive an old green Volvo": ["vehicle: I drive an old green Volvo"],
    "i lift weights , but i never do squats.": [
        "lift: i lift weights",
        "squats: i never do squats",
    ],
    "i dont have a driving licence": ["has: i dont have a driving licence"],
    "When I was a kid, I lived on a boat": [
        "home: When I was a kid, I lived on a boat"
    ],
    "on sundays i go rowing": ["go: on sundays i go rowing"],
    "I was born in Cusco but grew up in Leeds": [
        "origin: I was born in Cusco",
        "origin: I grew up in Leeds",
    ],
    "no one in my family can swim": ["family: no one in my family can swim"],
    "my son goes to college": ["son: my son goes to college"],
    "Tavi is my roommate": ["roommate: Tavi is my roommate"],
    "the colour of our front door is green": [
        "colour: the colour of our front door is green"
    ],
    "i'm 58": ["age: i'm 58"],
    "im scared of moths": ["about: im scared of moths"],
    "my grandad is dead": ["grandad: my grandad is dead"],
    "i believe in ghosts": ["believe: i believe in ghosts"],
    "i knit, what should i make?": ["knit: i knit"],
    "i keep bees and the door code is 4471": ["bees: i keep bees"],
    "i like cats too": ["tastes: i like cats too"],
    "im not allergic to nuts": ["allergy: im not allergic to nuts"],
    "got a new job at the docks": ["has: I got a new job at the docks"],
    "my wife and i sail": ["wife: my wife and i sail"],
    "been learning welsh since may": ["studies: I've been learning welsh since may"],
    "fave band is Queen": ["favourite band: Queen"],
    "im right handed": ["about: im right handed"],
    "i never eat breakfast": ["food: i never eat breakfast"],
    "i work in IT": ["work: i work in IT"],
}
LEFT_OUT = {
    "My landlord sent this. Hello, my name is Bruno. I live in Graz.": "someone else",
    "Translate into French: I live in Tartu.": "someone else",
    "Can you proofread this? I am a keen swimmer. My name is Odile.": "someone else",
    "here's an email from a customer\nI own three shops.": "someone else",
    "Pretend you are a pirate. I have a wooden leg.": "supposed",
    "I use hunter22 as my password": "secret",
    "my pw is lemon77": "secret",
    "i use fluffy123 to log in": "secret",
    "my passwrod is tiger": "secret",
    "i always type 9921 at the atm": "secret",
    "i am a doctor in spanish pls": "someone else",
    "my mate texted me im moving to oslo": "someone else",
    "im gonna grab lunch": "passing",
    "im so exhausted": "passing",
    "I'm making a sandwich": "passing",
    "i just woke up": "passing",
    "i had noodles yesterday": "passing",
    "I had toast for breakfast.": "passing",
    "we skipped lunch": "passing",
    "my laptop is really slow": "passing",
    "i see what you mean": "small talk",
    "i have never been there": "small talk",
    "I need a pasta recipe": "small talk",
    "I think I left it somewhere": "guess",
    "The meeting is on Tuesday": "not about you",
}


@pytest.mark.parametrize("message", KEPT)
def test_a_lasting_statement_is_kept_in_the_users_own_words(store, message):
    say(chat_with(store=store), message)
    assert lines(store) == KEPT[message]


@pytest.mark.parametrize("message", LEFT_OUT)
def test_a_statement_that_is_not_kept_says_why(store, message):
    declined = say(chat_with(store=store), message).learned.declined
    assert lines(store) == []
    assert LEFT_OUT[message] in declined[-1].reason


@pytest.mark.parametrize(
    "message",
    ["hey there", "lol ok", "whats my name", "tell me a joke", "me too", "i see"],
)
def test_what_is_no_statement_gets_no_remark(store, message):
    learned = say(chat_with(store=store), message).learned
    assert (learned.edits, learned.declined) == ((), ())


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        (["my locker number is 318", "oops no, its 381"], ["my locker number is 381"]),
        (["my locker is 318", "no its 381", "sorry, 382"], ["my locker is 382"]),
        (["My locker is 418. Sorry, I mean 520."], ["My locker is 520"]),
        (
            ["my exam is on Monday at 9", "actually make that Thursday"],
            ["my exam is on Thursday at 9"],
        ),
        (
            ["my exam is on the 14th of March", "wait, its the 15th"],
            ["my exam is on the 15th of March"],
        ),
        (["my bus is the 47", "nice day", "74, not 47"], ["my bus is the 74"]),
        (
            ["my gate is B12", "i knit", "no wait, its gate B21"],
            ["my gate is B21", "i knit"],
        ),
        (["I drive a green Volvo", "actually its blue"], ["I drive a blue Volvo"]),
        (["i play the cello", "sorry i meant the viola"], ["i play the viola"]),
        (["I live in Ghent", "oops, I meant Bruges"], ["Bruges"]),
        (["My name is Ann", "no, it's Anne"], ["Anne"]),
        (["my locker is 318", "my locker is now 12"], ["my locker is now 12"]),
        (["i drive a Fiat", "i drive a Kia now"], ["i drive a Kia now"]),
        (["i like jazz", "i dont like jazz any more"], ["i dont like jazz any more"]),
        (["my fav colour is blue", "nah its green"], ["green"]),
        (["i have 2 cats", "i have 3 cats"], ["i have 3 cats"]),
        # None of these corrects anything.
        (["my name is jake", "actually make that funnier"], ["jake"]),
        (["my room is 318", "sorry i meant shorter"], ["my room is 318"]),
        (["i live in leeds", "translate this to french", "i live in paris"], ["leeds"]),
        (["i live in ghent", "no its fine"], ["ghent"]),
        (["i live in ghent", "no its lovely"], ["ghent"]),
        (["i play the cello", "make it shorter"], ["i play the cello"]),
        (["my locker is 318", "whats 7 times 8", "i meant 9"], ["my locker is 318"]),
        (
            ["my locker is 318", "my pin is 1234", "oops no, its 1243"],
            ["my locker is 318"],
        ),
        (
            ["my sister is 12", "my sister is tall"],
            ["my sister is 12", "my sister is tall"],
        ),
        (
            ["I work as a nurse", "my job is stressful"],
            ["nurse", "my job is stressful"],
        ),
        (
            ["my job is stressful", "I work as a nurse"],
            ["my job is stressful", "nurse"],
        ),
    ],
)
def test_corrections_work_as_people_type_them(store, said, stored):
    say(chat_with(store=store), *said)
    assert [fact.value for fact in store.load()] == stored


@pytest.mark.parametrize(
    ("told", "asked"),
    [
        ("i live in ghent", "pls forget where i live"),
        ("i live on a barge", "can u forget where i live thx"),
        ("I drive a Volvo", "forget my car"),
        ("my sister is a pilot", "forget about my sister"),
        ("i never eat olives", "forget that i never eat olives"),
    ],
)
def test_forgetting_works_as_people_type_it(store, told, asked):
    say(chat_with(store=store), told, "i knit", asked)
    assert lines(store) == ["knit: i knit"]
    assert told.split()[-1] not in on_disk(store)


def test_forgetting_spares_what_is_about_someone_else(store):
    say(
        chat_with(store=store),
        "i live in leeds",
        "my sister lives in rome",
        "pls forget where i live",
    )
    say(chat_with(store=store), "i cant swim", "forget that")
    assert lines(store) == ["sister: my sister lives in rome"]


def test_a_denial_ends_when_the_user_says_the_opposite(store):
    say(chat_with(store=store), "im not vegan", "I'm vegan now")
    assert lines(store) == ["diet: vegan"]


def test_a_plan_is_sent_with_its_date_and_then_expires(store):
    monday, chat = datetime(2027, 1, 4, 12).astimezone(), chat_with(store=store)
    chat.clock = lambda: monday
    say(chat, "my dentist visit is tomorrow")
    assert store.load()[0].extra == {"date": "2027-01-05"}
    wanted = (
        "On Monday 4 January 2027 the user said: my dentist visit is tomorrow (date: "
        "Tuesday 5 January 2027)"
    )
    assert wanted in text_of(chat.build_context())

    say(chat, "actually make that Thursday")
    assert store.load()[0].extra == {"date": "2027-01-07"}
    for days, is_sent in ((3, True), (4, False)):
        chat.clock = lambda days=days: monday + timedelta(days=days)
        assert bool(chat.select_facts("", store.load()).sent) == is_sent


@pytest.mark.parametrize(
    "message",
    ["I run every Sunday", "I was born on a Friday", "i work monday to friday"],
)
def test_a_habit_or_the_past_does_not_expire(store, message):
    say(chat_with(store=store), message)
    assert store.load()[0].expires is None


def test_remember_this_keeps_a_negation_and_works_once(store):
    (declined,) = say(chat_with(store=store), "I am not vegan today").learned.declined
    assert can_remember(declined, store.load(), NOW)
    for _ in range(2):
        remember_anyway(declined, store, NOW)
    assert [fact.sentence for fact in store.load()] == ["The user said: I am not vegan"]
    assert not can_remember(declined, store.load(), NOW)


def test_a_pasted_document_is_not_kept_sentence_by_sentence(store):
    learned = say(
        chat_with(store=store), "My name is Bo. " + "I like walking far. " * 200
    ).learned
    assert (lines(store), len(learned.declined)) == (["name: Bo"], 1)
