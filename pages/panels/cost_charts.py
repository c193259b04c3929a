"""Two charts of cost: what each request is made of, and the running total."""

from collections.abc import Mapping

import altair as alt
import pandas as pd
import streamlit as st

from memory.activities.insight import cost
from memory.drawing import COLOURS
from memory.history import History

# Not the sources' colours, which mean other things.
LANE_COLOURS = ["#d55e00", "#7b5cd6", "#6b8e23", "#8c6d4f"]


def sources_chart(sources: pd.DataFrame, lanes: list[str]) -> None:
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
