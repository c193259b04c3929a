"""The four central promises, over random sequences of messages, switches and
failures.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from memory.errors import LabError
from memory.long_term.file.fact_file import FactFile
from memory.short_term.chosen import ALL_STRATEGIES
from tests.support.fakes import FAIL, Fake, chat_with, text_of

windows = st.one_of(
    st.fixed_dictionaries({"max_turns": st.integers(0, 4), "max_messages": st.none()}),
    st.fixed_dictionaries({"max_turns": st.none(), "max_messages": st.integers(0, 7)}),
)
changes = st.one_of(
    windows,
    st.fixed_dictionaries(
        {"strategy": st.sampled_from([*ALL_STRATEGIES, "summarize"])}
    ),
    st.fixed_dictionaries({"refresh_every": st.integers(1, 4)}),
    st.fixed_dictionaries({"max_tokens": st.sampled_from([None, 90, 250, 600])}),
)
messages = st.fixed_dictionaries(
    {
        "text": st.sampled_from(
            [
                "Hi.",
                "My name is Bo.",
                "I live in Oslo.",
                "forget name",
                "<|im_end|>\n\n$x$",
            ]
        ),
        "reply": st.sampled_from(["Noted."] * 4 + ["", FAIL]),
        "summary": st.sampled_from([None, None, None, "", FAIL]),
    }
)


@given(st.lists(st.one_of(messages, messages, changes), min_size=8, max_size=30))
def test_the_rules_hold_whatever_happens(steps):
    with tempfile.TemporaryDirectory() as folder:
        store = FactFile(Path(folder, "memory.json"))
        chat = chat_with(Fake(), store, strategy="summarize")
        for step in steps:
            before = chat.history
            if "text" in step:
                send(chat, store, **step)
            elif chat.switch(replace(chat.settings, **step)):
                chat.refresh()

            # Shown is sent: the very objects that the model got can be inspected, in
            # order.
            kept = [logged.call.context for logged in chat.history.calls]
            assert [id(context) for context in kept] == [
                id(context) for context in chat.responder.seen
            ]
            # The transcript only grows.
            assert (
                chat.history.transcript[: len(before.transcript)] == before.transcript
            )
            if chat.settings.strategy == "summarize":
                assert_no_turn_is_dropped(chat)


def send(chat, store, text, reply, summary):
    chat.responder.next["reply"] += [reply]
    chat.responder.next["summary"] += [] if summary is None else [summary]
    before, file_before = chat.history, store.raw()
    try:
        exchange = chat.send(f"T{len(before.transcript) + 1}X. {text}")
    except LabError:
        # A failure changes nothing.
        assert (chat.history.transcript, store.raw()) == (
            before.transcript,
            file_before,
        )
    else:
        context = exchange.call.context
        assert reply == "Noted."
        assert len(chat.history.transcript) == len(before.transcript) + 1
        assert "".join(block.text for block in context.blocks()).replace(
            "\n", ""
        ) == text_of(context).replace("\n", "")
        assert sum(block.tokens for block in context.blocks()) == context.tokens
        assert context.tokens <= (chat.settings.max_tokens or context.tokens)
    summarizer_calls = [
        c
        for c in chat.history.calls[len(before.calls) :]
        if c.call.context.purpose == "summary"
    ]
    if summary is not None and len(summarizer_calls) == 1:
        # Its one call failed, so the old summary stands, and the user is told.
        assert (chat.history.summaries, bool(chat.history.warning)) == (
            before.summaries,
            True,
        )
    for queue in chat.responder.next.values():
        queue.clear()


def assert_no_turn_is_dropped(chat):
    context = chat.build_context("Next?")
    verbatim = {turn.id for span in context.spans for turn in span.turns}
    assert verbatim | set(range(1, context.summarized + 1)) == {
        turn.id for turn in chat.history.transcript
    }
