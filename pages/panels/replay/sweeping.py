"""Replay's sweep: the share of questions whose evidence was sent, against the tokens
that it took.
"""

import streamlit as st

from memory.activities.replay import sweep
from memory.activities.replay.player import Player
from memory.activities.replay.recording import Question
from memory.drawing import COLOURS
from memory.errors import LabError
from memory.settings import Settings
from memory.short_term.strategies import STRATEGIES
from memory.text.words import counted
from pages.panels import widgets
from pages.panels.controls import offered
from pages.panels.markup import heading, message, show, tag, text
from pages.panels.replay import replaying
from pages.shell import state
from pages.shell.frame import Page, optional, scrolling, toolbar

MISSES_SHOWN = 40
BUDGETS = (125, *sweep.BUDGETS)
USUAL = ["full", "trim", "retrieve"]


def controls(player: Player) -> None:
    binding = state.remembered("sweep_strategies", USUAL)[1]
    widgets.segments(
        "Strategies",
        offered(),
        selection_mode="multi",
        format_func=str.capitalize,
        label_visibility="collapsed",
        **binding,
    )
    with st.popover("Budgets"):
        binding = state.remembered("sweep_budgets", list(sweep.BUDGETS[:4]))[1]
        widgets.segments("Tokens a request", BUDGETS, selection_mode="multi", **binding)


def chart(page: Page, player: Player) -> None:
    strategies = state.recall("sweep_strategies", USUAL)
    budgets = state.recall("sweep_budgets", list(sweep.BUDGETS[:4]))
    plan = list(
        dict.fromkeys(
            player.adjusted(sweep.at_budget(strategy, budget))
            for strategy in strategies
            for budget in budgets
        )
    )
    questions = player.recording.questions
    marked = sum(bool(question.evidence) for question in questions)
    show(
        heading(
            player.recording.title,
            text(f"{marked:,} of {len(questions):,} questions have evidence"),
        )
    )
    with toolbar("sweep"):
        blocked = player.worker.busy or not (plan and marked)
        st.button(
            "Run the sweep",
            type="primary",
            disabled=blocked,
            on_click=player.start_sweep,
            args=(plan,),
        )
        show(text(_forecast(player, plan, marked)))
        st.download_button(
            "Download",
            lambda: sweep.to_csv(list(player.points)),
            "sweep.csv",
            "text/csv",
            on_click="ignore",
            disabled=not player.points,
        )
    replaying.progress(page, player)
    with scrolling("plot"):
        if slot := optional(points := list(player.points)):
            with slot:
                _plot(points)


def misses(player: Player) -> None:
    if not (points := list(player.points)):
        idea = (
            "A sweep builds the request for every question, under each strategy and "
            "budget. "
        )
        show(
            tag(
                "intro",
                idea,
                "It measures whether the evidence was <b>sent</b>, not whether the "
                "answer was right.",
            )
        )
        return

    def trace(point: sweep.Point, question: Question) -> None:
        player.trace(point, question)
        state.choose_view("replay_view", "Scrub")

    named = {point.name: point for point in points}
    if state.recall("sweep_point", "") not in named:
        state.forget("sweep_point")
    name, binding = state.remembered("sweep_point", max(points, key=_worth_a_look).name)
    widgets.select("Point", named, label_visibility="collapsed", **binding)
    point = named[name]
    sent = (
        f"{point.asked - len(point.missed):,} of {point.asked:,} sent "
        f"({point.share:.0%})"
    )
    show(
        heading(
            "Its misses", text(f"{sent}, at {point.mean_tokens:,} tokens a request")
        )
    )
    marked = sum(bool(question.evidence) for question in player.recording.questions)
    show(
        message(
            "This sweep is from before the last question was added."
            if marked != point.asked
            else "",
            "warning",
        )
    )
    with scrolling("misses"):
        shown = state.recall("misses_shown", MISSES_SHOWN)
        for i, question in enumerate(point.missed[:shown]):
            with toolbar(f"judge_{i}"):
                show(
                    tag("said", text(question.text)),
                    tag("hint", text(" · ".join(question.evidence)[:160])),
                )
                st.button(
                    "Trace", key=f"trace_{i}", on_click=trace, args=(point, question)
                )
        if point.missed[shown:]:
            st.button(
                "Show more",
                type="tertiary",
                on_click=state.remember,
                args=("misses_shown", 3 * shown),
            )
        show("" if point.missed else message("Every question's evidence was sent."))


def _worth_a_look(point: sweep.Point) -> tuple[bool, float]:
    """The best point that still has misses to explain."""
    return bool(point.missed), point.share


def _forecast(player: Player, plan: list[Settings], marked: int) -> str:
    if not marked:
        return "Add a question with a phrase, below."
    chat = player.worker.conversation
    asked = (
        id(player.recording),
        tuple(plan),
        chat.responder.name,
        chat.responder.counter.accuracy,
    )
    # Counting reads the whole recording.
    known: dict[object, int] = state.scratch("sweep_calls", dict)
    try:
        if asked not in known:
            known[asked] = sweep.count_calls(chat, player.recording.questions, plan)
    except LabError as error:
        return str(error)
    calls = known[asked]
    return (
        f"{counted(marked * len(plan), 'request')} to build, and "
        f"{counted(calls, 'model call')}."
    )


def _plot(points: list[sweep.Point]) -> None:
    import altair as alt  # It takes a moment to import.

    rows = [
        {
            "point": p.name,
            "strategy": p.settings.strategy.capitalize(),
            "tokens": p.mean_tokens,
            "share": p.share,
        }
        for p in points
    ]
    names = list(dict.fromkeys(point.settings.strategy for point in points))
    colours = alt.Scale(
        domain=[name.capitalize() for name in names],
        range=[COLOURS[STRATEGIES[name].colour_of] for name in names],
    )
    base = alt.Chart(alt.Data(values=rows)).encode(  # type: ignore[no-untyped-call]
        alt.X("tokens:Q", title="Tokens a request")
        .axis(values=[30, 60, *BUDGETS, 8000, 16_000, 32_000])
        .scale(type="log", base=2, nice=False, padding=20),
        alt.Y("share:Q", title="Questions whose evidence was sent")
        .axis(format="%")
        .scale(domain=[0, 1], padding=10),
        alt.Color("strategy:N", scale=colours, title=None).legend(orient="top"),
    )
    dots = base.mark_point(size=220, filled=True, opacity=1, cursor="pointer").encode(
        alt.Shape("strategy:N", title=None).scale(
            domain=[name.capitalize() for name in names]
        ),
        tooltip=["point:N", "tokens:Q", alt.Tooltip("share:Q", format=".0%")],
    )

    def clicked() -> None:
        for chosen in state.widget("sweep_chart")["selection"]["pick"]:
            state.remember("sweep_point", chosen["point"])

    layers = base.mark_line() + dots.add_params(
        alt.selection_point(name="pick", fields=["point"])
    )
    height = 360 if state.preference("presenter") else 420
    st.altair_chart(layers, height=height, key="sweep_chart", on_select=clicked)
