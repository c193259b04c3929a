"""A student's report and a lesson's handout, each as one self-contained HTML file."""

from collections.abc import Iterable, Iterator
from html import escape

from markdown_it import MarkdownIt

from memory.activities.course import ticking
from memory.activities.course.cells import (
    Awkward,
    Cell,
    Contest,
    Lesson,
    Program,
    Question,
    Sort,
    Step,
)
from memory.activities.course.challenges import scoring
from memory.activities.course.checks import QUESTIONS
from memory.activities.course.own_store import STARTER
from memory.activities.course.results import choices_of, question_of
from memory.activities.course.running import PILES, pile_for
from memory.activities.course.workbook import Workbook
from memory.drawing import request_html
from memory.errors import LabError
from memory.runtime import own_code
from memory.saving.work import Work

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body {{ font: 16px/1.4 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }}
section {{ break-inside: avoid; }}
pre, .text {{ white-space: pre-wrap; overflow-wrap: anywhere; }}
pre {{ background: #8882; padding: 0.5rem; }}
table {{ border-collapse: collapse; }}
td, th {{ border: 1px solid #888; padding: 0.2rem 0.5rem; text-align: left; }}
.rule {{ border-bottom: 1px solid #888; height: 1.8rem; }}
</style>
<h1>{title}</h1>
{body}
</html>
"""
_SIGNATURE = """\
# turn.number, .user, .assistant; count_tokens(turn); score(turn, question)
def choose(turns, question):"""
_RULES = '<div class="rule"></div>' * 2


def page(title: str, body: str) -> str:
    return _PAGE.format(title=escape(title), body=body)


def report(lessons: Iterable[Lesson], work: Work) -> str:
    parts, name = [], work.get("name")
    for book in (Workbook(lesson, work) for lesson in lessons):
        cells = [
            _section(cell.title, done)
            for i, cell in enumerate(book.lesson.cells)
            if (done := "".join(_work(book, i, work)))
        ]
        parts += [f"<h2>{escape(book.lesson.title)}</h2>", *cells] if cells else []
    if code := own_code.latest(work):
        parts += ["<h2>My strategy</h2>", _code(code)]
    title = f"Memory Lab report: {name}" if name else "Memory Lab report"
    return page(title, "\n".join(parts + list(_votes(work))) or "<p>No work yet.</p>")


def handout(lesson: Lesson) -> str:
    """It has the questions and room to write, and no answers."""
    markdown = MarkdownIt("js-default").disable("image")
    sections = [
        _section(cell.title, markdown.render(cell.read) + "".join(_blanks(lesson, i)))
        for i, cell in enumerate(lesson.cells)
    ]
    return page(lesson.title, "\n".join(sections))


def _work(book: Workbook, i: int, work: Work) -> Iterator[str]:
    cell, guess, result = book.cell(i), book.cells[i].guess, book.cells[i].result
    if (asked := question_of(cell)) and (guess or result):
        if result and not result.question and isinstance(cell, Step):
            asked = QUESTIONS[cell.check].format(cell.trace)
        yield _line("Asked", asked)
        if asked == ticking.QUESTION:
            yield _line("The messages", _numbered(book.messages(i)[:-1], ""))
        yield _line("My prediction", result.guess if result else f"{guess} (not run)")
    if isinstance(cell, Question) and guess:
        yield _line("My answer", guess)
    if isinstance(cell, Sort):
        for n, statement in enumerate(cell.sort):
            if pile := book.cells[i].answers.get(f".{n}"):
                ours = f" (the app: {pile_for(statement)[0]})" * book.cells[i].revealed
                yield _line(statement, pile + ours)
    if isinstance(cell, Step) and book.cells[i].edits:
        yield from _edits(cell, book.lesson.cells[i])
    if result:
        yield _line("Result", f"{result.answer}. {result.because}")
        yield request_html(result.request) if result.request else ""
        yield _line("The reply", result.reply) if result.reply else ""
    if guess or result:
        for item, ticked in book.ticks(i).items():
            yield _line("Marked by me", f"{'☑' if ticked else '☐'} {item}")
    if isinstance(cell, Contest):
        yield from _contest(cell.challenge, work)
    if isinstance(cell, Program) and (code := own_code.latest(work, cell.program)):
        yield _code(code)


def _votes(work: Work) -> Iterator[str]:
    for n, vote in enumerate(work.under("vote/").values()):
        yield "" if n else "<h2>My votes in the room</h2>"
        lines = [_line("Asked", vote["question"]), _line("My vote", vote["guess"])]
        yield _section(
            vote["cell"], "".join(lines) + _line("Result", vote["answer"] or "not run")
        )


def _numbered(messages: list[str], box: str) -> str:
    return "".join(f"\n{box}{n}. {line}" for n, line in enumerate(messages, 1))


def _contest(name: str, work: Work) -> Iterator[str]:
    """The last code that passed, or else the last that was run."""
    if code := own_code.latest(work, f"{name} passed") or own_code.latest(work, name):
        yield _line("Goal", scoring.goal(name)) + _code(code)
        try:
            yield _line("Result", str(scoring.attempt(name, code)))
        except LabError as error:
            yield _line("Result", str(error))


def _edits(step: Step, usual: Cell) -> Iterator[str]:
    if step.say != getattr(usual, "say", ()):
        yield _line("My lines", "\n".join(step.say))
    for name, value in step.settings.items():
        if value != getattr(usual, "settings", {}).get(name):
            yield _code(value) if name == "code" else _line(f"My {name}", str(value))


def _blanks(lesson: Lesson, i: int) -> Iterator[str]:
    cell = lesson.cells[i]
    if isinstance(cell, Step):
        yield _code(cell.settings["code"]) if "code" in cell.settings else ""
        yield _line("This step says", "\n" + "\n".join(cell.say))
    if asked := question_of(cell):
        boxes = _boxes(choices_of(cell))
        if asked == ticking.QUESTION:
            boxes = _numbered(ticking.messages_at(lesson, i)[:-1], "☐ ")
        yield _line("Predict", f"{asked}   {boxes}")
        yield _line("What happened, and why", "") + _RULES
    elif isinstance(cell, Sort):
        yield from (_line(statement, _boxes(PILES)) for statement in cell.sort)
    elif isinstance(cell, Contest):
        yield _line("Goal", scoring.goal(cell.challenge))
        yield _code(_SIGNATURE) + _RULES * 3
    elif isinstance(cell, Program):
        yield _code(STARTER) + _RULES * 2
    elif isinstance(cell, Awkward):
        yield from (_line(each, "") + _RULES for each in cell.awkward)
    elif isinstance(cell, Question | Step):
        yield _RULES


def _boxes(choices: Iterable[str]) -> str:
    return "   ".join(f"☐\u00a0{choice}" for choice in choices)


def _section(title: str, markup: str) -> str:
    return f"<section><h3>{escape(title)}</h3>{markup}</section>"


def _line(label: str, words: str) -> str:
    label += "" if label.endswith((".", "?")) else ":"
    return f'<p class="text"><b>{escape(label)}</b> {escape(words)}</p>'


def _code(code: str) -> str:
    return f"<pre>{escape(code)}</pre>"
