"""Replay, one moment at a time: the recording so far, and the request that a question
would get.
"""

from dataclasses import replace
from functools import partial

import streamlit as st

from memory.activities.insight.tracer import PLACES, locate
from memory.activities.replay import sweep
from memory.activities.replay.player import Player
from memory.context import Context
from memory.short_term.limits import max_request_tokens
from memory.text.words import counted
from pages.panels import retrieval, widgets
from pages.panels.controls import strategy as strategy_picker
from pages.panels.markup import chip, heading, message, show, tag, text
from pages.panels.replay import replaying
from pages.panels.request import answered, blocks, meter, size_of
from pages.panels.turns import fate_of
from pages.shell import state
from pages.shell.frame import Page, labelled, optional, scrolling, toolbar

TURNS_SHOWN, MAX_TURNS_DRAWN = 30, 500


def controls(player: Player) -> None:
    settings = player.settings

    def choose(strategy: str) -> None:
        player.worker.dismiss()
        player.settings = sweep.at_budget(strategy, state.recall("replay_budget", 500))

    def resize(budget: int) -> None:
        player.settings = sweep.at_budget(player.settings.strategy, budget)

    if settings.max_tokens:
        state.remember("replay_budget", settings.max_tokens)
    strategy_picker(state.bind("replay_strategy", settings.strategy, choose))
    binding = state.bind("replay_tokens", state.recall("replay_budget", 500), resize)
    labelled("Budget").number_input(
        "Token budget",
        100,
        step=250,
        width=widgets.width(140),
        label_visibility="collapsed",
        disabled=not settings.max_tokens,
        **binding,
    )


def transcript(player: Player, context: Context | None) -> None:
    sources = context.source_by_turn() if context else {}
    recording, phrase = player.recording, next(iter(player.asked.evidence), "")
    show(
        heading(
            recording.title,
            text(f"turn {player.position:,} of {len(recording.transcript):,}"),
        )
    )
    position = state.bind(
        f"replay_position_{len(recording.transcript)}",
        player.position,
        partial(setattr, player, "position"),
    )
    st.slider(
        "Turns said so far",
        0,
        len(recording.transcript),
        label_visibility="collapsed",
        **position,
    )
    with scrolling("recording", from_end=True):
        drawn = []
        for turn in recording.transcript[: player.position][-TURNS_SHOWN:]:
            source, fate = (
                fate_of(turn.id, context, sources) if context else ("dropped", "")
            )
            said, reply = (text(each.text, phrase) for each in turn.sent)
            body = tag(
                "body",
                tag("said", tag("fate", fate, name="span"), said),
                tag("reply", reply),
            )
            drawn.append(tag(f"turn {source}", tag("number", str(turn.id)), body))
        show(
            tag("hint", "Drag the slider to see earlier turns.")
            if player.position > TURNS_SHOWN
            else "",
            *drawn,
        )
    left_out = "; ".join(recording.remarks) or "nothing"
    report = f"Read: {recording.contents}. Left out: {left_out}."
    show(message(report, "warning") if recording.remarks else tag("hint", text(report)))


def request(page: Page, player: Player, context: Context | None) -> None:
    questions, answer = player.recording.questions, player.answer
    with toolbar("replay_question"):
        names = {-1: "The next recorded message"} | {
            i: f"{i + 1}. {q.text}" for i, q in enumerate(questions)
        }
        chosen = (
            questions.index(player.question) if player.question in questions else -1
        )
        binding = state.bind(
            f"replay_asked_{hash(questions)}",
            chosen,
            lambda i: setattr(player, "question", questions[i] if i >= 0 else None),
        )
        widgets.select(
            "Question",
            names,
            format_func=names.__getitem__,
            label_visibility="collapsed",
            **binding,
        )
        blocked = player.worker.busy or not (context and context.question)
        st.button(
            "Answer it",
            type="primary",
            disabled=blocked,
            on_click=player.ask,
            args=(context,),
        )
    replaying.progress(page, player)
    if context is None:
        return
    phrase = next(
        iter(sweep.unsent_evidence(context, player.asked) or player.asked.evidence), ""
    )
    limit = max_request_tokens(player.settings, player.worker.conversation.responder)
    show(
        heading("What the model would see", size_of(context, limit)),
        meter(context, limit),
        verdicts(player, context),
        message(_caution(context, limit), "warning"),
    )
    calls = player.calls_to_catch_up() if context.turns_from("waiting") else 0
    if slot := optional(calls):
        words = f"Summarize the waiting turns: {counted(calls, 'model call')}"
        slot.button(
            words, key="catch_up", disabled=player.worker.busy, on_click=player.catch_up
        )
    with scrolling("replay_request"):
        hidden = sum(
            max(0, len(span.turns) - MAX_TURNS_DRAWN) for span in context.spans
        )
        shorter = replace(
            context,
            spans=tuple(
                replace(s, turns=s.turns[-MAX_TURNS_DRAWN:]) for s in context.spans
            ),
        )
        show(
            answered(answer, phrase) if answer and answer.context == context else "",
            message(
                f"{hidden:,} more turns are in this request, and are not drawn."
                if hidden
                else "",
                "warning",
            ),
            retrieval.hits(context, phrase),
            blocks(shorter, phrase),
        )


def _caution(context: Context, limit: int) -> str:
    if context.tokens <= limit:
        return ""
    why = (
        " Waiting turns are sent whole until they are summarized."
        if context.turns_from("waiting")
        else ""
    )
    return f"This is over the limit, so it could not be sent.{why}"


def verdicts(player: Player, context: Context) -> str:
    """The tracer, for each piece of the question's evidence."""
    unsent, lines = sweep.unsent_evidence(context, player.asked), []
    for evidence in sorted(player.asked.evidence, key=lambda each: each not in unsent)[
        :3
    ]:
        found = locate(
            replace(context, question=""),
            player.recording.transcript[: player.position],
            evidence,
            player.settings,
        )
        mark = (
            chip(f"✓ {PLACES[found.place]}", "good")
            if found.sent
            else chip("✗ not sent", "bad")
        )
        quoted = f" “{evidence[:70]}{'…' if evidence[70:] else ''}”"
        lines.append(
            tag(
                "verdict",
                mark,
                text(quoted + ("" if found.sent else f": {found.reason}.")),
            )
        )
    more = len(player.asked.evidence) - len(lines)
    return "".join(lines) + (
        tag("hint", f"And {more} more. In all, {len(unsent)} not sent.") if more else ""
    )
