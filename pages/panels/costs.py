"""What each lane has cost, in tokens and money, and four gauges of its health."""

from collections.abc import Mapping
from functools import partial

import altair as alt
import pandas as pd
import streamlit as st

from memory.activities.insight import cost
from memory.activities.insight.caching import Cache
from memory.activities.insight.gauges import GAUGES, Gauge, readings
from memory.drawing import COLOURS
from memory.history import History
from memory.runtime.snapshot import Lane
from memory.runtime.worker import Worker
from memory.short_term.limits import max_request_tokens
from pages.panels import widgets
from pages.panels.markup import (
    bold,
    good_or_bad,
    heading,
    hint,
    label,
    show,
    table,
    tag,
)
from pages.shell import state
from pages.shell.layout import toolbar

# Not the sources' colours, which mean other things.
LANE_COLOURS = ["#d55e00", "#7b5cd6", "#6b8e23", "#8c6d4f"]


def cost_panel(lanes: Mapping[str, Lane], what_ifs: list[Worker]) -> None:
    histories = {name: lane.history for name, lane in lanes.items()}
    if not any(history.exchanges for history in histories.values()):
        when = "Costs appear after the first reply."
        show(hint(f"{when} Add some small talk to see how the lanes differ."))
        return
    forks = {f"What if {i}": worker.history for i, worker in enumerate(what_ifs, 1)}
    everything = histories | forks
    left, right = st.container(key="cost_charts").columns(2)
    with left:
        show(heading("What each request was made of"))
        _sources_chart(cost.sources_table(histories), list(histories))
    with right:
        key = "◆ cheaper than full history from here"
        show(heading("Tokens used so far, in all calls", key))
        cumulative_chart(histories, cost.calls_table(histories, {}))
    with st.expander("Totals, money, the cache and health gauges"):
        with toolbar("exports"):
            prices, thresholds, cache = _prices(everything), _thresholds(), _cache()
            calls = cost.calls_table(everything, prices, cache)
            widgets.download("Export CSV", partial(cost.to_csv, calls), "calls.csv")
            as_json = partial(cost.to_json, everything, prices, cache)
            widgets.download("Export JSON", as_json, "calls.json")
        show(_totals(histories, calls), _with_the_cache(list(histories), calls, cache))
        show(_gauges(lanes, thresholds))


def _totals(histories: Mapping[str, History], calls: pd.DataFrame) -> str:
    rows = []
    for name, history in histories.items():
        own = calls[calls["lane"] == name]
        purposes = own["purpose"].replace("compaction", "summary")
        tokens = (own["input_tokens"] + own["output_tokens"]).groupby(purposes).sum()
        parts = [f"{tokens.get(x, 0):,}" for x in ("reply", "summary", "extraction")]
        parts += [bold(f"{tokens.sum():,}"), _against_full(history)]
        dollars = own["dollars"].dropna()
        money = f"${dollars.sum():.4f}" if len(dollars) else "no price"
        rows.append([bold(name), str(len(own)), *parts, money])
    header = ["Lane", "Calls", "Tokens on replies", "On summaries", "On extraction"]
    header += ["Tokens in all", "Against its own full history", "Money, with the cache"]
    made, total = cost.grand_total(calls)
    accuracy = " and ".join(sorted(set(calls[calls["error"] == ""]["accuracy"])))
    note = f"{made:,} calls and {total:,} tokens ({accuracy}) altogether, with "
    note += "what-ifs, and shared calls counted once. "
    if reused := int(calls["reused"].sum()):
        note += f"{reused:,} were reused here and not computed again; they count as a "
        note += "server would bill them. "
    note += "Each lane is set against its own transcript resent in full, as the lanes' "
    return table(header, rows) + hint(note + "replies differ.")


def _against_full(history: History) -> str:
    if all(exchange.borrowed for exchange in history.exchanges):
        return "no request yet"
    saved = cost.savings(history)[-1]
    if turn := cost.break_even(history):
        return f"{saved:,} fewer; cheaper since turn {turn}"
    return f"{-saved:,} more" if saved else "the same"


def _cache() -> Cache:
    with st.popover("Prompt cache"):
        percent, binding = state.remembered("cache_discount", 90)
        words = "Discount on a repeated start, in %"
        st.number_input(words, 0, 100, step=10, **binding)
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
        billed = bold(f"{own['billed_tokens'].sum():,.0f}")
        rows.append([bold(name), f"{share:.0%}", billed, wait])
    header = ["Lane", "Input that repeats the last request"]
    header += [f"Tokens billed, at {cache.discount:.0%} off that"]
    header += ["Time to the first word (median, measured)"]
    note = "Where a server reports its cached tokens, those are used."
    return table(header, rows) + hint(note)


def _gauges(lanes: Mapping[str, Lane], thresholds: list[float]) -> str:
    rows = []
    for name, lane in lanes.items():
        limit = max_request_tokens(lane.settings, lane.conversation.responder)
        values = readings(lane.history, limit)
        rows.append([bold(name), *map(_reading, GAUGES, values, thresholds)])
    pairs = zip(GAUGES, thresholds, strict=True)
    titles = [f"{gauge.name} (under {most:g} {gauge.unit})" for gauge, most in pairs]
    return table(["Lane", *titles], rows)


def _reading(gauge: Gauge, value: float | None, most: float) -> str:
    if value is None:
        return "not yet"
    meter = tag(
        "", name="meter", value=f"{value:.2f}", max=2 * most or 1, high=most, optimum=0
    )
    amount = f"{value:.1f} {gauge.unit}"
    mark = good_or_bad(value < most, f"✓ {amount}", f"⚠ {amount}")
    return meter + " " + mark


def _thresholds() -> list[float]:
    values = []
    with st.popover("Gauge thresholds"):
        for gauge in GAUGES:
            name, words = f"threshold_{gauge.name}", f"{gauge.name}, {gauge.unit}"
            values.append(_amount(name, words, gauge.threshold, 1.0, gauge.meaning))
    return values


def _prices(histories: Mapping[str, History]) -> dict[str, cost.Price]:
    models = {each.call.model for past in histories.values() for each in past.calls}
    prices = {}
    with st.popover("Prices"):
        check = "Check them against your provider's own list."
        st.caption(f"US dollars for a million tokens. {check}")
        for model in sorted(models):
            known = cost.PRICES.get(model, cost.Price(0.0, 0.0))
            pair = []
            for column, side in zip(st.columns(2), ("input", "output"), strict=True):
                with column:
                    name, words = f"price_{model}_{side}", f"{label(model)}, {side}"
                    pair.append(_amount(name, words, getattr(known, side), 0.05))
            if any(pair):
                prices[model] = cost.Price(*pair)
    return prices


def _amount(
    name: str, words: str, usual: float, step: float, help: str | None = None
) -> float:
    value, binding = state.remembered(name, float(usual))
    st.number_input(words, 0.0, step=step, format="%g", help=help, **binding)
    return value


def _sources_chart(sources: pd.DataFrame, lanes: list[str]) -> None:
    present = [name for name in COLOURS if name in set(sources["source"])]
    colours = alt.Scale(domain=present, range=[COLOURS[name] for name in present])
    stacked = sources.assign(place=sources["source"].map(list(COLOURS).index))
    bars = alt.Chart(stacked, width=480 // len(lanes) - 10, height=170).mark_bar()
    legend = alt.Legend(orient="bottom", columns=6)
    chart = bars.encode(
        alt.X("turn:O", axis=alt.Axis(labelAngle=0, labelOverlap=True)),
        alt.Y("tokens:Q"),
        alt.Color("source:N", scale=colours, title=None, legend=legend),
        alt.Order("place:Q"),
        alt.Column("lane:N", sort=lanes, title=None).header(labelFontSize=14),
        tooltip=["turn", "source", "tokens"],
    )
    st.altair_chart(chart, width="content")


def cumulative_chart(
    histories: Mapping[str, History], calls: pd.DataFrame, marked: bool = True
) -> None:
    names = list(histories)
    break_even = {name: cost.break_even(histories[name]) for name in names}
    totals = cost.cumulative(calls)
    totals["even"] = totals["turn"] == totals["lane"].map(break_even)
    colours = alt.Scale(domain=names, range=LANE_COLOURS)
    base = alt.Chart(totals).encode(
        alt.X("turn:Q", axis=alt.Axis(tickMinStep=1, format="d")),
        alt.Y("tokens:Q"),
        alt.Color("lane:N", scale=colours, title=None).legend(orient="bottom"),
        tooltip=["lane", "turn", "tokens"],
    )
    dashes = alt.StrokeDash("lane:N", sort=names, title=None)
    lines = base.mark_line(strokeWidth=3).encode(dashes)
    diamonds = base.mark_point(shape="diamond", size=220, filled=True, opacity=1)
    marks = diamonds.transform_filter("datum.even")
    st.altair_chart((lines + marks if marked else lines).properties(height=280))
