"""Work that stays: saved answers, the report, notebooks, handouts and demos."""

import ast
from dataclasses import replace

import nbformat
import pytest

from memory.activities.course import printouts
from memory.activities.course.cells import CaseRun, Logged, Step
from memory.activities.course.loading import COURSE, load_lessons
from memory.activities.course.workbook import Workbook
from memory.cli.main import main
from memory.config import load_config
from memory.errors import LabError
from memory.labs import lessons as labs
from memory.models.quote import QuoteResponder
from memory.runtime import demos, own_code
from tests.support.fakes import chat_with, say
from tests.support.workspaces import everything_in, open_workspace, tell

LESSONS = load_lessons(COURSE / "nowhere")[0]
HOSTILE = "</pre><script>alert('$x$')</script>"


def book_of(name):
    return Workbook(
        LESSONS[name], open_workspace(load_config()).work, run_cell=labs.run
    )


def worked_on(name, line):
    book = book_of(name)
    book.answer(0, "", "Yes")
    book.edit(0, say=(line, "And?"), settings={"strategy": "full"})
    book.run(0, QuoteResponder())
    assert book.worker.wait(10)
    return book


def test_work_is_saved_when_its_run_ends_with_no_page_open(backend):
    book = worked_on("01-nothing", "I'm vegetarian today.")
    again = book_of("01-nothing")
    assert (again.cells, again.cells[0].result.answer) == (book.cells, "Yes")
    assert "not run" not in printouts.report([book.lesson], book.work)


def test_the_report_never_pairs_an_edited_step_with_its_old_result():
    book = worked_on("01-nothing", "I'm vegetarian today.")
    book.edit(0, say=("Something else.",))
    report = printouts.report([book.lesson], book.work)
    assert ("Something else." in report, "Result" in report) == (True, False)


def test_an_erase_reaches_saved_lesson_work():
    worked_on("01-nothing", "I grow quince.")
    tell(open_workspace(load_config()), "/erase quince")
    assert "quince" not in everything_in(load_config())
    assert book_of("01-nothing").cell(0).say[0] == "I grow [erased]."


def test_free_text_earns_no_tick_until_the_student_marks_it():
    book = book_of("07-check")
    book.answer(0, "", "banana")
    book.reveal(0)
    book.answer(0, ".tick0", "yes")
    assert book.work.done() == set()
    book.answer(0, ".tick1", "yes")
    assert book.work.done() == {("07-check", book.cell(0).title)}


def test_the_report_has_predictions_requests_and_code_and_its_text_stays_text():
    book = worked_on("01-nothing", HOSTILE)
    code = f"def choose(turns, question):\n    return turns[:1]  # {HOSTILE}"
    own_code.keep(book.work, code, "code")
    report = printouts.report(LESSONS.values(), book.work)
    for words in ("My prediction:</b> Yes", "user · turn 1", "turns[:1]", "Passed: 20"):
        assert words in report
    assert ("<script" in report, report.count("&lt;script&gt;")) == (False, 3)


@pytest.mark.parametrize("name", LESSONS)
def test_a_handout_asks_and_does_not_answer(name):
    handout = printouts.handout(LESSONS[name])
    assert handout.count("<section>") == len(LESSONS[name].cells)
    for cell in LESSONS[name].cells:
        answer = getattr(cell, "explain", "") or getattr(cell, "answer", "")
        assert not answer or answer.strip()[:40] not in handout


@pytest.mark.parametrize("name", LESSONS)
def test_an_exported_notebook_runs_and_comes_out_as_the_lesson_does(name, capsys):
    assert main(["notebook", name.split("-")[0].lstrip("0")]) == 0
    notebook = nbformat.reads(capsys.readouterr().out, 4)
    nbformat.validate(notebook)
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(compile(ast.parse(cell.source), name, "exec"), names)
    lines = capsys.readouterr().out.splitlines()
    verdicts = [x.startswith("Result: Yes") for x in lines if x.startswith("Result: ")]
    predicted = [
        c for c in LESSONS[name].cells if isinstance(c, Step | CaseRun | Logged)
    ]
    cells = [cell for cell in predicted if getattr(cell, "check", "") != "refused"]
    for cell, verdict in zip(cells, verdicts, strict=True):
        assert cell.expect in (None, verdict) or cell.goal, cell.title


def test_an_unknown_lesson_is_refused_with_the_choices(capsys):
    assert main(["notebook", "99"]) == 1
    assert "01-nothing" in capsys.readouterr().err


def test_a_context_draws_itself_with_its_text_as_text():
    drawn = say(chat_with(), HOSTILE).call.context._repr_html_()
    assert ("<script" in drawn, "$x" in drawn, "#0072b2" in drawn) == (
        False,
        False,
        True,
    )


def test_saving_a_demo_replaces_no_other():
    workspace = tell(open_workspace(load_config()), "Hi.", "/strategy full", "Seat?")
    demo = demos.record(workspace.chat.states()[0], "", "12C")
    for each in (demo, demo, replace(demo, trace="Zoë")):
        demos.save(workspace.work, each)
    titles = sorted(each.title for each in demos.saved(workspace.work).values())
    assert (titles, len(demos.for_lanes(demo).lines)) == (["Hi.", "Hi. (2)"], 2)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"title": "x"}', "not valid TOML"),
        ('title = "x"', "“lines” is wrong"),
        ('title = "x"\nlines = []', "from 1 to 200"),
        ('title = "x"\nlines = ["a"]\n[settings]\nwindow = 3', "no setting “window”"),
        ("#" * 1_000_001, "up to 1 MB"),
    ],
    ids=range(5),
)
def test_a_bad_demo_is_refused_with_its_cause(text, problem):
    with pytest.raises(LabError, match=problem):
        demos.from_file(text.encode())
