"""The controls for learning and choosing facts, and each fact's score."""

import streamlit as st

from memory.errors import LabError
from memory.long_term.selection import MAX_FACT_TOKENS
from memory.runtime.worker import Worker
from pages.panels import controls, widgets
from pages.panels.markup import chip, table, tag, text
from pages.shell import state
from pages.shell.frame import labelled

SCORES_SHOWN = 200
CHOICES = {"auto": "Auto", "all": "All facts", "relevant": "Relevant", "none": "None"}
WHEN = {"message": "On every message", "close": "Only at close"}
EXTRACTORS = {
    "careful": (
        "Careful rules",
        "No model call. They keep what will last, and say why they leave the rest.",
    ),
    "model": (
        "Ask the model",
        "One more call a message, checked against your words. Not for Quote.",
    ),
    "tools": (
        "The model edits its own memory",
        "It sees the related facts, and calls add, update or delete. Not for Quote.",
    ),
    "mem0": (
        "Mem0's own extraction",
        "Its prompt has 33,000 characters, so it needs a large model, and the extra.",
    ),
    "naive": (
        "Naive keywords (an exhibit)",
        "Try “My name is Priya and I am learning Python”.",
    ),
}


def switches(worker: Worker) -> None:
    st.toggle("Long-term memory", **controls.setting(worker, "long_term"))
    hint = (
        f"**Auto** sends every fact while they fit in {MAX_FACT_TOKENS} tokens, and "
        "then only the relevant ones."
    )
    with labelled("Send", hint):
        widgets.segments(
            "Which facts to send",
            CHOICES,
            format_func=CHOICES.__getitem__,
            required=True,
            label_visibility="collapsed",
            disabled=not worker.conversation.settings.long_term,
            **controls.setting(worker, "send_facts"),
        )


def learning_options(worker: Worker) -> None:
    with st.popover("Learning"), st.container(width=440):
        widgets.radio(
            "How facts are found in your messages",
            EXTRACTORS,
            format_func=lambda name: EXTRACTORS[name][0],
            captions=[caption for _, caption in EXTRACTORS.values()],
            **controls.setting(worker, "extractor"),
        )
        learn_when(worker)
        st.toggle(
            "Hold new facts for my approval", **controls.setting(worker, "review")
        )
        st.toggle(
            "Store secrets too (to see why not)",
            **controls.setting(worker, "keep_secrets"),
        )
        st.slider(
            "Least confidence to store",
            0.0,
            1.0,
            step=0.05,
            **controls.setting(worker, "min_confidence"),
        )


def learn_when(worker: Worker) -> None:
    binding = controls.setting(worker, "learn_when")
    widgets.segments(
        "When facts are learned",
        WHEN,
        format_func=WHEN.__getitem__,
        required=True,
        **binding,
    )


def draft_box() -> str:
    draft, binding = state.remembered("draft", "")
    st.text_input(
        "Preview a question without sending it",
        placeholder="Preview a question without sending it",
        icon=":material/visibility:",
        label_visibility="collapsed",
        width=400,
        **binding,
    )
    return draft


def scores(worker: Worker, draft: str) -> str:
    """For the draft if there is one, and otherwise for the last turn.

    Empty while nothing had to be chosen.
    """
    chat = worker.conversation
    try:
        selection, question = chat.select_facts(draft, chat.stored_facts()), draft
    except LabError:
        return ""
    if (
        not draft
        and chat.history.exchanges
        and len(selection.sent) < len(selection.stored)
    ):
        last = chat.history.exchanges[-1]
        selection, question = last.selection, last.turn.question
    if selection.scores is None:
        depends = chat.settings.send_facts != "none" and len(selection.sent) < len(
            selection.stored
        )
        return (
            tag(
                "hint",
                "Which facts are sent depends on the question. Preview one above.",
            )
            if depends
            else ""
        )

    sent = {fact.id for fact in selection.sent}
    ranked = sorted(
        zip(selection.scores.values, selection.stored, strict=True),
        key=lambda p: (p[1].id not in sent, -p[0]),
    )
    rows = [
        (
            f"{score:.2f}",
            text(fact.line),
            chip("✓ sent", "facts") if fact.id in sent else "no",
        )
        for score, fact in ranked[:SCORES_SHOWN]
    ]
    about = (
        f"Scores for “{question}”. {selection.why} A name and a style are always sent."
    )
    if not selection.scores.by_meaning:
        from memory.models.embeddings import MINILM  # And so NumPy.

        about += f" {MINILM.error or 'The embedding model is still downloading.'}"
    more = (
        f"And {len(ranked) - SCORES_SHOWN:,} more that scored lower."
        if ranked[SCORES_SHOWN:]
        else ""
    )
    return tag(
        "scores",
        tag("hint", text(about)),
        table(("Score", "Fact", "Sent"), rows),
        tag("hint", more),
    )
