"""Replay's sweep: how often the evidence was sent, against the tokens that it took."""

from functools import partial

import streamlit as st

from memory.activities.insight.evidence import at_budget
from memory.drawing import colour_of
from memory.errors import LabError
from memory.labs.replay import sweep
from memory.labs.replay.player import Player
from memory.labs.replay.recording import Question
from memory.settings import Settings
from memory.text.words import counted
from pages.panels import widgets
from pages.panels.controls import offered
from pages.panels.markup import caution, heading, hint, message, said, show, tag, text
from pages.panels.replay import replaying
from pages.shell import state
from pages.shell.layout import optional, scrolling, toolbar
from pages.shell.page import Page

MISSES_SHOWN = 40
BUDGETS = (125, *sweep.BUDGETS)
USUAL = ["full", "trim", "retrieve"]
INTRO = (
    "This test builds the request for every question, under each strategy and budget. "
    "It measures whether the evidence was <b>sent</b>, not whether the answer was right."
)


def controls() -> None:
    several = partial(widgets.segments, selection_mode="multi", required=False)
    several("Strategies", offered(), **state.remembered("sweep_strategies", USUAL)[1])
    with st.popover("Budgets"):
        binding = state.remembered("sweep_budgets", list(sweep.BUDGETS[:4]))[1]
        several("Tokens a request", BUDGETS, show_label=True, **binding)


def chart(page: Page, player: Player) -> None:
    strategies = state.recall("sweep_strategies", USUAL)
    budgets = state.recall("sweep_budgets", list(sweep.BUDGETS[:4]))
    grid = (at_budget(name, budget) for name in strategies for budget in budgets)
    plan = list(dict.fromkeys(map(player.adjusted, grid)))
    questions, points = player.recording.questions, list(player.points)
    marked = sum(bool(question.evidence) for question in questions)
    share = f"{marked:,} of {len(questions):,} questions have evidence"
    show(heading(player.recording.title, share))
    with toolbar("sweep"):
        blocked = player.worker.busy or not (plan and marked)
        start = partial(player.start_sweep, plan)
        st.button("Run the test", type="primary", disabled=blocked, on_click=start)
        show(text(_forecast(player, plan, marked)))
        as_csv = partial(sweep.to_csv, points)
        widgets.download("Download", as_csv, "sweep.csv", disabled=not points)
    replaying.progress(page, player)
    with scrolling("plot"):
        if slot := optional(points):
            with slot:
                _plot(points)


def misses(player: Player) -> None:
    if not (points := list(player.points)):
        show(tag("intro", INTRO))
        return

    def trace(point: sweep.Point, question: Question) -> None:
        player.trace(point, question)
        state.put("replay_view", "Step through")

    named = {point.name: point for point in points}
    # The best point that still has misses to explain.
    best = max(points, key=lambda point: (bool(point.missed), point.share)).name
    name, binding = state.remembered("sweep_point", best, among=named)
    widgets.select("Point", list(named), **binding)
    point = named[name]
    sent = f"{point.asked - len(point.missed):,} of {point.asked:,} sent"
    size = f"at {point.mean_tokens:,} tokens a request"
    show(heading("Its misses", f"{sent} ({point.share:.0%}), {size}"))
    marked = sum(bool(question.evidence) for question in player.recording.questions)
    stale = "This test is from before the last question was added."
    show(caution(stale if marked != point.asked else ""))
    with scrolling("misses"):
        shown = state.recall("misses_shown", MISSES_SHOWN)
        for i, question in enumerate(point.missed[:shown]):
            with toolbar(f"judge_{i}"):
                show(said(question.text), hint(" · ".join(question.evidence)[:160]))
                go = partial(trace, point, question)
                st.button("Trace", key=f"trace_{i}", on_click=go)
        if point.missed[shown:]:
            more = partial(state.remember, "misses_shown", 3 * shown)
            st.button("Show more", type="tertiary", on_click=more)
        show("" if point.missed else message("Every question's evidence was sent."))


def _forecast(player: Player, plan: list[Settings], marked: int) -> str:
    if not marked:
        return "Add a question with a phrase, below."
    chat = player.worker.conversation
    counting = (chat.responder.name, chat.responder.counter.accuracy)
    asked = (id(player.recording), tuple(plan), counting)
    # Counting reads the whole recording.
    known: dict[object, int] = state.per_user("sweep_calls", dict)
    try:
        if asked not in known:
            known[asked] = sweep.count_calls(chat, player.recording.questions, plan)
    except LabError as error:
        return str(error)
    requests = counted(marked * len(plan), "request")
    return f"{requests} to build, and {counted(known[asked], 'model call')}."


def _plot(points: list[sweep.Point]) -> None:
    import altair as alt  # It takes a moment to import.

    def clicked() -> None:
        for chosen in state.get("sweep_chart")["selection"]["pick"]:
            state.remember("sweep_point", chosen["point"])

    rows, colour = [], {}
    for point in points:
        name = point.settings.strategy.capitalize()
        colour[name] = colour_of(point.settings.strategy)
        place = {"tokens": point.mean_tokens, "share": point.share}
        rows.append({"point": point.name, "strategy": name, **place})
    colours = alt.Scale(domain=list(colour), range=list(colour.values()))
    ends = {"unionWith": [250, 500]}  # Or a small difference would fill the chart.
    base = alt.Chart({"values": rows}).encode(
        alt.X("tokens:Q", title="Tokens a request")
        .axis(values=[30, 60, *BUDGETS, 8000, 16_000, 32_000])
        .scale(type="log", base=2, nice=False, padding=20, domain=ends),
        alt.Y("share:Q", title="Questions whose evidence was sent")
        .axis(format="%")
        .scale(domain=[0, 1], padding=10),
        alt.Color("strategy:N", scale=colours, title=None).legend(orient="top"),
    )
    dots = base.mark_point(size=220, filled=True, opacity=1, cursor="pointer").encode(
        alt.Shape("strategy:N", title=None).scale(domain=list(colour)),
        tooltip=["point:N", "tokens:Q", alt.Tooltip("share:Q", format=".0%")],
    )
    pick = alt.selection_point(name="pick", fields=["point"])
    layers = base.mark_line() + dots.add_params(pick)
    st.altair_chart(layers, height=360, key="sweep_chart", on_select=clicked)
