import re
from dataclasses import replace

import pytest

from memory.errors import LabError
from memory.models.caller import Caller
from memory.models.quote import QuoteResponder
from memory.runtime import commands
from memory.short_term.guard.statements import (
    most_code_like,
    statements,
)
from memory.short_term.summarizer import edited
from tests.support.fakes import FAIL, Fake, chat_with, say, sent, tagged, text_of

FILLERS = [f"What about topic {letter}?" for letter in "abcdefghijklmnopqrstuvwxyz"]


def summarizing(*summaries, responder=None, **settings):
    chat = chat_with(responder, strategy="summarize", **settings)
    if summaries:
        chat.responder.next["summary"].extend(summaries)
    return chat


def test_the_summary_carries_the_code_at_question_four():
    exchange = say(
        summarizing(responder=QuoteResponder()),
        "The code is 4471.",
        *FILLERS[:2],
        "What is the code?",
    )
    assert "4471" in exchange.call.context.request()[0].text
    assert "4471" in exchange.turn.reply


@pytest.mark.parametrize("failure", [FAIL, "", " \n- \n", "- They live in Atlantis."])
def test_a_failed_summary_keeps_the_old_one_and_tries_again(failure):
    chat = summarizing(
        "- They said hello.",
        failure,
        max_turns=1,
        refresh_every=1,
        guard="Atl" in str(failure),
    )
    say(chat, "Hello?", "Can 418 be a locker?", "Still there?")
    assert chat.history.summary.notes == ("They said hello.",)
    assert "not refreshed" in chat.history.warning
    assert "418" in sent(say(chat, "And now?"))
    assert (chat.history.summary.covers, chat.history.warning) == (3, "")


@pytest.mark.parametrize(
    ("responder", "guard"),
    [(Fake, True), (QuoteResponder, True), (QuoteResponder, False)],
)
def test_sixty_turns_make_one_flat_summary_within_the_cap(responder, guard):
    chat = summarizing(responder=responder(), max_summary_tokens=120, guard=guard)
    say(chat, *tagged(60))
    assert all(
        chat.responder.counter.text(summary.text) <= 120
        for summary in chat.history.summaries
    )
    assert chat.history.summary.covers >= 56
    assert text_of(chat.build_context()).count("Notes on") == 1


def test_the_cadence_is_steady_and_each_turn_is_summarized_once():
    chat = summarizing(max_turns=10, refresh_every=4)
    say(chat, *tagged(30))
    assert [summary.after_turn for summary in chat.history.summaries] == [
        11,
        15,
        19,
        23,
        27,
    ]
    read = [
        n
        for call in chat.responder.calls("summary")
        for n in re.findall(r"User: Here is T(\d+)X", call.question)
    ]
    assert read == [str(n) for n in range(1, 18)]


def test_a_reset_leaves_nothing_of_the_summary():
    chat = summarizing()
    say(chat, "My cat is Brindle", *FILLERS[:3])
    assert "Brindle" in chat.history.summary.text
    commands.run(commands.parse("/reset"), chat)
    assert "Brindle" not in sent(say(chat, "What is my cat?"))


def test_waiting_turns_are_summarized_early_when_they_would_overflow_the_budget():
    chat = summarizing(max_turns=1, refresh_every=50, max_tokens=170)
    for n, line in enumerate(tagged(12), 1):
        exchange = chat.send(line)
        assert exchange.call.context.tokens <= 170
        assert all(f"T{earlier}X" in sent(exchange) for earlier in range(1, min(n, 8)))
    assert chat.history.summaries


def test_a_late_switch_catches_up_in_pieces_that_fit():
    chat, progress = chat_with(Fake(context_limit=400)), []
    say(chat, "Booking is KV-2291.", *FILLERS, *FILLERS)
    assert chat.switch(replace(chat.settings, strategy="summarize"))
    chat.use(caller=Caller(on_progress=progress.append))
    chat.refresh()
    calls = chat.responder.calls("summary")
    assert len(progress) == len(calls) > 1
    assert max(call.tokens for call in calls) <= 400
    assert chat.history.summary.covers == 51
    assert "KV-2291" in chat.history.summary.text


def test_one_turn_longer_than_the_model_is_read_in_parts():
    chat = chat_with(max_turns=0)
    say(chat, "Is it raining? " * 150 + "My seat is T9X. " + "Is it snowing? " * 150)
    chat.responder, chat.settings = (
        Fake(context_limit=300),
        replace(chat.settings, strategy="summarize"),
    )
    chat.refresh()
    assert max(call.tokens for call in chat.responder.seen) <= 300
    assert (chat.history.summary.covers, "T9X" in chat.history.summary.text) == (
        1,
        True,
    )


def test_widening_the_window_sends_both_the_summary_and_its_turns():
    chat = summarizing()
    say(chat, *tagged(5))
    chat.switch(replace(chat.settings, max_turns=10))
    assert text_of(chat.build_context()).count("T1X") == 2


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("Booking is KV-2291", "KV-2291"),
        ("The motto is 'slow and steady'.", "slow and steady"),
        ("I'm allergic to cashews, keep that in mind.", "cashews"),
        ("my password is swordfish", "swordfish"),
        ("Can you remember that my seat is 14?", "14"),
        ("We land at 09:45 in Łódź.", "Łódź"),
    ],
)
def test_the_guard_carries_a_value_through_ten_lossy_refreshes(line, value):
    chat = summarizing()
    say(chat, line, *FILLERS[:22])
    assert len(chat.history.summaries) > 10
    assert all(value in summary.carried[0].quoted for summary in chat.history.summaries)


def test_the_guard_carries_nothing_that_the_notes_kept():
    chat = summarizing("- The user's name is Alex\n- The secret code is 'red-fox'")
    say(
        chat,
        "My name is Alex and the secret code is 'red-fox'. Please remember this.",
        *FILLERS[:2],
    )
    assert (len(chat.history.summary.notes), chat.history.summary.carried) == (2, ())


def test_without_the_guard_a_summary_can_lose_and_invent():
    chat = summarizing("- The user is Maria.", guard=False)
    say(chat, "Booking is KV-2291", *FILLERS[:2])
    assert chat.history.summary.lines == ("The user is Maria.",)


@pytest.mark.parametrize(
    "note",
    [
        "The flight is from New York.",
        "The flight number is 1234.",
        "It is to [city].",
        "Maria is flying.",
    ],
)
def test_a_note_that_nobody_said_is_dropped_and_shown(note):
    chat = summarizing(f"- The flight lands in Osaka.\n- {note}")
    say(chat, "My flight lands in Osaka.", *FILLERS[:2])
    assert chat.history.summary.lines == ("The flight lands in Osaka.",)
    assert [(d.text, d.reason.split()[0]) for d in chat.history.summary.dropped] == [
        (note, "Nobody")
    ]


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        ("The meeting is in Berlin.", "The meeting is on Tuesday.", "Berlin Tuesday"),
        ("My locker is 418.", "Sorry, my locker is now 520.", "418 520"),
        ("La reunión es en Quito.", "El vuelo es el LA-417.", "Quito LA-417"),
    ],
)
def test_the_guard_never_guesses_that_a_value_is_outdated(first, second, values):
    chat = summarizing(*[f"- {first}"] * 2, max_turns=0, refresh_every=1)
    say(chat, first, second)
    assert re.search(values.replace(" ", "(?s:.*)"), chat.history.summary.text)


def test_a_note_with_no_name_or_number_needs_support_too():
    chat = summarizing("- The code word is kumquat.\n- Their favourite food is pizza.")
    say(chat, "The code word is kumquat.", *FILLERS[:2])
    assert chat.history.summary.lines == ("The code word is kumquat.",)


def test_a_note_that_was_cut_off_is_dropped():
    class CutOff(Fake):
        def answer(self, context, on_text, caller=None):
            return replace(super().answer(context, on_text), is_cut_off=True)

    notes = "- The seat is 12C.\n- The seat is not"
    chat = summarizing(notes, responder=CutOff())
    say(chat, "The seat is 12C.", *FILLERS[:2])
    assert chat.history.summary.lines == ("The seat is 12C.",)


def test_questions_and_greetings_are_not_watched():
    assert statements("What is 12 times 12? ¿Qué hora es? Thanks!", 1) == []


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("I'm Noor. The wifi password is tangerine77.", "tangerine77"),
        ("The code is pickle.", "pickle"),
        ("The password is purple monkey dishwasher.", "purple monkey dishwasher"),
        ("The key is hidden behind the loose brick.", "loose brick"),
    ],
)
def test_a_students_own_code_is_picked_out(line, value):
    assert most_code_like(line) == value


def test_what_a_person_edits_out_stays_out():
    chat = summarizing()
    say(chat, "Booking is KV-2291", *FILLERS[:2])
    chat.history = chat.history.with_summary(
        edited(chat.history.summary, "A trip.", chat.settings, chat.responder)
    )
    say(chat, *FILLERS[:4])
    assert "KV-2291" not in text_of(chat.build_context())


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" ", "empty"), ("word " * 400, "cap is 300")],
    ids=["empty", "long"],
)
def test_a_bad_edit_of_the_summary_is_refused(text, cause):
    chat = summarizing()
    with pytest.raises(LabError, match=cause):
        edited(chat.history.summary, text, chat.settings, chat.responder)
