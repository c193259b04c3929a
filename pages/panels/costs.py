"""What each lane has cost, in tokens and money, and four gauges of its health."""

from collections.abc import Mapping

import altair as alt
import pandas as pd
import streamlit as st

from memory.activities.insight import cost
from memory.activities.insight.caching import Cache
from memory.activities.insight.gauges import GAUGES, readings
from memory.drawing import COLOURS
from memory.history import History
from memory.runtime.worker import Worker
from memory.short_term.limits import max_request_tokens
from pages.panels.markup import chip, heading, label, show, table, tag, text
from pages.shell import state
from pages.shell.frame import toolbar

LANE_COLOURS = [
    "#d55e00",
    "#7b5cd6",
    "#6b8e23",
    "#8c6d4f",
]  # Not the sources' colours, which mean other things.


def cost_panel(lanes: Mapping[str, Worker], what_ifs: list[Worker]) -> None:
    histories = {name: worker.conversation.history for name, worker in lanes.items()}
    if not any(history.exchanges for history in histories.values()):
        show(
            tag(
                "hint",
                "Costs appear after the first reply. Add some filler turns to see the "
                "lanes part.",
            )
        )
        return
    everything = histories | {
        f"What if {i}": w.conversation.history for i, w in enumerate(what_ifs, 1)
    }
    summary_slot, charts = st.container(), st.columns(2)
    gauges_slot = st.container()
    with toolbar("exports"):
        prices = _prices(everything)
        thresholds = _thresholds()
        cache = _cache()
        calls = cost.calls_table(everything, prices, cache)
        st.download_button(
            "Export CSV",
            lambda: cost.to_csv(calls),
            "calls.csv",
            "text/csv",
            on_click="ignore",
        )
        st.download_button(
            "Export JSON",
            lambda: cost.to_json(everything, prices, cache),
            "calls.json",
            "application/json",
            on_click="ignore",
        )
    with summary_slot:
        show(_totals(histories, calls), _with_the_cache(list(histories), calls, cache))
    with charts[0]:
        show(heading("Tokens a request, by source"))
        _sources_chart(cost.sources_table(histories), list(histories))
    with charts[1]:
        show(
            heading(
                "Tokens in all, every call counted",
                "◆ cheaper than full history from here",
            )
        )
        cumulative_chart(histories, cost.calls_table(histories, {}))
    with gauges_slot:
        show(_gauges(lanes, thresholds))


def _totals(histories: Mapping[str, History], calls: pd.DataFrame) -> str:
    rows = []
    for name, history in histories.items():
        own = calls[calls["lane"] == name]
        purposes = own["purpose"].replace("compaction", "summary")
        tokens = (own["input_tokens"] + own["output_tokens"]).groupby(purposes).sum()
        saved, turn = (cost.savings(history) or [0])[-1], cost.break_even(history)
        against = (
            f"{saved:,} fewer; cheaper since turn {turn}"
            if turn
            else f"{-saved:,} more"
            if saved
            else "the same"
        )
        money = (
            f"${own['dollars'].sum():.4f}"
            if own["dollars"].notna().any()
            else "no price"
        )
        parts = [
            f"{tokens.get(purpose, 0):,}"
            for purpose in ("reply", "summary", "extraction")
        ]
        rows.append(
            [
                f"<b>{text(name)}</b>",
                str(len(own)),
                *parts,
                f"<b>{tokens.sum():,}</b>",
                against,
                money,
            ]
        )
    header = (
        "Lane",
        "Calls",
        "Tokens on replies",
        "On summaries",
        "On extraction",
        "Tokens in all",
        "Against its own full history",
        "Money, with the cache",
    )
    made, total = cost.grand_total(calls)
    accuracy = " and ".join(sorted(set(calls[calls["error"] == ""]["accuracy"])))
    note = (
        f"{made:,} calls and {total:,} tokens ({accuracy}) altogether, with what-ifs, "
        "and shared calls counted once."
    )
    if reused := int(calls["reused"].sum()):
        note += (
            f" {reused:,} were reused here and not computed again; they count as a "
            "server would bill them."
        )
    note += (
        " Each lane is set against its own transcript resent in full, as the lanes' "
        "replies differ."
    )
    return table(header, rows) + tag("hint", note)


def _cache() -> Cache:
    with st.popover("Prompt cache"):
        percent, binding = state.remembered("cache_discount", 90)
        st.number_input(
            "Discount on a repeated start, in %", 0, 100, step=10, **binding
        )
        least, binding = state.remembered("cache_minimum", 0)
        words = "The shortest start that is cached, in tokens (OpenAI's is 1,024)"
        st.number_input(words, 0, step=128, **binding)
    return Cache(percent / 100, least)


def _with_the_cache(lanes: list[str], calls: pd.DataFrame, cache: Cache) -> str:
    rows = []
    for name in lanes:
        own = calls[calls["lane"] == name]
        share = own["cached_tokens"].sum() / max(1, own["input_tokens"].sum())
        computed = own[(own["purpose"] == "reply") & ~own["reused"].astype(bool)]
        waits = computed["first_text_seconds"].dropna()
        wait = f"{waits.median():.2f} s" if len(waits) else "not yet"
        billed = f"<b>{own['billed_tokens'].sum():,.0f}</b>"
        rows.append([f"<b>{text(name)}</b>", f"{share:.0%}", billed, wait])
    header = (
        "Lane",
        "Input that repeats the last request",
        f"Tokens billed, at {cache.discount:.0%} off that",
        "Time to the first word (median, measured)",
    )
    note = "Where a server reports its cached tokens, those are used."
    return table(header, rows) + tag("hint", note)


def _sources_chart(sources: pd.DataFrame, order: list[str]) -> None:
    present = [name for name in COLOURS if name in set(sources["source"])]
    colour = alt.Color(
        "source:N",
        scale=alt.Scale(domain=present, range=[COLOURS[name] for name in present]),
        title=None,
    )
    chart = alt.Chart(
        sources.assign(place=sources["source"].map(list(COLOURS).index))
    ).mark_bar()
    chart = chart.encode(
        alt.X("turn:O", axis=alt.Axis(labelAngle=0, labelOverlap=True)),
        alt.Y("tokens:Q"),
        colour.legend(orient="bottom", columns=6),
        alt.Order("place:Q"),
        alt.Column(
            "lane:N", sort=order, title=None, header=alt.Header(labelFontSize=14)
        ),
        tooltip=["turn", "source", "tokens"],
    )
    st.altair_chart(
        chart.properties(width=480 // len(order) - 10, height=170), width="content"
    )


def cumulative_chart(
    histories: Mapping[str, History], calls: pd.DataFrame, marked: bool = True
) -> None:
    totals = cost.cumulative(calls[calls["lane"].isin(list(histories))])
    totals["even"] = totals["turn"] == totals["lane"].map(
        {n: cost.break_even(h) for n, h in histories.items()}
    )
    names = list(histories)
    base = alt.Chart(totals).encode(
        alt.X("turn:Q", axis=alt.Axis(tickMinStep=1, format="d")),
        alt.Y("tokens:Q"),
        alt.Color(
            "lane:N", scale=alt.Scale(domain=names, range=LANE_COLOURS), title=None
        ).legend(orient="bottom"),
        tooltip=["lane", "turn", "tokens"],
    )
    lines = base.mark_line(strokeWidth=3).encode(
        alt.StrokeDash("lane:N", sort=names, title=None)
    )
    marks = base.transform_filter("datum.even").mark_point(
        shape="diamond", size=220, filled=True, opacity=1
    )
    st.altair_chart((lines + marks if marked else lines).properties(height=280))


def _gauges(lanes: Mapping[str, Worker], thresholds: list[float]) -> str:
    rows = []
    for name, worker in lanes.items():
        chat = worker.conversation
        values = readings(
            chat.history, max_request_tokens(chat.settings, chat.responder)
        )
        cells = [
            _reading(v, gauge.unit, most)
            for v, gauge, most in zip(values, GAUGES, thresholds, strict=True)
        ]
        rows.append([f"<b>{text(name)}</b>", *cells])
    titles = [
        f"{gauge.name} (under {most:g} {gauge.unit})"
        for gauge, most in zip(GAUGES, thresholds, strict=True)
    ]
    return table(["Lane", *titles], rows)


def _reading(value: float | None, unit: str, threshold: float) -> str:
    if value is None:
        return "not yet"
    bar = (
        f'<meter value="{value:.2f}" max="{2 * threshold or 1}" high="{threshold}" '
        'optimum="0"></meter> '
    )
    over = value >= threshold
    return bar + chip(
        f"{'⚠' if over else '✓'} {value:.1f} {unit}", "bad" if over else "good"
    )


def _thresholds() -> list[float]:
    values = []
    with st.popover("Gauge thresholds"):
        for gauge in GAUGES:
            value, binding = state.remembered(
                f"threshold_{gauge.name}", float(gauge.threshold)
            )
            st.number_input(
                f"{gauge.name}, {gauge.unit}",
                0.0,
                step=1.0,
                format="%g",
                help=gauge.meaning,
                **binding,
            )
            values.append(value)
    return values


def _prices(histories: Mapping[str, History]) -> dict[str, cost.Price]:
    calls = [logged.call for history in histories.values() for logged in history.calls]
    prices = {}
    with st.popover("Prices"):
        st.caption(
            "US dollars for a million tokens. Check them against your provider's own "
            "list."
        )
        for model in sorted({call.model for call in calls}):
            known, pair = cost.PRICES.get(model, cost.Price(0.0, 0.0)), []
            for column, side in zip(st.columns(2), ("input", "output"), strict=True):
                value, binding = state.remembered(
                    f"price_{model}_{side}", getattr(known, side)
                )
                column.number_input(
                    f"{label(model)}, {side}", 0.0, step=0.05, **binding
                )
                pair.append(value)
            if any(pair):
                prices[model] = cost.Price(*pair)
    return prices
