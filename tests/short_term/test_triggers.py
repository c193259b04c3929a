"""Each trigger, just short of its boundary and exactly on it."""

from dataclasses import replace

import pytest

from memory.runtime import commands
from tests.support.fakes import Fake, chat_with, say, tagged


def summarizing(responder=None, **settings):
    return chat_with(
        responder, strategy="summarize", max_turns=1, long_term=False, **settings
    )


def size_after(turns):
    chat = summarizing(refresh_every=99)
    say(chat, *tagged(turns))
    return chat.build_context().tokens


def compacted_after(chat, turns=5):
    say(chat, *tagged(turns))
    return chat.history.compactions[0].after_turn


@pytest.mark.parametrize("k", [3, 4])
def test_every_k_turns(k):
    assert compacted_after(summarizing(refresh_every=k)) == k


@pytest.mark.parametrize(("over", "turn"), [(0, 3), (1, 4)])
def test_at_a_token_threshold(over, turn):
    assert (
        compacted_after(
            summarizing(trigger="tokens", trigger_tokens=size_after(3) + over)
        )
        == turn
    )


@pytest.mark.parametrize(("over", "turn"), [(0, 3), (1, 4)])
def test_at_a_share_of_the_limit(over, turn):
    responder = Fake(context_limit=4 * size_after(3) + over)
    assert (
        compacted_after(summarizing(responder, trigger="auto", trigger_percent=25))
        == turn
    )


def test_at_a_phase_boundary_and_only_there():
    chat = summarizing(trigger="phase")
    for line in [
        *tagged(4),
        "/note No phase here",
        "/set phase two",
        "/set phase two",
        *tagged(3),
    ]:
        commands.run(command, chat) if (command := commands.parse(line)) else chat.send(
            line
        )
    assert [(c.cause, c.after_turn) for c in chat.history.compactions] == [
        ("a phase ended", 4)
    ]


def test_a_request_that_would_not_fit_is_compacted_under_any_trigger():
    chat = summarizing(Fake(context_limit=200), trigger="phase")
    say(chat, *tagged(15))
    assert chat.history.compactions[0].cause == "the request would not have fitted"


def test_a_compaction_reports_the_next_request_before_and_after_and_uses_the_summary_model(
    server,
):
    chat = summarizing(server.responder(), trigger="tokens", trigger_tokens=10_000)
    say(chat, *["Is it a long way to the station from here?"] * 4)
    before, chat.settings = (
        chat.build_context().tokens,
        replace(chat.settings, trigger_tokens=1),
    )
    chat.refresh_if_due()
    assert (
        chat.history.compactions[0].sizes
        == f"8 → 3 items, {before} → {chat.build_context().tokens} tokens"
    )
    assert server.bodies[-1]["model"] == "summarizer"
