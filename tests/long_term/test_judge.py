"""What the app does with a model's judgement. benchmarks/judge.py measures how good
the real model's judgement is.
"""

from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.long_term.extraction.careful import MAX_SENTENCES, TOO_LONG
from memory.long_term.extraction.judge import copied_parts
from memory.long_term.overruling import keep_both, remember_anyway, replace_it
from memory.runtime import redo
from tests.support.fakes import FAIL, NOW, chat_with, lines, on_disk, say, text_of
from tests.support.judging import Judging

VOLVO, KIA = "I drive a Volvo.", "I traded it for a Kia."


def values(store):
    return [fact.value for fact in store.load()]


def test_the_users_words_are_stored_with_the_models_probability(store):
    said = "Toco el violín."
    model = Judging({said: {"fact": 0.83, "chat": 0.17}}, {said: "Violin: I play it"})
    learned = say(chat_with(model, store), said).learned
    (fact,) = store.load()
    assert (fact.key, fact.value, fact.confidence) == ("violin", said, 0.83)
    assert [call.context for call in learned.calls] == model.calls("extraction")


def test_general_knowledge_is_offered_and_not_stored_until_the_user_asks(store):
    model, said = Judging(), "The pool opens at six."
    model.general = [said]
    chat = chat_with(model, store)
    (declined,) = say(chat, said).learned.declined
    assert (values(store), declined.proposal.value) == ([], said)
    model.kinds["Keep that."] = "remember"
    say(chat, "Keep that.")
    assert values(store) == [said]


@pytest.mark.parametrize("said", ["I'm Oda.", "Don't call me Rob."])
def test_words_about_a_name_are_sent_as_the_users_and_assert_no_name(store, said):
    say(chat_with(Judging(keys={said: f"name: {said}"}), store), said)
    (fact,) = store.load()
    assert fact.sentence == f"The user said: {said} (That is about the user's name.)"


def test_the_reply_comes_before_any_learning(store):
    chat, stored_at_reply = chat_with(Judging(), store), []
    chat.send(VOLVO, on_turn=lambda _: stored_at_reply.extend(store.load()))
    assert chat.responder.seen[0].purpose == "reply"
    assert (stored_at_reply, values(store)) == ([], [VOLVO])


def test_a_failure_to_learn_keeps_the_turn_and_says_so(store):
    chat = chat_with(Judging(), store)
    chat.responder.next["extraction"].append(FAIL)
    exchange = say(chat, VOLVO)
    assert (exchange.turn.reply, values(store)) == ("Noted.", [])
    assert exchange.learned.warning.endswith("It timed out.")


def test_a_sentence_with_two_facts_is_cut_where_the_model_says(store):
    said = "Soy Ana y toco el piano."
    say(
        chat_with(Judging(keys={said: "name: Soy Ana\npiano: toco el piano"}), store),
        said,
    )
    assert lines(store) == ["name: Soy Ana", "piano: toco el piano"]


@given(
    st.lists(st.tuples(st.text(max_size=8), st.text("ab ,.", max_size=8))),
    st.text("ab ,.", min_size=1),
)
def test_no_answer_of_the_model_can_put_words_in_the_users_mouth(keyed, sentence):
    parts = copied_parts(keyed, sentence)
    assert parts
    assert all(part.key and part.words and part.words in sentence for part in parts)


@pytest.mark.parametrize(
    ("odds", "reason"),
    [
        ({"chat": 0.9, "fact": 0.1}, "nothing lasting"),
        ({"private": 0.9, "fact": 0.1}, "private"),
    ],
)
def test_what_is_declined_says_why_and_can_be_remembered(store, odds, reason):
    learned = say(chat_with(Judging({VOLVO: odds}), store), VOLVO).learned
    (declined,) = learned.declined
    assert (values(store), reason in declined.reason) == ([], True)
    remember_anyway(declined, store, NOW)
    assert values(store) == [VOLVO]


def test_a_role_play_is_not_stored(store):
    model = Judging({"Let us play.": "chat"}, links={"I am a pirate.": "pretend"})
    learned = say(chat_with(model, store), "Let us play.", "I am a pirate.").learned
    assert (values(store), "role-play" in learned.declined[0].reason) == ([], True)
    assert learned.calls[-1].context.question.startswith("First: Let us play.")


@pytest.mark.parametrize(
    ("before", "stored"), [("My bus is 47.", ["bus: oops, 74"]), ("What is 47?", [])]
)
def test_a_correction_needs_a_fact_to_correct_and_takes_its_key(store, before, stored):
    kinds = {"oops, 74": "chat", "What is 47?": "chat"}
    model = Judging(kinds, {before: "bus: 47"}, links={"oops, 74": "correction"})
    say(chat_with(model, store), before, "oops, 74")
    assert lines(store) == stored


def test_remember_that_stores_the_sentence_before_unless_it_is_private(store):
    kinds = {"Bins go out at six.": "chat", "I am ill.": "private"}
    chat = chat_with(Judging(kinds | {"Keep that.": "remember"}), store)
    say(chat, "Bins go out at six.", "Keep that.", "I am ill.", "Keep that.")
    assert values(store) == ["Bins go out at six."]


def changed(store, chance, *, is_measured=True):
    model = Judging(ends={(VOLVO, KIA): chance})
    model.judges_changes = is_measured
    chat = chat_with(model, store)
    (edit,) = say(chat, VOLVO, KIA).learned.edits
    return chat, edit


def test_a_fact_that_is_ended_moves_to_history_and_keep_both_brings_it_back(store):
    _, edit = changed(store, 0.99)
    assert (values(store), store.load()[0].history[0].value) == ([KIA], VOLVO)
    for _ in range(2):
        store.update(lambda facts: keep_both(edit, facts))
        assert values(store) == [VOLVO, KIA]


@pytest.mark.parametrize(("chance", "is_measured"), [(0.3, True), (0.99, False)])
def test_in_doubt_both_are_kept_and_replace_it_is_offered(store, chance, is_measured):
    _, edit = changed(store, chance, is_measured=is_measured)
    assert values(store) == [VOLVO, KIA]
    for _ in range(2):
        store.update(lambda facts: replace_it(edit, facts))
        assert (values(store), store.load()[0].history[0].value) == ([KIA], VOLVO)


@pytest.mark.parametrize(
    ("first", "then", "count", "is_offered"),
    [
        ("I'm allergic to milk.", "I'm allergic to figs.", 2, False),
        ("I'm allergic to milk.", "Figs give me a rash.", 2, True),
        ("Milk gives me a rash.", "I'm allergic to figs.", 2, True),
        ("I'm allergic to milk and eggs.", "I'm not allergic to milk now.", 2, True),
        ("I'm allergic to milk.", "Milk is fine now.", 1, False),
    ],
)
def test_an_allergy_is_ended_only_by_words_that_name_it(
    store, first, then, count, is_offered
):
    ends = {(old, then): 1.0 for old in (first, "My allergy is milk.")}
    model = Judging(keys={x: f"allergy: {x}" for x in (first, then)}, ends=ends)
    (edit,) = say(chat_with(model, store), first, then).learned.edits
    assert (len(values(store)), bool(edit.proposal.may_replace)) == (count, is_offered)
    assert values(store)[-1] in then


@pytest.mark.parametrize("chance", [0.0, 0.3, 0.99])
@pytest.mark.parametrize("choice", [lambda _, facts: facts, keep_both, replace_it])
def test_take_back_restores_the_store_whatever_was_chosen(store, chance, choice):
    chat, edit = changed(store, chance)
    store.update(lambda facts: choice(edit, facts))
    redo.take_back(chat, store)
    assert [(fact.value, fact.history) for fact in store.load()] == [(VOLVO, ())]


@pytest.mark.parametrize(
    ("answer", "left"),
    [
        ("city: Leeds", ["nurse"]),
        ("none", ["nurse", "Leeds"]),
        ({"1": 0.5, "2": 0.5}, ["nurse", "Leeds"]),
        ("all", []),
    ],
)
def test_forgetting_takes_only_what_was_meant_and_can_be_taken_back(
    store, answer, left
):
    unsure = {"forget": 0.42, "remember": 0.33, "private": 0.25}
    chat = chat_with(Judging({"Olvida eso.": unsure}, forget=answer), store)
    say(chat, "I work as a nurse.", "I live in Leeds.")
    before = set(lines(store))
    say(chat, "Olvida eso.")
    assert (values(store), "Leeds" in on_disk(store)) == (left, "Leeds" in left)
    redo.take_back(chat, store)
    assert set(lines(store)) == before


def test_a_pasted_document_costs_a_bounded_number_of_calls(store):
    model = Judging({"I like walking far.": "chat"})
    learned = say(chat_with(model, store), "I like walking far. " * 200).learned
    assert len(model.calls("extraction")) == MAX_SENTENCES
    assert learned.declined[-1].reason == TOO_LONG


def test_a_plan_is_sent_with_its_date_and_then_expires(store):
    monday, chat = datetime(2027, 1, 4, 12).astimezone(), chat_with(Judging(), store)
    chat.clock = lambda: monday
    say(chat, "my dentist visit is tomorrow", "I run every Sunday")
    wanted = (
        "On Monday 4 January 2027 the user said: my dentist visit is tomorrow (date: "
        "Tuesday 5 January 2027)"
    )
    assert wanted in text_of(chat.build_context())
    for days, count in ((1, 2), (2, 1)):
        chat.clock = lambda days=days: monday + timedelta(days=days)
        assert len(chat.select_facts("").sent) == count


def test_the_local_model_gives_real_odds_for_the_allowed_words(
    local, store, monkeypatch
):
    monkeypatch.setattr(local, "can_judge", True)
    call = say(chat_with(local, store), "Hello.").learned.calls[0]
    assert sum(call.answer.odds.values()) == pytest.approx(1, abs=0.01)
    assert call.answer.text == max(call.answer.odds, key=call.answer.odds.get)
