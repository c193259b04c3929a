"""Replay at one moment: the recording so far, and the request for a question."""

from dataclasses import replace
from functools import partial

import streamlit as st

from memory.activities.insight.tracer import PLACES, locate
from memory.activities.replay import keeping, sweep
from memory.activities.replay.player import Player
from memory.context import Context
from memory.short_term.limits import max_request_tokens
from memory.text.words import counted
from pages.panels import markup, widgets
from pages.panels.controls import strategy as strategy_picker
from pages.panels.markup import caution, heading, hint, show, tag, text
from pages.panels.replay import replaying
from pages.panels.request import answered, blocks, hits, meter, size_of
from pages.panels.turns import fate_of
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import labelled, optional, scrolling, toolbar
from pages.shell.page import Page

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
    with labelled("Budget"):
        unused = not settings.max_tokens
        widgets.number("Token budget", 100, 250, 140, disabled=unused, **binding)


def transcript(player: Player, context: Context | None) -> None:
    sources = context.source_by_turn() if context else {}
    recording, phrase = player.recording, next(iter(player.asked.evidence), "")
    length = len(recording.transcript)
    show(heading(recording.title, f"turn {player.position:,} of {length:,}"))
    move = partial(setattr, player, "position")
    binding = state.bind(f"replay_position_{length}", player.position, move)
    st.slider("Turns said so far", 0, length, label_visibility="collapsed", **binding)
    with scrolling("recording", from_end=True):
        has_more = player.position > TURNS_SHOWN
        drawn = [hint("Drag the slider to see earlier turns." if has_more else "")]
        for turn in recording.transcript[: player.position][-TURNS_SHOWN:]:
            source, fate = "dropped", ""
            if context:
                source, fate = fate_of(turn.id, context, sources)
            asked, reply = (text(each.text, phrase) for each in turn.sent)
            asked = tag("said", tag("fate", fate, name="span"), asked)
            drawn.append(markup.turn_box(source, turn.id, asked, tag("reply", reply)))
        show(*drawn)
    left_out = "; ".join(recording.remarks) or "nothing"
    report = f"Read: {recording.contents}. Left out: {left_out}."
    show(caution(report) if recording.remarks else hint(report))
    show(caution(recording.doubt))


def request(page: Page, player: Player, context: Context | None) -> None:
    with toolbar("replay_question"):
        _question(player)
        blocked = player.worker.busy or not (context and context.question)
        ask = partial(player.ask, context) if context else None
        st.button("Answer it", type="primary", disabled=blocked, on_click=ask)
        if question := player.question:
            work = state.own_workspace().work
            remove = attempt(keeping.remove_question, player, work, question)
            st.button("Remove", type="tertiary", on_click=remove, help="This question.")
    replaying.progress(page, player)
    if context is None:
        return
    limit = max_request_tokens(player.settings, player.worker.conversation.responder)
    top = heading("What the model would see", size_of(context, limit))
    warning = _over_the_limit(context) if context.tokens > limit else ""
    show(top, meter(context, limit), _verdicts(player, context), warning)
    calls = player.calls_to_catch_up() if context.turns_from("waiting") else 0
    if slot := optional(calls):
        words = f"Summarize the waiting turns: {counted(calls, 'model call')}"
        busy = player.worker.busy
        slot.button(words, key="catch_up", disabled=busy, on_click=player.catch_up)
    unsent = sweep.unsent(context, *player.asked.evidence)
    phrase, answer = next(iter(unsent or player.asked.evidence), ""), player.answer
    with scrolling("replay_request"):
        reply = answered(answer, phrase) if answer and answer.context == context else ""
        show(reply, _at_most_so_many(context, phrase))


def _question(player: Player) -> None:
    questions = player.recording.questions

    def choose(i: int) -> None:
        player.question = questions[i] if i >= 0 else None

    names = {-1: "The next recorded message"}
    names |= {i: f"{i + 1}. {question.text}" for i, question in enumerate(questions)}
    chosen = questions.index(player.question) if player.question in questions else -1
    binding = state.bind(f"replay_asked_{hash(questions)}", chosen, choose)
    widgets.select("Question", names, **binding)


def _at_most_so_many(context: Context, phrase: str) -> str:
    spans = tuple(replace(s, turns=s.turns[-MAX_TURNS_DRAWN:]) for s in context.spans)
    hidden = sum(len(span.turns[:-MAX_TURNS_DRAWN]) for span in context.spans)
    note = caution(f"{hidden:,} more turns are in this request, and are not drawn.")
    drawn = hits(context, phrase)
    drawn += blocks(replace(context, spans=spans), phrase)
    return note + drawn if hidden else drawn


def _over_the_limit(context: Context) -> str:
    words = "This is over the limit, so it could not be sent."
    if context.turns_from("waiting"):
        words += " Waiting turns are sent whole until they are summarized."
    return caution(words)


def _verdicts(player: Player, context: Context) -> str:
    """The tracer, for each piece of the question's evidence."""
    unsent, lines = sweep.unsent(context, *player.asked.evidence), []
    pieces = sorted(player.asked.evidence, key=lambda each: each not in unsent)
    past = player.recording.transcript[: player.position]
    for evidence in pieces[:3]:
        found = locate(replace(context, question=""), past, evidence, player.settings)
        mark = markup.good_or_bad(found.sent, f"✓ {PLACES[found.place]}", "✗ not sent")
        quoted = f" “{evidence[:70]}{'…' if evidence[70:] else ''}”"
        why = "" if found.sent else f": {found.reason}."
        lines.append(tag("verdict", mark, text(quoted + why)))
    if more := len(pieces[3:]):
        lines.append(hint(f"And {more} more. In all, {len(unsent)} not sent."))
    unmarked = "This question has no phrase after =>, so nothing is checked."
    return "".join(lines) or hint(unmarked if player.question else "")
