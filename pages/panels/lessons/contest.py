"""A challenge: the student's code, its score among ours, and each miss."""

from contextlib import suppress
from functools import partial

import streamlit as st

from memory.activities.course.cells import Contest
from memory.activities.course.challenges import scoring
from memory.activities.course.challenges.scoring import Attempt, Trial
from memory.activities.course.workbook import Workbook
from memory.activities.room.standings import Standings
from memory.conversation import Conversation
from memory.drawing import colour_of
from memory.errors import LabError
from memory.extras import extras_of
from memory.history import History
from memory.log import Log
from memory.models.quote import QuoteResponder
from memory.runtime import own_code, saying
from memory.settings import Settings
from memory.short_term.own.strategy import STARTER
from pages.panels import widgets
from pages.panels.code_editor import CodeEditor
from pages.panels.lessons.predicting import lab_button, run_button
from pages.panels.markup import good_or_bad, reveal, said, show, tag, text
from pages.picture.following import Followed
from pages.picture.shown import Shown
from pages.picture.whole import Picture
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.in_class import offer_button
from pages.shell.layout import optional, toolbar


def contest_cell(book: Workbook, i: int, cell: Contest) -> None:
    name, workspace = cell.challenge, state.own_workspace()
    code = own_code.latest(workspace.work, name)
    editor = CodeEditor(name, code or STARTER)
    result = failure = None
    try:
        result = scoring.attempt(name, code) if code else None
    except LabError as error:
        failure = error

    def score(code: str) -> None:
        with suppress(LabError):  # It is shown when the cell is drawn.
            scored = scoring.attempt(name, code)
            if state.role() == "student":
                standings = Standings(state.workspaces().storage)
                standings.note_score(state.user(), name, scored)
            if scored.passed:
                own_code.keep(workspace.work, code, f"{name} passed")
                book.changed(i, is_done=True)

    def to_lab() -> None:
        workspace.use_code(code)
        saying.say(workspace, "/strategy mine")
        state.leave("short_term")

    show(said(f"Goal: {scoring.goal(name)}"))
    left, right = st.columns(2, gap="small")
    with right:
        if (slot := optional(result)) and result:
            with slot:
                _score(name, result)
        else:
            show(tag("intro", "Press Run to score the code."))
    with left:
        editor.box(failure)
        with toolbar(f"contest_{i}"):
            run_button(i, "Run", partial(editor.run, score))
            offer_button(code, name)
            editor.menus()
            if cell.hint:
                st.popover("Hint", type="tertiary").markdown(cell.hint)
            lab_button(i, "Try it in a chat", attempt(to_lab), disabled=not code)
        show(editor.output(failure, ""))
    if result:
        _practice(i, result, editor)


def _score(name: str, result: Attempt) -> None:
    import altair as alt  # It takes a moment to import.

    show(score_line(result))
    scores = [(each, score) for (each, _), score in scoring.ours(name).items()]
    scores.append(("mine", result.score))
    rows = [
        {"who": who.capitalize(), "tokens": score.mean_tokens, "right": score.right}
        for who, score in scores
    ]
    colour = {who.capitalize(): colour_of(who) for who, _ in scores}
    colours = alt.Scale(domain=list(colour), range=list(colour.values()))
    height = alt.Scale(domain=[0, result.score.asked], padding=12)
    points = alt.Chart({"values": rows}).mark_point(filled=True, opacity=0.9)
    chart = points.encode(
        alt.X("tokens:Q", title="Tokens a request"),
        alt.Y("right:Q", title="Right evidence", scale=height),
        alt.Color("who:N", title=None, scale=colours).legend(orient="top"),
        alt.Shape("who:N", title=None).scale(domain=list(colour)),
        size=alt.condition(alt.datum.who == "Mine", alt.value(420), alt.value(140)),
        tooltip=["who:N", "tokens:Q", "right:Q"],
    )
    limit = alt.Chart({"values": [{"tokens": scoring.CHALLENGES[name].budget}]})
    budget = limit.mark_rule(strokeDash=[4, 4], color="gray").encode(x="tokens:Q")
    st.altair_chart(budget + chart, height=260)


def _practice(i: int, result: Attempt, editor: CodeEditor) -> None:
    trials = result.practice
    order = sorted(range(len(trials)), key=lambda n: not trials[n].miss)
    missed = sum(bool(trial.miss) for trial in trials)
    chosen, binding = state.remembered(f"trial_{i}", order[0], about=editor.code)
    with st.expander(f"Practice chats: {missed} of {len(trials)} missed", bool(missed)):
        names = {n: f"Chat {n + 1}: {trials[n].miss or 'right'}" for n in order}
        widgets.select("Practice chat", names, **binding)
        request, phrase = trials[chosen].context, trials[chosen].chat.needs[-1]
        printed = extras_of(request).printed
        output = tag("raw printed", text(printed), name="pre") if printed else ""
        show(_picture(trials[chosen], phrase), output)


def _picture(trial: Trial, phrase: str) -> str:
    turns = Log(trial.chat.turns)
    chat = Conversation(
        QuoteResponder(), Settings(strategy="mine"), history=History(turns)
    )
    lane = Shown(chat, trial.context, len(turns) + 1, "never")
    return Picture([lane], Followed(phrase)).at_rest(has_reply=False)


def score_line(result: Attempt) -> str:
    verdict = good_or_bad(result.passed, "✓ Passed", "✗ Not yet")
    return reveal(verdict, str(result.score))
