"""The retrieve strategy."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.activities.insight.tracer import verdict
from memory.extras import extras_of
from memory.history import History
from memory.imported import ImportedMessage, ImportedTurn
from memory.log import Log
from memory.runtime import privacy
from memory.runtime.script import fillers
from memory.saving.copies import erase
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatState, from_fields, to_fields
from memory.short_term.retrieval.index import Index
from memory.short_term.retrieval.scoring import said_around_then
from tests.support.fakes import Fake, chat_with, say, sent, text_of


def retrieving(*lines, responder=None, **settings):
    chat = chat_with(responder, strategy="retrieve", long_term=False, **settings)
    say(chat, *lines)
    return chat


def between_people(*said, **settings):
    """Each of `said` is a speaker, a text and a date. Small talk follows."""
    talk = [*said, *(("Ana", line, date(2024, 12, 1)) for line in fillers(30, []))]
    turns = Log(
        ImportedTurn(i, (ImportedMessage("user", text, who, day),))
        for i, (who, text, day) in enumerate(talk, 1)
    )
    return replace(
        chat_with(strategy="retrieve", max_turns=0, **settings), history=History(turns)
    )


def test_retrieve_finds_what_trim_forgot_and_the_tracer_says_so():
    chat = retrieving(
        "My locker is 418.", *fillers(30, []), "Which locker is mine?", max_tokens=150
    )
    assert verdict(chat.history, 32, "418").place == "retrieved"
    request = chat.history.exchanges[-1].call.context
    assert [turn.id for turn in request.turns_from("window")] == [30, 31]
    assert [hit.sent for hit in extras_of(request).hits][-6:] == [True] + [False] * 5


def test_the_tracer_tells_a_near_miss_from_a_low_score():
    long = "The locker code is 418, " + "and so on " * 60
    chat = retrieving(
        long,
        *fillers(30, []),
        "Would a zebra enjoy a long walk on the beach, or would it be bored?",
        "Hm.",
        "Oh.",
    )
    chat.settings = replace(chat.settings, max_tokens=150)
    say(chat, "What is the locker code?")
    assert verdict(chat.history, 35, "418").reason.endswith("did not fit what was left")
    assert (
        verdict(chat.history, 35, "zebra").reason
        == "not retrieved, because other messages scored higher"
    )


def test_meaning_finds_what_shares_no_word(embed):
    chat = retrieving("I drive a Skoda.", *fillers(30, []), max_tokens=130)
    chat.find_embed = lambda: embed
    assert "Skoda" in text_of(chat.build_context("Which car do I have?"))


def test_messages_go_word_for_word_in_their_order_under_their_dates():
    code = "My script:\nif tea:\n    brew()"
    chat = between_people(
        ("Ana", "Tea at four.", date(2024, 5, 8)), ("Bo", code, date(2024, 6, 1))
    )
    request = text_of(chat.build_context("Which script brews tea?"))
    assert (
        "8 May 2024:\n- Ana: Tea at four.\n1 June 2024:\n- Bo: My script:\n  if tea:\n"
        "      brew()" in request
    )


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("Where did Bo swim?", "lake"),
        ("Where was the swim on 3rd of May, 2024?", "sea"),
        ("The swim in July?", "river"),
    ],
)
def test_a_question_can_say_whose_words_and_from_when(question, best):
    said = [
        ("Ana", "sea", date(2024, 5, 4)),
        ("Bo", "lake", date(2024, 6, 1)),
        ("Ana", "river", date(2024, 7, 20)),
    ]
    chat = between_people(
        *((who, f"I went to swim in the {where}.", day) for who, where, day in said)
    )
    assert best in extras_of(chat.build_context(question)).hits[0].text


@given(
    st.lists(st.text(min_size=1, max_size=200).filter(str.strip), max_size=12),
    st.text(max_size=30),
    st.integers(170, 400),
)
def test_a_request_keeps_its_budget_and_its_parts_add_up(said, question, budget):
    turns = Log(
        ImportedTurn(
            i, (ImportedMessage("user", text), ImportedMessage("assistant", "Noted."))
        )
        for i, text in enumerate(said, 1)
    )
    chat = replace(
        chat_with(strategy="retrieve", max_turns=1, max_tokens=budget),
        history=History(turns),
    )
    context = chat.build_context(question)
    assert sum(block.tokens for block in context.blocks()) == context.tokens <= budget
    assert not {hit.turn_id for hit in extras_of(context).hits} & {
        turn.id for turn in context.turns_from("window")
    }


def test_without_a_budget_it_fills_1000_tokens_or_what_the_model_takes():
    lines = [f"Parcel {n} went to depot {n * 7}." for n in range(120)]
    for limit, most in ((100_000, 1000), (300, 300)):
        assert (
            most - 20
            < retrieving(*lines, responder=Fake(limit))
            .build_context("Which depot?")
            .tokens
            <= most
        )


def test_each_message_is_embedded_once_and_an_earlier_moment_sees_nothing_later(embed):
    seen = []
    chat = chat_with(strategy="retrieve", max_turns=0, long_term=False)
    chat.find_embed = lambda: lambda text: seen.append(text) or embed(text)
    say(
        chat,
        *(
            lines := [
                "The tea is green.",
                "The tea is hot.",
                "The tea is gone.",
                "And now?",
            ]
        ),
    )
    # Once as a question, and once as a message.
    assert [seen.count(line) for line in lines] == [1, 2, 2, 1]
    earlier = chat.history.transcript[:2]
    with_later, alone = (
        replace(chat, history=History(t)).build_context("Tea?")
        for t in (earlier, Log(earlier))
    )
    assert with_later == alone


def test_an_erase_reaches_the_index_and_saved_scores_resume_exactly():
    chat = retrieving("My cat is Brindle.", *fillers(3, []), "My cat?")
    chats = {"chat": ChatState(chat.history, chat.settings)}
    assert from_fields(to_fields(chats)) == chats
    erase(privacy.OneChat(chat).audit(Eraser(["Brindle"])))
    assert "cat is [erased]" in sent(say(chat, "My cat?"))
    assert "Brindle" not in str(
        (Index.of(chat.history.transcript).messages, chat.history.exchanges)
    )


@pytest.mark.parametrize(
    ("question", "is_month"),
    [
        ("May I ask where we went?", False),
        ("Thanks. May my sister come?", False),
        ("And May I know the code?", False),
        ("Where did we go in May?", True),
        ("In May I went where?", True),
        ("May 2023: what happened?", True),
    ],
)
def test_may_is_a_month_only_when_it_is_not_asking_leave(question, is_month):
    assert (
        said_around_then(question, np.array([date(2023, 5, 8).toordinal()])).any()
        == is_month
    )
