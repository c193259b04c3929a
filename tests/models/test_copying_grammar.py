"""The real SmolLM2, held to the words of a sentence."""

import json

import pytest

from memory.extras import COPIED_VALUES, with_extras
from memory.long_term.extraction import judge
from memory.models.caller import ignore
from memory.models.local import copying, sizes

TASK = """Put the sentence into English, as JSON.

Ich habe einen Hund.
Facts: {"pet": "a dog"}

Vivo en Roma.
Facts: {"city": "Rome"}"""


@pytest.mark.parametrize(
    "sentence",
    [
        "Tengo dos gatos.",
        "私は猫が好きです。",
        'My path is "C:\\new", {a}\t[b] | ß 🐈',
        "Ich wohne in München, " + "sehr " * 160 + "gern.",
    ],
    ids=["spanish", "japanese", "marks", "long"],
)
def test_a_model_that_is_asked_to_translate_can_only_copy(local, sentence):
    request = local.one_off("extraction", TASK, sentence, "Facts:")
    answer = local.answer(with_extras(request, schema=COPIED_VALUES), ignore)
    pairs = json.loads(answer.text.removeprefix("Facts:"), object_pairs_hook=list)
    assert len(pairs) == len(answer.odds) > 0
    written = [word for _, value in pairs for word in value.casefold().split()]
    assert all(word in sentence.casefold() for word in written)
    assert all(0 <= odds <= 1 for odds in answer.odds.values())


def copy(local, task, question):
    request = local.one_off("extraction", task, question, "Facts:")
    answer = local.answer(with_extras(request, schema=COPIED_VALUES), ignore)
    return json.loads(answer.text.removeprefix("Facts:"))


def test_a_value_may_leave_out_a_word(local):
    example = 'My cat is called Bo.\nFacts: {"pet": "cat called Bo"}\n\n'
    assert copy(local, example * 3, "My cat is called Bo.") == {"pet": "cat called Bo"}


@pytest.mark.parametrize("opening", ["", "Sentence: ", "Well, "])
def test_a_value_may_go_back_to_the_start_of_its_clause(local, opening):
    said, value = f"{opening}If it rains I drive.", "drive if it rains"
    example = f'{said}\nFacts: {{"habit": "{value}"}}\n\n'
    assert copy(local, example * 3, said) == {"habit": value}


def test_a_value_comes_only_from_the_last_line(local):
    example = 'My name is Jon.\nFacts: {"name": "Jon"}\n\n'
    found = copy(local, example * 3, "My name is Jon.\nPiet")
    assert "Jon" not in found["name"]


def test_a_later_pair_also_bears_the_odds_of_not_stopping():
    written = [
        (' {"a": "x', 1.0),
        ('\\", \\"b\\": \\"', 0.1),  # This only looks like the start of a pair.
        ('",', 0.5),
        (' "c', 0.4),
        ('": ""}', 1.0),
    ]
    assert copying.odds_of_pairs(written) == {"pair 1": 1.0, "pair 2": 0.2}


def test_the_cache_has_room_for_a_judges_prompt_beside_the_largest_request(local):
    spare = sizes.cache_for(sizes.MEDIUM, 2048).at_once - 2048
    local.download.wait()  # SmolLM2 needs more tokens for a text than SmolLM3 does.
    assert max(request.tokens for request in judge.blank_requests(local)) <= spare
