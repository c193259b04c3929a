"""Whatever the model answers, a value is a stretch of the user's own sentence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.long_term.extraction.copying import copied, whole

texts = st.text("ab 猫,.'-", max_size=30)


@given(st.lists(st.tuples(st.text(max_size=8), texts), max_size=4), texts)
def test_no_answer_of_the_model_can_put_words_in_the_users_mouth(pairs, sentence):
    for fact in copied(pairs, sentence):
        assert fact.key
        assert fact.value
        assert fact.value in fact.words
        assert fact.words in sentence


@pytest.mark.parametrize(
    ("sentence", "given_value", "stored"),
    [
        ("i'm ZOË", "Zoë", "ZOË"),
        ("My son Theo is four.", "Theo, four", "Theo is four"),
        ("I eat no red meat.", "eat red meat", "eat no red meat"),
        ("I don’t ski.", "don't ski", "don’t ski"),
        ("I'm a non-smoker.", "smoker", "non-smoker"),
        ("I write C++.", "C++", "C++"),
        ("The budget is €4,000.", "€4,000", "€4,000"),
        ("Mail me at kit@example.org.", "kit@example.org", "kit@example.org"),
        ("私の名前はゆきです。", "ゆき", "ゆき"),
        ("我住在成都，很好。", "成都。", "成都"),
        ("मेरा नाम प्रिया है।", "प्रिया", "प्रिया"),
        ("Tengo dos gatos.", "two cats", None),
        ("My room is 2140.", "214", None),
        ("I live in Ulm.", "...", None),
    ],
)
def test_a_value_is_copied_from_the_sentence(sentence, given_value, stored):
    values = [fact.value for fact in copied([("topic", given_value)], sentence)]
    assert values == ([stored] if stored else [])


def test_a_fact_that_the_model_cut_in_two_is_joined_again():
    pairs = [("game", "chess"), ("day", "every Friday")]
    (fact,) = copied(pairs, "I play chess every Friday.")
    assert (fact.key, fact.value) == ("game", "chess every Friday")


def test_a_sentence_is_never_a_name():
    said = "hi I'm Ola and I tune pianos"
    assert copied([("name", said)], said) == []


def test_a_city_is_the_users_only_if_the_model_says_that_they_live_there():
    pairs = [("lives_in", "Ulm"), ("city", "Rome")]
    found = copied(pairs, "I live in Ulm and often visit Rome.")
    assert [(fact.key, fact.value) for fact in found] == [
        ("city", "Ulm"),
        ("place", "Rome"),
    ]


def test_what_the_model_sets_aside_is_not_a_fact():
    pairs = [("skip", "which van"), ("Job", "florist")]
    (fact,) = copied(pairs, "I'm a florist, which van is best?")
    assert (fact.key, fact.value, fact.words) == ("job", "florist", "I'm a florist")


@pytest.mark.parametrize(
    "sentence", ["Soy Ana y vivo en Quito.", "ana from quito", "我叫Ana住在Quito。"]
)
def test_the_words_of_one_fact_never_hold_the_value_of_another(sentence):
    name, city = copied([("lives_in", "Quito"), ("name", "Ana")], sentence)
    assert "quito" not in name.words.lower()
    assert "ana" not in city.words.lower()


def test_a_long_phrase_is_not_an_age():
    sentence = "I am 31 years old, a first year nursing student in Graz"
    pairs = [("age", "31 years old"), ("age", "first year nursing student in Graz")]
    assert [each.value for each in copied(pairs, sentence)] == ["31 years old"]


@pytest.mark.parametrize(
    ("sentence", "value"),
    [("¿Dónde vivo?", "Dónde vivo"), ("Sag mal, wie heiße ich?", "wie heiße ich")],
)
def test_a_question_is_not_its_own_answer(sentence, value):
    assert copied([("name", value)], sentence) == []
    assert whole([("pet", "unknown")], sentence) == []


@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        ("where do i live", False),
        ("Who am I", False),
        ("New York", True),
        ("ulm", True),
    ],
)
def test_a_whole_sentence_is_a_city_only_if_it_looks_like_an_answer(sentence, is_kept):
    assert bool(copied([("lives_in", sentence)], sentence)) == is_kept


@pytest.mark.parametrize(
    ("sentence", "value", "names"),
    [
        ("Odile here.", "Odile here", ["Odile"]),
        ("I'm Odile btw", "Odile btw", ["Odile"]),
        ("oops, Odile with an e", "Odile with an e", ["Odile"]),
        ("What is my name", "What is my name", []),
        ("¿Quién soy?", "Quién soy", []),
    ],
)
def test_a_name_ends_with_its_capitals_but_a_question_is_no_name(
    sentence, value, names
):
    assert [fact.value for fact in copied([("name", value)], sentence)] == names


@pytest.mark.parametrize(
    ("value", "key"),
    [
        ("old mill by a river", "home"),
        ("salt lake city", "city"),
        ("a village near Ulm", "city"),
    ],
)
def test_a_description_of_a_home_is_not_a_city(value, key):
    (fact,) = copied([("lives_in", value)], f"we live in {value}")
    assert fact.key == key


@pytest.mark.parametrize(
    ("given_name", "stored"),
    [
        ("Bo's sister", []),
        ("bo’s sister", []),
        ("O'Neil here", ["O'Neil"]),
        ("Jean-Luc speaking", ["Jean-Luc"]),
        ("Zoë by the way", ["Zoë"]),
    ],
)
def test_a_name_is_only_the_name(given_name, stored):
    found = copied([("name", given_name)], f"Hello, this is {given_name}.")
    assert [fact.value for fact in found] == stored
