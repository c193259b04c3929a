"""A challenge's leaderboard, and the strategies that students have offered."""

import streamlit as st

from memory.activities.course.cells import Contest, Lesson
from memory.activities.course.challenges import scoring
from memory.activities.room.standings import Standings
from memory.errors import LabError
from memory.runtime import saying
from memory.runtime.classroom.roll import Student
from pages.panels import widgets
from pages.panels.lessons.contest import score_line
from pages.panels.markup import (
    alert,
    heading,
    hint,
    show,
    table,
    text,
)
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import panel, scrolling, toolbar
from pages.shell.page import Page

Students = dict[str, Student]


def view(page: Page, students: Students, lessons: dict[str, Lesson]) -> None:
    standings = Standings(state.workspaces().storage)
    cells = (cell for lesson in lessons.values() for cell in lesson.cells)
    titles = {c.challenge: c.title for c in cells if isinstance(c, Contest)}
    challenge, binding = state.choice("room_challenge", next(iter(titles)))
    left, right = st.columns(2, gap="xsmall")
    with left, panel("tall_leaders"):
        widgets.select("Challenge", titles, **binding)
        show(hint(scoring.goal(challenge)))
        leaders = page.follow(lambda: standings.leaders(challenge)) or {}
        leaders = {user: best for user, best in leaders.items() if user in students}
        ranks = [best.rank for best in leaders.values()]
        rows = []
        for user, best in leaders.items():
            place = str(ranks.index(best.rank) + 1)
            score = f"{best.right} of {best.asked}{' ✓' if best.passed else ''}"
            rows.append([place, text(students[user].name), score, f"{best.tokens:,}"])
        with scrolling("leaders"):
            show(table(("Place", "Nickname", "Right evidence", "Tokens"), rows))
    with right, panel("tall_offers"):
        offers = page.follow(standings.offers) or {}
        named = [(students[id].name, offers[id]) for id in offers if id in students]
        _offers(named, challenge)


def _offers(offers: list[tuple[str, str]], challenge: str) -> None:
    """Only the offer that the instructor picked is projected, never a later one."""
    chosen, binding = state.remembered("room_offer", ("", ""), among=offers)
    show(heading("Offered strategies", str(len(offers))))
    names, pick = {offer: offer[0] for offer in offers}, "Pick one to show it"
    widgets.select("Whose strategy", names, placeholder=pick, **binding)
    name, code = chosen
    if not code:
        show(hint("A student offers theirs with the button beside Run."))
        return

    def to_chat() -> None:
        guest = state.visit(f"{name}'s strategy", "short_term", back_to="room").guest
        guest.use_code(code)
        saying.say(guest, "/strategy mine")

    with scrolling("offer"):
        st.code(code, line_numbers=True, wrap_lines=True)
    try:
        show(score_line(scoring.attempt(challenge, code)))
    except LabError as error:
        show(alert(error))
    with toolbar("offer"):
        st.button("Run it in a chat", type="primary", on_click=attempt(to_chat))
