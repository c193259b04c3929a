"""The controls for learning and choosing facts, and each fact's score."""

from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.long_term.selection import MAX_FACT_TOKENS
from memory.runtime.lane_handle import LaneHandle
from pages.panels import controls, widgets
from pages.panels.markup import chip, hint, table, tag, text
from pages.picture.shown import Shown
from pages.shell import state

SCORES_SHOWN = 200
CHOICES = {"auto": "Auto", "all": "All facts", "relevant": "Relevant", "none": "None"}
WHEN = {"message": "On every message", "close": "Only at close"}
EXTRACTORS = {
    "careful": (
        "Careful",
        "The model labels each sentence and points at its facts. Only your own words "
        "are stored. With no model, only a few exact forms are read.",
    ),
    "tools": (
        "The model edits its own memory",
        "It sees the related facts, and calls add, update or delete. Not for Quote.",
    ),
    "mem0": (
        "Mem0's own extraction",
        "Its prompt has 33,000 characters, so it needs a large model, and the extra.",
    ),
    "model": (
        "The model's JSON, unchecked (an exhibit)",
        "Try “I wish I lived in Peru”. Not for Quote.",
    ),
    "naive": (
        "Naive keywords (an exhibit)",
        "Try “My name is Priya and I am learning Python”.",
    ),
}


def sending_options(lane: LaneHandle) -> str:
    """Returns a question to preview, if one is typed."""
    with widgets.menu("Which facts are sent", 440, type="tertiary"):
        binding = controls.setting(lane, "send_facts")
        is_off = not lane.settings.long_term
        widgets.segments("Which facts to send", CHOICES, disabled=is_off, **binding)
        fit = f"while they fit in {MAX_FACT_TOKENS} tokens"
        st.caption(f"Auto sends every fact {fit}, and then only the relevant ones.")
        draft, binding = state.remembered("draft", "")
        st.text_input("Preview a question without sending it", **binding)
    return draft


def learning_options(lane: LaneHandle) -> None:
    setting = partial(controls.setting, lane)
    with widgets.menu("How facts are saved", 440, type="tertiary"):
        how = "How facts are found in your messages"
        if (
            in_use := lane.settings.extractor
        ) != "careful":  # A lesson or a link chose it.
            offered = {name: EXTRACTORS[name] for name in ("careful", in_use)}
            widgets.radio(how, offered, **setting("extractor"))
        learn_when(lane)
        st.toggle("Hold new facts for my approval", **setting("review"))
        st.toggle("Store secrets too (to see why not)", **setting("keep_secrets"))
        words = "Save a fact only if the model is this sure"
        st.slider(words, 0.0, 1.0, step=0.05, **setting("min_confidence"))


def learn_when(lane: LaneHandle) -> None:
    binding = controls.setting(lane, "learn_when")
    widgets.segments("When facts are learned", WHEN, show_label=True, **binding)


def scores(shown: Shown) -> str:
    """For the facts of that request. Empty while nothing had to be chosen."""
    chat, question = shown.chat, shown.request.question
    if shown.moment == "sent" and shown.answered:
        selection = shown.answered.selection
    else:
        try:
            selection = chat.select_facts(question)
        except LabError:  # The page says why.
            return ""
    if selection.scores is None:
        leaves_some = len(selection.sent) < len(selection.stored)
        if chat.settings.send_facts != "none" and leaves_some:
            return hint("Which facts are sent depends on your next question.")
        return ""
    sent = {fact.id for fact in selection.sent}
    pairs = zip(selection.scores.values, selection.stored, strict=True)
    ranked = sorted(pairs, key=lambda pair: (pair[1].id not in sent, -pair[0]))
    yes = chip("✓ sent", "facts")
    rows = []
    for score, fact in ranked[:SCORES_SHOWN]:
        rows.append((f"{score:.2f}", text(fact.line), yes if fact.id in sent else "no"))
    about = f"Scores for “{question}”. {selection.why} "
    about += "A name, a style and an instruction are always sent."
    if not selection.scores.by_meaning:
        from memory.models.embeddings import MINILM  # NumPy is slow to import.

        about += f" {MINILM.error or 'The embedding model is still downloading.'}"
    hidden = len(ranked) - len(rows)
    more = hint(f"And {hidden:,} more that scored lower." if hidden else "")
    return tag("scores", hint(about), table(("Score", "Fact", "Sent"), rows), more)
