"""Replay at one moment: the recording so far, and the request for a question."""

from dataclasses import replace
from functools import partial

import streamlit as st

from memory.activities.insight.evidence import at_budget, unsent
from memory.activities.insight.tracer import PLACES, locate
from memory.context import Context
from memory.labs.replay import keeping
from memory.labs.replay.player import Player
from memory.runtime.snapshot import Lane
from memory.text.words import counted
from pages.panels import markup, widgets
from pages.panels.controls import strategy as strategy_picker
from pages.panels.markup import caution, hint, joined, show, tag, text
from pages.panels.picturing.inspecting import Inspector
from pages.panels.replay import replaying
from pages.picture.calls import answered
from pages.picture.following import Followed
from pages.picture.outcome import Outcome
from pages.picture.shown import Shown
from pages.picture.whole import Picture
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import labelled, toolbar
from pages.shell.page import Page


def controls(player: Player) -> None:
    settings = player.settings

    def choose(strategy: str) -> None:
        player.worker.dismiss()
        player.settings = at_budget(strategy, state.recall("replay_budget", 500))

    def resize(budget: int) -> None:
        player.settings = at_budget(player.settings.strategy, budget)

    if settings.max_tokens:
        state.remember("replay_budget", settings.max_tokens)
    strategy_picker(state.bind("replay_strategy", settings.strategy, choose))
    binding = state.bind("replay_tokens", state.recall("replay_budget", 500), resize)
    with labelled("Budget"):
        unused = not settings.max_tokens
        widgets.number("Token budget", 100, 250, 140, disabled=unused, **binding)


def step_through(page: Page, player: Player, context: Context | None) -> None:
    with toolbar("replay_question"):
        _position(player)
        _question(player)
        _buttons(player, context)
    replaying.progress(page, player)
    with st.container(key="fill_picture"):
        if context:
            _picture(page, player, context)
    recording = player.recording
    left_out = "; ".join(recording.remarks) or "nothing"
    report = f"Read: {recording.contents}. Left out: {left_out}."
    show(caution(report) if recording.remarks else hint(report))
    show(caution(recording.doubt))


def _position(player: Player) -> None:
    length, move = (
        len(player.recording.transcript),
        partial(setattr, player, "position"),
    )
    binding = state.bind(f"replay_position_{length}", player.position, move)
    st.slider("Turns said so far", 0, length, label_visibility="collapsed", **binding)


def _buttons(player: Player, context: Context | None) -> None:
    busy = player.worker.busy
    ask = partial(player.ask, context) if context else None
    blocked = busy or not (context and context.question)
    st.button("Answer it", type="primary", disabled=blocked, on_click=ask)
    if question := player.question:
        work = state.own_workspace().work
        remove = attempt(keeping.remove_question, player, work, question)
        st.button("Remove", type="tertiary", on_click=remove, help="This question.")
    if (
        context
        and context.turns_from("waiting")
        and (calls := player.calls_to_catch_up())
    ):
        words = f"Summarize the waiting turns: {counted(calls, 'model call')}"
        st.button(words, key="catch_up", disabled=busy, on_click=player.catch_up)


def _picture(page: Page, player: Player, context: Context) -> None:
    lane = Shown(player.fork(), context, player.position + 1, "next")
    evidence = unsent(context, *player.asked.evidence) or player.asked.evidence
    phrase, recording = next(iter(evidence), ""), player.recording
    status = text(
        f"{recording.title}, turn {player.position:,} of {len(recording.transcript):,}"
    )
    inspector = Inspector(page, lambda: [Lane(lane.chat)])

    outcome = Outcome.of(lane, Followed(phrase))
    if (answer := player.answer) and answer.context == context:
        sent = replace(lane, moment="sent")
        outcome = Outcome(sent, "plain", tag("scrolls", answered(answer, phrase)))
    verdicts = _verdicts(player, context)
    if lane.excess and context.turns_from("waiting"):
        verdicts += caution("Waiting turns are sent whole until they are summarized.")

    def draw() -> str:
        picture = Picture([lane], Followed(phrase), form=inspector.form)
        aside = tag("tools", inspector.switch()) + tag("scrolls", verdicts)
        return picture.body(tag("hint", status)) + picture.foot(aside, [outcome])

    page.live(draw, kind="picture body", height="stretch")


def _question(player: Player) -> None:
    questions = player.recording.questions

    def choose(i: int) -> None:
        player.question = questions[i] if i >= 0 else None

    names = {-1: "The next recorded message"}
    names |= {i: f"{i + 1}. {question.text}" for i, question in enumerate(questions)}
    chosen = questions.index(player.question) if player.question in questions else -1
    binding = state.bind(f"replay_asked_{hash(questions)}", chosen, choose)
    widgets.select("Question", names, **binding)


def _verdicts(player: Player, context: Context) -> str:
    """The tracer, for each piece of the question's evidence."""
    missing, lines = unsent(context, *player.asked.evidence), []
    pieces = sorted(player.asked.evidence, key=lambda each: each not in missing)
    past = player.recording.transcript[: player.position]
    for evidence in pieces[:3]:
        found = locate(replace(context, question=""), past, evidence, player.settings)
        mark = markup.good_or_bad(found.sent, f"✓ {PLACES[found.place]}", "✗ not sent")
        quoted = f" “{evidence[:70]}{'…' if evidence[70:] else ''}”"
        why = "" if found.sent else f": {found.reason}."
        lines.append(tag("verdict", mark, text(quoted + why)))
    if more := len(pieces[3:]):
        lines.append(hint(f"And {more} more. In all, {len(missing)} not sent."))
    unmarked = "This question has no phrase after =>, so nothing is checked."
    return joined(lines) or hint(unmarked if player.question else "")
