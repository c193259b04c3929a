"""What the app does with a model's judgement. benchmarks/judge.py measures how good
the real model's judgement is.
"""

from datetime import datetime, timedelta

import pytest

from memory.long_term.extraction import judge, questions
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.careful import MAX_SENTENCES, TOO_LONG
from memory.long_term.overruling import keep_both, remember_anyway, replace_it
from memory.long_term.wording import as_sentence
from memory.runtime import redo
from tests.support.fakes import FAIL, NOW, chat_with, lines, on_disk, say, text_of
from tests.support.judging import Judging

VOLVO, KIA = "I drive a Volvo.", "I traded it for a Kia."
CARS = {VOLVO: {"car": "Volvo"}, KIA: {"car": "Kia"}}


def values(store):
    return [fact.value for fact in store.load()]


def test_each_fact_is_a_short_value_with_its_clause_and_the_models_probability(store):
    said = "hi, I'm Ola and I tune pianos"
    odds = {"identity": 0.5, "work": 0.33, "general": 0.17}
    model = Judging({said: {"name": "ola", "job": "tune pianos"}}, {said: odds})
    learned = say(chat_with(model, store), said).learned
    assert [(f.key, f.value, f.words, f.confidence) for f in store.load()] == [
        ("name", "Ola", "I'm Ola", 0.83),
        ("job", "tune pianos", "I tune pianos", 0.83),
    ]
    assert [as_sentence(fact) for fact in store.load()] == [
        "The user's name is Ola.",
        "The user's job: tune pianos.",
    ]
    assert [call.context for call in learned.calls] == model.calls("extraction")


@pytest.mark.parametrize(
    "answer", ['{"job": "vet", "job": "poet"}', '{"job": ["vet", "poet"]}']
)
def test_one_sentence_can_give_a_key_two_values(store, answer):
    said = "I am a vet and a poet."
    say(chat_with(Judging({said: answer}), store), said)
    assert lines(store) == ["job: vet", "job: poet"]


@pytest.mark.parametrize("label", ["request", "chat", "temporary", "wish", "general"])
def test_a_message_with_nothing_in_it_takes_one_call_and_gets_no_remark(store, label):
    learned = say(chat_with(Judging(CARS, {VOLVO: label}), store), VOLVO).learned
    assert (values(store), learned.declined, len(learned.calls)) == ([], (), 1)


def test_a_pair_that_the_model_was_unlikely_to_write_is_left_out(store):
    said = "My niece is Pia and is six."
    model = Judging({said: {"niece": "Pia", "age": "six"}}, doubts={"age": 0.4})
    say(chat_with(model, store), said)
    assert lines(store) == ["niece: Pia"]


@pytest.mark.parametrize(("lasting", "stored"), [(1.0, ["car: Volvo"]), (0.6, [])])
def test_an_unlikely_pair_is_stored_only_if_the_label_is_sure(store, lasting, stored):
    labels = {VOLVO: {"owns": lasting, "general": 1 - lasting}}
    model = Judging(CARS, labels, doubts={"car": 0.14})
    learned = say(chat_with(model, store), VOLVO).learned
    assert lines(store) == stored
    assert [each.proposal.value for each in learned.declined] == [VOLVO] * (not stored)


@pytest.mark.parametrize(("label", "key"), [("habit", "habit"), ("work", "job")])
def test_a_job_is_stored_as_a_habit_if_the_label_is_sure_of_that(store, label, key):
    said = "I walk dogs."
    say(chat_with(Judging({said: {"job": "walk dogs"}}, {said: label}), store), said)
    assert lines(store) == [f"{key}: walk dogs"]


@pytest.mark.parametrize(
    ("label", "place", "stored"),
    [
        ("project", "Deno", "project: Deno"),
        ("work", "depot", ""),
        ("home", "Ulm", "city: Ulm"),
    ],
)
def test_a_city_must_agree_with_the_label(store, label, place, stored):
    said = f"We moved to {place}."
    say(chat_with(Judging({said: {"lives_in": place}}, {said: label}), store), said)
    assert "".join(lines(store)) == stored


@pytest.mark.parametrize(
    ("key_odds", "ends", "city"),
    [(0.9, 0.4, "Rome"), (0.6, 0.9, "Rome"), (0.6, 0.6, "Ulm"), (0.9, 0.1, "Ulm")],
)
def test_two_unsure_answers_do_not_replace_a_city(store, key_odds, ends, city):
    first, then = "I live in Ulm.", "I am in Rome."
    facts = {first: {"lives_in": "Ulm"}, then: {"lives_in": "Rome"}}
    model = Judging(facts, ends={(first, then): ends}, doubts={"lives_in": key_odds})
    say(chat_with(model, store), first, then)
    assert lines(store) == [f"city: {city}"]


@pytest.mark.parametrize(
    ("key", "odds", "stored"),
    [
        ("fruit", 0.3, ["allergy: Plums give me a rash"]),
        ("fruit", 0.8, ["fruit: Plums"]),
        ("allergy", 0.3, ["allergy: Plums"]),
        ("illness", 0.3, []),
        ("skip", 0.3, []),
    ],
)
def test_an_allergy_is_not_filed_under_a_guessed_key(store, key, odds, stored):
    said = "Plums give me a rash."
    model = Judging({said: {key: "Plums"}}, {said: "allergy"}, doubts={key: odds})
    say(chat_with(model, store), said)
    assert lines(store) == stored


@pytest.mark.parametrize(
    ("said", "found", "stored"),
    [
        ("If it rains I drive.", {"car": "drive if it rains"}, "If it rains I drive"),
        ("Since May I am a vet.", {"job": "vet since May"}, "vet"),
        ("For now I live in San Jose.", {"lives_in": "San Jose for now"}, "San Jose"),
    ],
)
def test_opening_words_stay_in_a_value_but_not_in_a_job_or_a_city(
    store, said, found, stored
):
    say(chat_with(Judging({said: found}), store), said)
    assert values(store) == [stored]


def test_the_facts_beside_a_name_that_clashes_are_only_offered(store):
    first, then = "My name is Ola.", "My name is Bo and I keep bees."
    facts = {first: {"name": "Ola"}, then: {"name": "Bo", "hobby": "keep bees"}}
    learned = say(chat_with(Judging(facts), store), first, then).learned
    assert lines(store) == ["name: Ola"]
    assert [each.proposal.value for each in learned.declined] == ["Bo", "keep bees"]


@pytest.mark.parametrize(
    ("then", "stored"),
    [
        ("Our depot has moved.", ["city: Ulm", "news: has moved"]),
        ("Our home has moved from Ulm.", ["news: has moved"]),
    ],
)
def test_another_key_ends_a_city_only_if_the_sentence_names_it(store, then, stored):
    first = "I live in Ulm."
    facts = {first: {"lives_in": "Ulm"}, then: {"news": "has moved"}}
    say(chat_with(Judging(facts, ends={(first, then): 0.9}), store), first, then)
    assert lines(store) == stored


def test_a_question_about_oneself_gets_no_remark(store):
    said = "¿Cómo me llamo?"
    model = Judging({said: {"name": "Cómo me llamo"}})
    learned = say(chat_with(model, store), said).learned
    assert (values(store), learned.declined) == ([], ())


@pytest.mark.parametrize(
    ("first", "asked"),
    [("chat", f"Sentence: {VOLVO}"), ("request", f"Sentence: (Listen!) {VOLVO}")],
)
def test_a_fact_is_read_with_the_sentence_before_it_unless_that_is_small_talk(
    store, first, asked
):
    model = Judging(CARS, {"Listen!": first})
    say(chat_with(model, store), f"Listen! {VOLVO}")
    assert model.asked(questions.FACTS) == [asked]


def test_a_fact_is_found_before_a_question(store):
    said = "I keep goats, what do they eat?"
    model = Judging({"I keep goats": {"pet": "goats"}}, {said: "request"})
    say(chat_with(model, store), said)
    assert lines(store) == ["pet: goats"]


@pytest.mark.parametrize("label", ["quote", "wish", "private"])
def test_the_start_of_a_question_is_not_taken_out_of_its_context(store, label):
    said = "I keep goats, is that good English?"
    model = Judging({"I keep goats": {"pet": "goats"}}, {said: label})
    say(chat_with(model, store), said)
    assert lines(store) == []


def test_a_fact_is_found_late_in_a_long_message_and_in_a_long_sentence(store):
    run_on = "and so on " * 40 + VOLVO
    for message in ("Well. " * 15 + VOLVO, run_on):
        store.update(lambda _: ())
        say(chat_with(Judging(CARS), store), message)
        assert lines(store) == ["car: Volvo"]


@pytest.mark.parametrize(
    ("reply", "alone", "stored"),
    [
        ("Hello! What is your name?", "chat", ["name: Oda"]),
        ("Hello!", "chat", []),
        ("Hello! What is your name?", "request", []),
    ],
)
def test_a_short_answer_is_read_with_the_question_before_it(
    store, reply, alone, stored
):
    model = Judging({"(What is your name?) Oda": {"name": "Oda"}}, {"Oda": alone})
    model.next["reply"].append(reply)
    say(chat_with(model, store), "Hi.", "Oda")
    assert lines(store) == stored


def test_a_short_sentence_stands_in_for_a_value_that_the_model_translated(store):
    say(chat_with(Judging({"Tengo gatos.": {"pet": "cats"}}), store), "Tengo gatos.")
    assert lines(store) == ["pet: Tengo gatos"]


@pytest.mark.parametrize(("key", "stored"), [("allergy", ["figs"]), ("illness", [])])
def test_an_allergy_is_kept_even_if_the_judge_takes_it_for_private(store, key, stored):
    said = "I react badly to figs."
    model = Judging({said: {key: "figs"}}, {said: {"private": 0.8, "allergy": 0.2}})
    declined = say(chat_with(model, store), said).learned.declined
    assert (values(store), len(declined)) == (stored, 1 - len(stored))


@pytest.mark.parametrize(
    ("said", "stored"),
    [('Jo wrote "I keep goats".', []), ('I keep "goats".', ["goats"])],
)
def test_a_sentence_in_quotation_marks_is_only_offered(store, said, stored):
    say(chat_with(Judging({said: {"pet": "goats"}}), store), said)
    assert values(store) == stored


def test_the_material_of_a_task_is_only_offered(store):
    said = "Put this in French: I keep goats."
    model = Judging({said: {"pet": "goats"}}, {"Put this in French:": "request"})
    (declined,) = say(chat_with(model, store), said).learned.declined
    assert (lines(store), declined.proposal.value) == ([], "goats")


@pytest.mark.parametrize(("chance", "stored"), [(0.95, ["Kia"]), (0.1, ["Volvo"])])
def test_a_doubtful_sentence_counts_only_if_it_changes_a_fact(store, chance, stored):
    model = Judging(CARS, {KIA: {"owns": 0.2, "general": 0.8}}, {(VOLVO, KIA): chance})
    learned = say(chat_with(model, store), VOLVO, KIA).learned
    assert (values(store), learned.declined) == (stored, ())


def test_a_fact_that_the_judge_is_unsure_of_is_offered_and_not_stored(store):
    model = Judging(CARS, {VOLVO: {"owns": 0.4, "general": 0.6}})
    (declined,) = say(chat_with(model, store), VOLVO).learned.declined
    assert (lines(store), "40% sure" in declined.reason) == ([], True)
    remember_anyway(declined, "", store, NOW)
    assert lines(store) == ["car: Volvo"]


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (Judging(CARS, {VOLVO: {"private": 0.4, "owns": 0.6}}), "private"),
        (Judging({VOLVO: {"lives_in": "Sweden"}}), "did not pick one out"),
    ],
)
def test_what_is_declined_says_why_and_can_be_kept_as_it_was_typed(
    store, model, reason
):
    (declined,) = say(chat_with(model, store), VOLVO).learned.declined
    assert (values(store), reason in declined.reason) == ([], True)
    remember_anyway(declined, "", store, NOW)
    assert values(store) == [VOLVO]


@pytest.mark.parametrize(
    ("label", "messages", "stored"),
    [
        ("pretend", ["Listen.", VOLVO], []),
        ("quote", [f"Listen. {VOLVO}"], []),
        ("quote", ["Listen.", VOLVO], ["Volvo"]),
    ],
)
def test_a_role_play_or_a_quoted_text_is_only_offered(store, label, messages, stored):
    chat = chat_with(Judging(CARS, {"Listen.": label}), store)
    declined = say(chat, *messages).learned.declined
    assert values(store) == stored
    assert ["role-play" in each.reason for each in declined] == [True] * (not stored)


def test_the_reply_comes_before_any_learning(store):
    chat, stored_at_reply = chat_with(Judging(CARS), store), []
    chat.send(VOLVO, lambda _: stored_at_reply.extend(store.load()))
    assert chat.responder.seen[0].purpose == "reply"
    assert (stored_at_reply, values(store)) == ([], ["Volvo"])


def test_a_failure_to_learn_keeps_the_turn_and_says_so(store):
    chat = chat_with(Judging(CARS), store)
    chat.responder.next["extraction"].append(FAIL)
    exchange = say(chat, VOLVO)
    assert (exchange.turn.reply, values(store)) == ("Noted.", [])
    assert exchange.learned.warning.endswith("It timed out.")


@pytest.mark.parametrize(
    ("before", "stored"), [("My bus is 47.", ["bus: 74"]), ("What is 47?", [])]
)
def test_a_correction_needs_a_fact_to_correct_and_takes_its_key(store, before, stored):
    facts = {"My bus is 47.": {"bus": "47"}, "oops, 74": {"number": "74"}}
    ends = {("My bus is 47.", "oops, 74"): 0.9}
    chat = chat_with(Judging(facts, {"oops, 74": "correction"}, ends), store)
    say(chat, before, "oops, 74")
    assert lines(store) == stored


def test_a_correction_with_a_doubtful_label_counts_if_the_second_round_agrees(store):
    said, mended = "I'm Katy.", "typo, Katie"
    facts = {said: {"name": "Katy"}, mended: {"name": "Katie"}}
    labels = {mended: {"chat": 0.7, "correction": 0.3}}
    model = Judging(facts, labels, {(said, mended): 0.9})
    say(chat_with(model, store), said, mended)
    assert lines(store) == ["name: Katie"]
    assert model.asked(questions.FACTS)[-1].splitlines()[-1] == mended


@pytest.mark.parametrize(
    ("label", "stored"),
    [("family", ["son: six"]), ("taste", ["son: six", "hobby: chess"])],
)
def test_an_unsure_later_fact_may_be_the_relatives(store, label, stored):
    said = "My son is six, big on chess"
    facts = {said: {"son": "six", "hobby": "chess"}}
    say(chat_with(Judging(facts, {said: label}, doubts={"hobby": 0.4}), store), said)
    assert lines(store) == stored


@pytest.mark.parametrize("key", ["instruction", "diet"])
def test_a_fact_on_another_subject_never_ends_one_by_itself(store, key):
    old, new = "I work short shifts.", "Short and plain for me."
    facts = {old: {"job": "short shifts"}, new: {key: "plain"}}
    model = Judging(facts, ends={(old, new): 0.95})
    say(chat_with(model, store), old, new)
    assert model.asked(questions.ENDS)
    assert lines(store) == ["job: short shifts", f"{key}: plain"]


@pytest.mark.parametrize("key", ["place", "diet"])
def test_a_correction_passes_over_a_later_fact_on_another_subject(store, key):
    age, city, mended = "My age is 21.", "I live in Ulm.", "oops, my age is 22"
    facts = {age: {"age": "21"}, city: {key: "Ulm"}, mended: {"age": "22"}}
    ends = {(age, mended): 0.9, (city, mended): 0.9}
    model = Judging(facts, {mended: "correction"}, ends)
    say(chat_with(model, store), age, city, mended)
    assert lines(store) == ["age: 22", f"{key}: Ulm"]


def test_a_correction_reaches_a_fact_from_an_earlier_chat(store):
    model = Judging(CARS, {KIA: "correction"}, {(VOLVO, KIA): 0.9})
    for line in (VOLVO, KIA):
        say(chat_with(model, store), line)
    assert lines(store) == ["car: Kia"]


def test_remember_that_stores_the_sentence_before_unless_it_is_private(store):
    labels = {"I am ill.": "private", "Keep that.": "remember"}
    chat = chat_with(Judging(CARS, labels), store)
    for line in ("Bins go out at six.", "I am ill.", VOLVO):
        say(chat, line, "Keep that.")
    assert lines(store) == ["note: Bins go out at six.", "car: Volvo"]


def test_remember_that_after_a_secret_does_not_point_further_back(store):
    chat = chat_with(Judging(labels={"Keep that.": "remember"}), store)
    say(chat, "Nice day.", "My PIN is 9876. Keep that.")
    assert lines(store) == []


def test_a_dictated_line_is_a_clean_fact_or_else_a_note(store):
    model = Judging({"I keep goats": {"pet": "goats"}}, {"I am ill": "private"})
    told = ("I keep goats", "the pool opens at six", "I am ill")
    say(chat_with(model, store), *(f"Remember that {line}." for line in told))
    assert lines(store) == ["pet: goats", "note: the pool opens at six"]


def changed(store, chance, *, is_measured=True):
    model = Judging(CARS, ends={(VOLVO, KIA): chance})
    model.judges_changes = is_measured
    chat = chat_with(model, store)
    (edit,) = say(chat, VOLVO, KIA).learned.edits
    return chat, edit


def test_a_fact_that_is_ended_moves_to_history_and_keep_both_brings_it_back(store):
    _, edit = changed(store, 0.99)
    assert (values(store), store.load()[0].history[0].value) == (["Kia"], "Volvo")
    for _ in range(2):
        store.update(lambda facts: keep_both(edit, facts))
        assert values(store) == ["Volvo", "Kia"]


@pytest.mark.parametrize(("chance", "is_measured"), [(0.3, True), (0.99, False)])
def test_in_doubt_both_are_kept_and_replace_it_is_offered(store, chance, is_measured):
    _, edit = changed(store, chance, is_measured=is_measured)
    assert values(store) == ["Volvo", "Kia"]
    for _ in range(2):
        store.update(lambda facts: replace_it(edit, facts))
        assert (values(store), store.load()[0].history[0].value) == (["Kia"], "Volvo")


@pytest.mark.parametrize(
    ("key", "first", "then", "count"),
    [
        ("allergy", "milk", "figs", 2),
        ("allergy", "milk and eggs", "not milk now", 2),
        ("allergy", "milk", "not milk now", 1),
        ("pet", "cat called Miso", "cat called Udon", 2),
        ("pet", "cat called Miso", "Miso died", 1),
    ],
)
def test_one_of_several_is_ended_only_by_words_that_name_it(
    store, key, first, then, count
):
    said = [f"Well {first}.", f"Well {then}."]
    facts = {said[0]: {key: first}, said[1]: {key: then}}
    chat = chat_with(Judging(facts, ends={tuple(said): 1.0}), store)
    (edit,) = say(chat, *said).learned.edits
    assert (len(values(store)), values(store)[-1]) == (count, then)
    assert bool(edit.proposal.may_replace) == (count == 2)


@pytest.mark.parametrize(
    ("old_key", "new_key"),
    [
        ("name", "instruction"),
        ("name", "hobby"),
        ("job", "instruction"),
        ("pet", "job"),
    ],
)
def test_a_fact_on_another_subject_is_not_offered_for_replacement(
    store, old_key, new_key
):
    said = ("I'm Ola.", "Always be brief.")
    facts = {said[0]: {old_key: "Ola"}, said[1]: {new_key: "be brief"}}
    chat = chat_with(Judging(facts, ends={said: 1.0}), store)
    (edit,) = say(chat, *said).learned.edits
    assert (values(store), edit.proposal.may_replace) == (["Ola", "be brief"], None)


@pytest.mark.parametrize(
    ("key", "chance", "stored"),
    [
        ("name", 0.9, ["name: Sami"]),
        ("name", 0.1, ["name: Oda"]),
        ("origin", 0.9, ["name: Oda", "origin: Sami"]),
    ],
)
def test_a_name_gives_way_only_to_a_name_that_corrects_it(store, key, chance, stored):
    facts = {"I'm Oda.": {"name": "Oda"}, "I'm Sami.": {key: "Sami"}}
    say(chat_with(Judging(facts, ends={tuple(facts): chance}), store), *facts)
    assert lines(store) == stored


def test_one_message_cannot_leave_two_cities(store):
    facts = {
        "Ulm is home.": {"lives_in": "Ulm"},
        "Or rather Kiel.": {"lives_in": "Kiel"},
    }
    say(chat_with(Judging(facts), store), " ".join(facts))
    assert lines(store) == ["city: Kiel"]


def test_a_repeat_changes_nothing(store):
    model = Judging(CARS, ends={(VOLVO, VOLVO): 1.0})
    assert say(chat_with(model, store), VOLVO, VOLVO).learned.edits == ()
    assert [(fact.value, fact.history) for fact in store.load()] == [("Volvo", ())]


@pytest.mark.parametrize("chance", [0.0, 0.3, 0.99])
@pytest.mark.parametrize("choice", [lambda _, facts: facts, keep_both, replace_it])
def test_take_back_restores_the_store_whatever_was_chosen(store, chance, choice):
    chat, edit = changed(store, chance)
    cause = chat.history.exchanges[-1].learned.id
    store.update(lambda facts: choice(edit, facts), cause)
    redo.take_back(chat, store)
    assert [(fact.value, fact.history) for fact in store.load()] == [("Volvo", ())]


@pytest.mark.parametrize(
    ("answer", "left"),
    [
        ("city: Leeds", ["nurse"]),
        ("none", ["nurse", "Leeds"]),
        ({"A": 0.5, "B": 0.5}, ["nurse", "Leeds"]),
        ("all", []),
    ],
)
def test_forgetting_takes_only_what_was_meant_and_can_be_taken_back(
    store, answer, left
):
    said = "Nurse here, from Leeds."
    unsure = {"forget": 0.42, "remember": 0.33, "private": 0.25}
    label = "forget" if answer == "all" else unsure
    facts = {said: {"job": "nurse", "lives_in": "Leeds"}}
    chat = chat_with(Judging(facts, {"Olvida eso.": label}, forget=answer), store)
    say(chat, said)
    before = set(lines(store))
    say(chat, "Olvida eso.")
    assert [value.replace("Nurse", "nurse") for value in values(store)] == left
    assert ("Leeds" in on_disk(store)) == ("Leeds" in left)
    redo.take_back(chat, store)
    assert set(lines(store)) == before


@pytest.mark.parametrize(
    ("said", "label", "answer", "left"),
    [
        ("Delete it all.", {"forget": 0.8, "request": 0.2}, "all", ["Volvo"]),
        ("Please forget that.", "remember", "A", []),
    ],
)
def test_a_doubtful_request_to_forget_neither_takes_everything_nor_stores_more(
    store, said, label, answer, left
):
    say(chat_with(Judging(CARS, {said: label}, forget=answer), store), VOLVO, said)
    assert values(store) == left


def test_a_request_to_forget_that_is_withdrawn_forgets_nothing(store):
    chat = chat_with(Judging(CARS, {"No, leave it.": "undo"}), store)
    learned = say(chat, VOLVO, "Forget my car. No, leave it.").learned
    assert len(values(store)) == 1
    assert "change your mind" in learned.declined[0].reason


def test_a_thing_that_is_named_only_to_end_it_is_not_stored_again(store):
    first, then = "I ride a red Vespa.", "I sold the Vespa and got a tandem."
    facts = {first: {"bike": "red Vespa"}, then: {"bike": ["Vespa", "tandem"]}}
    say(chat_with(Judging(facts, ends={(first, then): 0.9}), store), first, then)
    assert values(store) == ["tandem"]


@pytest.mark.parametrize(("task", "kept"), [("", 1), (" Sort them.", 0)])
def test_a_sentence_is_the_material_of_a_task_only_beside_one(store, task, kept):
    said = "I have ten scans."
    labels = {said: {"material": 0.65, "owns": 0.35}, "Sort them.": "request"}
    say(chat_with(Judging({said: {"files": "ten scans"}}, labels), store), said + task)
    assert len(values(store)) == kept


def test_a_pasted_document_costs_a_bounded_number_of_calls(store):
    model, text = Judging(), " ".join(f"This is line {n}." for n in range(200))
    learned = say(chat_with(model, store), text).learned
    assert len(model.calls("extraction")) == MAX_SENTENCES
    assert learned.declined[-1].reason == TOO_LONG


def test_a_plan_is_sent_with_its_date_and_then_expires(store):
    facts = {
        "my dentist visit is tomorrow": {"dentist_visit": "tomorrow"},
        "I run every Sunday": {"routine": "run every Sunday"},
    }
    monday = datetime(2027, 1, 4, 12).astimezone()
    chat = chat_with(Judging(facts), store)
    chat.clock = lambda: monday
    say(chat, *facts)
    wanted = (
        "On Monday 4 January 2027 the user said (dentist visit): tomorrow (date: "
        "Tuesday 5 January 2027)"
    )
    assert wanted in text_of(chat.build_context())
    for days, count in ((1, 2), (2, 1)):
        chat.clock = lambda days=days: monday + timedelta(days=days)
        assert len(chat.select_facts("").sent) == count


def test_the_unchecked_exhibit_stores_what_the_model_wrote_but_no_secret(store):
    facts = {
        "I wish I lived in Peru.": {"city": "Lima"},
        "My password is tulip77.": {"login": "tulip77"},
    }
    model = Judging(facts)
    say(chat_with(model, store, extractor="model"), *facts)
    assert (lines(store), model.asked(questions.LABEL)) == (["city: Lima"], [])


def test_the_labels_can_be_told_apart_by_their_first_letters():
    labels = questions.label("").choices
    assert len({label[:3] for label in labels}) == len(labels)


def test_the_local_model_gives_real_odds_for_the_allowed_words(local):
    asking = Asking(local, lambda: None)
    # With the judge's prompt, this is more than the model's limit for a chat.
    judge.ask_round(asking, [questions.label("Hello" + " there" * 60)])
    (call,) = asking.calls
    assert sum(call.answer.odds.values()) == pytest.approx(1, abs=0.01)
    assert call.answer.text == max(call.answer.odds, key=call.answer.odds.get)


def test_some_odds_of_a_wish_are_enough_to_hold_a_fact_back(store):
    model = Judging(CARS, {VOLVO: {"owns": 0.75, "wish": 0.25}})
    (declined,) = say(chat_with(model, store), VOLVO).learned.declined
    assert "43%" in declined.reason
    assert lines(store) == []


def test_a_liking_for_a_kind_of_answer_is_a_style_that_an_instruction_can_end(store):
    old, new = "I like short answers.", "From now on give long answers."
    facts = {old: {"likes": "short answers"}, new: {"instruction": "long answers"}}
    chat = chat_with(Judging(facts, {old: "style"}, {(old, new): 0.95}), store)
    say(chat, old)
    assert lines(store) == ["explanation style: short answers"]
    say(chat, new)
    assert lines(store) == ["instruction: long answers"]
