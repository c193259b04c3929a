"""A race: the same small talk under several strategies, and what each has cost."""

import streamlit as st

from memory.activities.course.cells import Race
from memory.activities.course.notebook import Notebook
from memory.activities.course.results import question_of
from memory.activities.course.running import run_race
from memory.activities.insight import cost
from memory.activities.insight.caching import Cache
from memory.conversation import Conversation
from memory.errors import LabError
from pages.panels.lessons import predicting
from pages.panels.lessons.predicting import ON_QUOTE, PREDICT_FIRST
from pages.panels.markup import alert, bold, good_or_bad, hint, reveal, show, table
from pages.shell import state
from pages.shell.layout import toolbar


def race_cell(book: Notebook, i: int, race: Race) -> None:
    def run() -> None:
        if isinstance(cell := book.cell(i), Race):
            try:
                book.races[i] = run_race(cell, state.own_workspace().code)
                book.reveal(i)
            except LabError as error:
                state.remember("race_error", str(error))

    def to_lab() -> None:
        if lanes := book.races.get(i):
            guest = state.visit(f"{book.lesson.title}: {race.title}", "compare")
            guest.open_lanes_of(list(lanes.values()))
            state.set_widget("insight", "Cost")

    chats, guess = book.races.get(i), book.answers.get(str(i))
    names = {name: name.capitalize() for name in race.strategies}
    with toolbar(f"race_{i}"):
        predicting.predict(
            book, i, question_of(race), locked=bool(chats), choices=names
        )
        predicting.run_button(i, "" if guess else PREDICT_FIRST, run)
        with st.popover("Edit", key=f"edit_{i}"):
            st.number_input("Turns", 1, 200, **predicting.field(book, i, "turns"))
        predicting.reset_button(book, i)
        predicting.lab_button(i, to_lab, chats)
    show(hint(f"{ON_QUOTE} Tokens are estimated."))
    show(alert(state.recall("race_error", "")))
    state.forget("race_error")
    if chats:
        _result(race, chats, guess)


def _result(race: Race, chats: dict[str, Conversation], guess: str | None) -> None:
    from pages.panels.cost_charts import cumulative_chart  # Altair is slow to import.

    histories = {name.capitalize(): chat.history for name, chat in chats.items()}
    calls = cost.calls_table(histories, {}, Cache(race.discount / 100))
    totals = cost.cumulative(calls).groupby("lane")["tokens"].last()
    dearest = [str(name).lower() for name in totals[totals == totals.max()].index]
    mark = good_or_bad(guess in dearest, "✓ As you predicted", f"You predicted {guess}")
    winner = f"{' and '.join(dearest)}, at {totals.max():,} tokens"
    show(reveal(mark, f"The most expensive: {winner}."))
    if race.expect is None or [race.expect] == dearest:
        st.markdown(race.explain)
    rows = []
    for name, history in histories.items():
        summaries = calls[(calls["purpose"] == "summary") & (calls["lane"] == name)]
        spent = (summaries["input_tokens"] + summaries["output_tokens"]).sum()
        turn = cost.break_even(history)  # It is worked out with no cache.
        since = f"turn {turn}" if turn and not race.discount else "—"
        rows.append([name, bold(f"{totals[name]:,}"), f"{spent:,}", since])
    header = ["Strategy", "Tokens in all", "Of those, on summaries"]
    show(table([*header, "Cheaper than full history from"], rows))
    cumulative_chart(histories, calls, marked=not race.discount)
