"""Every lesson file, run through the real engine."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memory.activities.course import results
from memory.activities.course.cells import Experiment, Program, Sort, Step
from memory.activities.course.loading import COURSE, load_lessons, read_lesson
from memory.activities.course.running import pile_for
from memory.activities.course.sources import takeaway
from memory.activities.course.workbook import Workbook
from memory.activities.readiness import check
from memory.config import load_config
from memory.errors import LabError
from memory.labs import lessons as labs
from memory.models.quote import QuoteResponder
from memory.runtime import links
from memory.runtime.worker import Worker
from memory.saving.session_store import scratch_sessions
from memory.settings import Settings
from memory.short_term.own.strategy import STARTER
from tests.support.fakes import FAIL, Fake, chat_with
from tests.support.server import completed, http_error

LESSONS, MISTAKES = load_lessons(COURSE / "nowhere")
NUMBERED = [name for name in LESSONS if name[0].isdigit()]


def notebook(name, embed=None):
    chat = chat_with()
    chat.find_embed = lambda: embed
    return Workbook(
        LESSONS[name], scratch_sessions().work, Worker(chat), run_cell=labs.run
    )


def run(book, i, responder=None):
    book.run(i, responder or QuoteResponder())
    assert book.worker.wait(180)
    assert not book.worker.error
    return book.outcomes[i]


def assert_claims_hold(book, responder):
    for i, cell in enumerate(book.lesson.cells):
        if isinstance(cell, Step) and cell.goal:
            book.edit(i, settings=cell.settings | {"code": STARTER})
        if isinstance(cell, Experiment) and not isinstance(cell, Program):
            outcome = run(book, i, responder)
            assert results.is_as_usual(cell, outcome), f"{cell.title}: {outcome.result}"


def test_the_course_loads():
    assert (MISTAKES, len(NUMBERED)) == ([], 19)


@pytest.mark.parametrize("name", NUMBERED)
def test_each_lessons_claims_hold(name):
    assert_claims_hold(notebook(name), QuoteResponder())


@pytest.mark.parametrize("name", [*NUMBERED[:6], NUMBERED[9], NUMBERED[11]])
def test_each_lessons_claims_hold_on_the_real_models(name, local, embed):
    assert_claims_hold(notebook(name, embed), local)


def test_the_sorting_cell_is_marked_by_the_real_policy():
    (cell,) = (cell for cell in LESSONS["06-patterns"].cells if isinstance(cell, Sort))
    session = "This session only"
    assert [pile_for(line)[0] for line in cell.sort] == [
        "Keep",
        session,
        "Never",
        "Keep",
        session,
        "Never",
    ]


@pytest.mark.parametrize(
    ("i", "settings"),
    [
        (0, {"max_messages": 10}),
        (0, {"max_turns": 5}),
        (1, {"instructions": "When asked to summarize, use bullet points."}),
        (2, {"welcome": "I forget everything when this session ends."}),
        (2, {"welcome": "I won't remember anything after this session."}),
        (3, {"max_turns": 4}),
        (3, {"strategy": "summarize"}),
        (3, {"long_term": True}),
    ],
)
def test_an_exercise_fails_until_it_is_solved(i, settings):
    book = notebook("exercises")
    assert not run(book, i).holds
    book.edit(i, settings=settings)
    assert run(book, i).holds


@pytest.mark.parametrize(
    ("i", "edit"),
    [
        (0, {"settings": {"strategy": "full"}}),
        (2, {"settings": {"welcome": " "}}),
        (3, {"say": ("My dog is called Pretzel.", "What is my dog's name?")}),
    ],
)
def test_an_exercise_is_not_fooled_by_a_near_miss(i, edit):
    book = notebook("exercises")
    book.edit(i, **edit)
    assert not run(book, i).holds


def test_wording_is_never_ticked_by_machine():
    book = notebook("exercises")
    book.edit(2, settings={"welcome": "I remember this chat forever, after it ends."})
    run(book, 2)
    assert (book.work.done(), list(book.ticks(2).values())) == (set(), [False, False])


def test_the_reveal_follows_an_edit_and_later_steps_start_again():
    book = notebook("02-window")
    assert [run(book, i).holds for i in (0, 1, 3)] == [True, False, True]
    book.edit(0, settings={"max_messages": 20})
    assert (book.outcomes, book.can_run(1)) == ({}, False)
    assert [run(book, i).holds for i in (0, 1)] == [True, True]
    book.reset(0)
    assert [run(book, i).holds for i in (0, 1, 1)] == [True, False, False]
    assert len(book.outcomes[1].evidence.chat.history.transcript) == 5


def test_a_model_failure_is_not_mistaken_for_a_result():
    book, fake = notebook("01-nothing"), Fake()
    fake.next["reply"].append(FAIL)
    book.run(0, fake)
    assert book.worker.wait(10)
    assert (book.outcomes, book.worker.error) == ({}, "It timed out.")


GOOD = (
    'title = "Mine"\n\n[[cell]]\ntitle = "Café"\n\n[[cell]]\ntitle = "Two"\nsay = '
    '["Hi"]\ntrace = "Hi"\n'
)


@pytest.mark.parametrize(
    ("extra", "problem"),
    [
        ('read = "open', "Line 10: this is not valid TOML"),
        ("read = “curly”", "Line 10.*straight quotes"),
        ("sya = 1", "Line 10: “sya” is wrong.*may mean “say”"),
        ("expect = True", "Line 10.*lower case"),
        ('[[cell]]\ntitle = "Three"\nsay = "/filler 2"', "Line 12.*not a command"),
        ('check = "vibes"', "Line 10: “check” is wrong"),
        ('settings = { strategy = "best" }', "Line 10.*no strategy “best”"),
        ("[cell.settings]\nwindow = 3", "Line 11.*no setting “window”"),
        ('script = "nope"', "Line 10: there is no script"),
        ('code = "../run.py:main"', "Line 10.*no code at"),
        ("memory = '{\"a\": }'", "Line 10: Line 1"),
        ('read = """\nOpen.\nexplain = """\nShut.\n"""', "Line 10.*never closed"),
        ('read = """\nOpen.\n\nStill open.', "Line 10.*never closed"),
        ("settings.guard = true\nsettings.max_turns = -1", "Line 11: “max_turns”"),
        (
            '[[cell]]\ntitle = "3"\nsay = [\n"Hi",\n"/nope",\n]',
            "Line 14.*not a command",
        ),
        (
            '[[cell]]\ntitle = "3"\nsay = [\n"Hi",\n4,\n"Bye"]',
            "Line 14: “say” is wrong",
        ),
        ('[[cell]]\ntitle = "Two"', "Line 11: another cell has this title"),
        (
            '[[cell]]\ntitle = "Three"\nsay = "Hi"',
            "Lines 10 to 12: this step needs a phrase",
        ),
        ('[[cell]]\nread = "x"', "Lines 10 to 11: “title” is wrong"),
        ('[[cells]]\ntitle = "x"', "Lines 10 to 11: “cells” does not belong"),
    ],
)
def test_a_mistake_in_a_lesson_is_reported_by_line(extra, problem):
    with pytest.raises(LabError, match=problem):
        read_lesson("mine", (GOOD + extra).encode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_opens_however_it_was_saved(encoding):
    assert read_lesson(
        "x", GOOD.replace("\n", "\r\n").replace(" =", "\u00a0=").encode(encoding)
    ) == read_lesson("x", GOOD.encode())


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(
            strategy="summarize",
            max_turns=None,
            max_messages=6,
            guard=False,
            instructions="A & B\n?",
        ),
        Settings(max_turns=None, max_tokens=300, long_term=False),
    ],
)
def test_a_link_gives_the_same_settings_whatever_the_readers_defaults(settings):
    assert (
        links.from_query(
            links.to_query(settings), Settings(max_turns=8, refresh_every=4)
        )
        == settings
    )


def test_a_link_cannot_turn_on_storing_secrets():
    assert not links.from_query(
        {"keep_secrets": "true", "strategy": "full"}, Settings()
    ).keep_secrets


def test_the_readiness_check_says_what_is_wrong(server, local, embed):
    assert all(good for good, _ in check(load_config(), print))
    server.script.append(http_error(401))
    (problem,) = (
        line for good, line in check(load_config(server.env), print) if not good
    )
    assert "Responder: The server did not accept the API key" in problem


def download(name, save_as):
    Path(save_as).write_text(takeaway(name), "utf-8")


def talk_to(program, server, *lines):
    download(program, program)
    server.script.extend(
        [(200, "application/json", json.dumps(completed("Noted.")["response"]))] * 20
    )
    done = subprocess.run(
        [sys.executable, program],
        input="\n".join(lines),
        text=True,
        capture_output=True,
        env=os.environ | server.env,
    )
    assert (done.returncode, done.stderr, "Assistant: Noted." in done.stdout) == (
        0,
        "",
        True,
    )
    return str(server.bodies[-1]["input"])


def test_the_rolling_window_script_forgets(server):
    request = talk_to(
        "rolling_window_chat.py", server, "apple", "banana", "cherry", "date", "elder"
    )
    assert ("apple" in request, "banana" in request) == (False, True)


def test_the_json_memory_script_remembers_across_a_restart(server):
    talk_to("json_memory_chat.py", server, "My name is Sam", "exit")
    assert "Sam" in talk_to("json_memory_chat.py", server, "Who am I?")


def test_the_homework_solution_works_as_a_program(server):
    assert "vegan" in talk_to(
        "homework_solution.py", server, "I am vegan", *"abcde", "What is for dinner?"
    )
    assert any("bullet points" in str(body) for body in server.bodies)
    assert "vegan" not in talk_to(
        "homework_solution.py", server, "forget diet", "What is for dinner?"
    )


@pytest.mark.parametrize(
    ("file", "result"),
    [("homework.py", "6 failed, 1 skipped"), ("homework_solution.py", "7 passed")],
)
def test_the_starter_fails_its_tests_and_the_solution_passes(file, result):
    download(file, "homework.py")
    download("test_homework.py", "test_homework.py")
    assert (
        result
        in subprocess.run(
            [sys.executable, "-m", "pytest", "-q"], text=True, capture_output=True
        ).stdout
    )
