"""The class: ticks, diagnoses, and the two memories that a student writes."""

import re
import runpy

import pytest

from benchmarks import mistakes
from memory.activities.course import own_store, results, sources
from memory.activities.course.cells import Awkward, Program, Step
from memory.activities.course.checks import CAUSES
from memory.activities.course.loading import COURSE, load_lessons, part_of
from memory.activities.course.own_store import STARTER, WORKING
from memory.activities.course.printouts import one_page
from memory.activities.course.workbook import Workbook
from memory.errors import StrategyFailed
from memory.models.quote import QuoteResponder
from memory.saving.session_store import scratch_sessions

LESSONS = load_lessons(COURSE / "nowhere")[0]
FORGETTING = WORKING.replace(
    "\n\n\ndef recall",
    '\n    if message == "forget diet":\n        del memory["diet"]\n\ndef recall',
)


def first(kind, lesson):
    return next(cell for cell in LESSONS[lesson].cells if isinstance(cell, kind))


def test_ticks_are_marked_against_the_real_request():
    answers = []
    for name in ("02-window", "04-lasting"):
        book = Workbook(LESSONS[name], scratch_sessions().work)
        for i in (0, 1):
            book.run(i, QuoteResponder())
            assert book.worker.wait(20)
            answers.append(book.outcomes[i].result.answer)
    assert answers == ["1, 2, 3", "2, 3, 4", "No", "none"]


def test_each_diagnosis_has_a_different_cause():
    cells = [cell for cell in LESSONS["07-check"].cells if isinstance(cell, Step)]
    found = [results.run(cell).result for cell in cells]
    assert sorted(each.answer for each in found) == sorted(CAUSES)
    assert all(each.agrees_with(each.answer) for each in found)


@pytest.mark.parametrize(
    ("returned", "holds"),
    [("turns", False), ("turns[2:]", False), ("turns[-2:]", True)],
)
def test_the_window_is_checked_on_every_request(returned, holds):
    cell = LESSONS["02-window"].cells[2]
    code = f"def choose(turns, question):\n    return {returned}"
    edited = cell.model_copy(update={"settings": cell.settings | {"code": code}})
    assert results.run(edited).holds == holds


@pytest.mark.parametrize(
    ("lesson", "code", "words"),
    [
        ("04-lasting", STARTER, "not in the JSON"),
        (
            "04-lasting",
            WORKING.split("    return")[0] + "    return []",
            "was not sent",
        ),
        (
            "04-lasting",
            WORKING.split("    return")[0] + "    return ['vegetarian']",
            "Read the value from memory",
        ),
        (
            "04-lasting",
            WORKING.replace('"vegetarian" in message', "True"),
            "should not have “vegetarian”",
        ),
        ("04-lasting", WORKING, "your own code sent the fact"),
        ("05-forget", WORKING, "still in the JSON"),
        (
            "05-forget",
            FORGETTING.replace('del memory["diet"]', "memory.clear()"),
            "should have “Omar” under “name”",
        ),
        ("05-forget", FORGETTING, "the others are still saved"),
    ],
    ids=range(8),
)
def test_a_students_memory_is_marked_by_what_it_saves_and_sends(lesson, code, words):
    outcome = results.run(first(Program, lesson), code=code)
    assert words in outcome.result.because
    assert outcome.holds == (code == {"04": WORKING, "05": FORGETTING}[lesson[:2]])


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("return [", "print([", 9, "bracket"),
        ('["diet"] = "vegetarian"', '.add("x")', 5, "To add to a dict"),
        ('["diet"] = "vegetarian"', '["diet"] = {1}', 0, "saved as JSON"),
        ("def recall", "def recal", 1, "def recall(memory, question):"),
        ("    return [", "    return memory  # ", 9, "returned a dict"),
    ],
)
def test_a_mistake_in_a_students_memory_is_explained(old, new, line, words):
    with pytest.raises(StrategyFailed) as failure:
        results.run(first(Program, "04-lasting"), code=WORKING.replace(old, new))
    assert words in str(failure.value)
    assert failure.value.line == line or old in ("def recall", "return [")


def test_rules_trip_on_the_awkward_sentences():
    rows = results.run(first(Awkward, "05-forget"), code=FORGETTING).evidence
    assert [bool(row.by_rules) for row in rows] == [True, True, True, False, False]
    assert own_store.today(FORGETTING, ()).saved == "{}"


@pytest.mark.parametrize(("code", "line"), mistakes.cases("tuning"), ids=range(20))
def test_a_beginners_mistake_gets_its_line_and_a_plain_sentence(code, line):
    mistake = mistakes.mistake_in(code)
    assert mistake.line == line
    assert not re.match(r"Your code failed on line \d+\. Python says", str(mistake))
    assert "no attribute 'append'" not in str(mistake)


def test_every_piece_of_code_that_a_lesson_shows_exists():
    for cell in (cell for lesson in LESSONS.values() for cell in lesson.cells):
        for reference in filter(None, cell.code.split("\n")):
            shown = sources.source_of(reference)
            assert "has no code" not in shown, reference
            assert all(
                x in shown for x in "".join(reference.split(":", 2)[2:]).split("|")
            )


def words_to_read():
    """Every title, text, line, question, explanation and starting code of the class."""
    texts = [own_store.STARTER]
    for lesson in (x for x in LESSONS.values() if part_of(x.name) == "The class"):
        texts.append(lesson.title)
        for cell in (cell for cell in lesson.cells if not cell.optional):
            texts.append(results.question_of(cell))
            fields = cell.model_dump(exclude={"was", "code", "settings"})
            names = "title read say ask awkward explain answer checklist hint".split()  # noqa: SIM905
            texts += [str(fields.get(name, "")) for name in names]
    return len(re.findall(r"\w[\w'’-]*", " ".join(texts)))


def test_the_class_is_under_2000_words():
    assert words_to_read() < 2000


def test_the_printed_page_has_a_program_of_twenty_lines_that_remembers():
    path = sources.TAKEAWAY / "twenty_lines.py"
    assert len(path.read_text("utf-8").splitlines()) == 20
    runpy.run_path(path)["chat"]("My name is Bo", lambda request: "Hi.")
    assert "Bo" in runpy.run_path(path)["chat"]("Who am I?", str)
    page = one_page()
    assert all(
        x in page for x in ("Too old to send", "A summary", "Lifetime", "def chat")
    )
