"""A lesson as a Jupyter notebook, whose cells use the library."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from html import escape
from typing import Any

import nbformat
from nbformat import v4

from memory.activities.course import cells, own_store, sources
from memory.activities.course.cells import Cell, Lesson
from memory.activities.course.challenges.scoring import goal as goal_of
from memory.activities.course.results import question_of
from memory.activities.course.setting import settings_at
from memory.settings import Settings
from memory.short_term.own.strategy import STARTER

_INSTALL = (
    "Run this where Memory Lab is installed: `pip install . notebook` in its folder. "
    "It needs no key. A request that ends a cell draws itself in colour."
)
_SETUP = """\
from dataclasses import replace

from memory import Conversation, Settings, load_responder
from memory import notebook as lab

responder = load_responder()  # load_responder("quote") is instant, with no download.
quote = load_responder("quote")
code = ""  # It stands for your own functions, in the lessons that have some."""
_RACE = """\
for strategy in {strategies!r}:
    chat = Conversation(quote, Settings(strategy=strategy, long_term=False))
    lab.say(chat, {fillers}, quiet=True)
    print(strategy, lab.billed_tokens(chat, discount={discount}))"""
FUNCTIONS = ("choose", "remember", "recall")  # What the app may call.
_Part = tuple[str, str]  # "markdown" or "code", and its text.


def notebook_of(lesson: Lesson) -> str:
    title = as_text(lesson.title)
    goal = as_text(f"{lesson.goal}\n\n") if lesson.goal else ""
    parts = [("markdown", f"# {title}\n\n{goal}{_INSTALL}"), ("code", _SETUP)]
    for i, cell in enumerate(lesson.cells):
        words = [f"## {cell.title}", cell.read.strip()]
        if asked := question_of(cell):
            words.append(f"**Predict:** {asked}")
        parts.append(("markdown", as_text("\n\n".join(filter(None, words)))))
        parts += [*_parts(lesson, i), *_afterwards(cell)]
    return as_notebook(parts)


def as_notebook(parts: list[_Part]) -> str:
    make: Any = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    made = [make[kind](text, id=f"cell-{n}") for n, (kind, text) in enumerate(parts)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(cells=made, metadata={"kernelspec": kernel})
    return str(nbformat.writes(notebook))


def _parts(lesson: Lesson, i: int) -> Iterator[_Part]:
    match cell := lesson.cells[i]:
        case cells.Step():
            yield "code", "\n".join(_step(lesson, i, cell))
            if cell.check != "refused":
                how = {"goal": cell.goal} if cell.goal else {"how": cell.check}
                yield "code", f"lab.check(chat, {cell.trace!r}, {_keywords(how)})"
        case cells.Program():
            is_first = cell.program == "remembers"
            start = _code(own_store.STARTER if is_first else own_store.WORKING)
            fields = {"program", "say", "ask", "trace", "case"}
            given = _keywords(cell.model_dump(include=fields))
            yield "code", start
            yield "code", f"lab.come_back_tomorrow(code, responder, {given})"
        case cells.Awkward():
            yield "code", f"lab.rules_against_model(code, responder, *{cell.awkward!r})"
        case cells.Race():
            counts = [min(99, left) for left in range(cell.turns, 0, -99)]
            fillers = ", ".join(repr(f"/fillers {count}") for count in counts)
            yield "code", _RACE.format(fillers=fillers, **cell.model_dump())
        case cells.CaseRun():
            fields = {"case", "compact", "preserve", "runs", "check"}
            given = _keywords(cell.model_dump(include=fields))
            yield "code", f"lab.review_case({given})"
        case cells.Logged():
            given = _keywords(cell.settings)
            yield "code", f"lab.ask_the_log({cell.ask!r}, {cell.trace!r}, {given})"
        case cells.Sort():
            yield "code", "\n".join(f"lab.pile_for({each!r})" for each in cell.sort)
        case cells.Contest():
            yield "markdown", f"**Goal:** {goal_of(cell.challenge)}"
            yield "code", f"{_code(STARTER)}\nlab.challenge({cell.challenge!r}, code)"
        case cells.Question():
            yield "markdown", "*Write your answer here.*"
        case cells.Files():
            for name in cell.files:
                yield "markdown", _folded(name, _fenced(sources.takeaway(name)))


def _step(lesson: Lesson, i: int, step: cells.Step) -> Iterator[str]:
    """Each step works on a fork of the one before, so it can be run again."""
    who = "quote" if step.quote else "responder"
    who = f"lab.SummarizerOutage({who})" if step.outage else who
    before, after = settings_at(lesson, lesson.builds_on(i)), settings_at(lesson, i)
    if after.code != before.code:
        yield _code(after.code)
    if (earlier := lesson.builds_on(i)) is None:
        changes = _changes(replace(Settings(), strategy=""), after)
        yield f"settings = Settings({changes})"
        yield f"chat = Conversation({who}, settings, lab.Scratch())"
    else:
        past = f"step_{earlier + 1}"
        yield f"chat = {past}.fork(store=lab.Scratch({past}.store.load()))"
        yield f"chat.use({who})"
        if changes := _changes(before, after):
            yield f"if chat.switch(replace(chat.settings, {changes})):"
            yield "    chat.refresh()"
    yield f"step_{i + 1} = chat"
    if step.memory:
        yield f"lab.write_store(chat, {step.memory!r})"
    if step.away_minutes:
        yield f"lab.go_away(chat, minutes={step.away_minutes})"
    yield from ("lab.say(", "    chat,", *(f"    {line!r}," for line in step.say), ")")


def _changes(before: Settings, after: Settings) -> str:
    old = asdict(before)
    new = {name: value for name, value in asdict(after).items() if value != old[name]}
    code = ["code=code"] if new.pop("code", None) is not None else []
    return ", ".join(filter(None, [_keywords(new), *code]))


def _afterwards(cell: Cell) -> Iterator[_Part]:
    if explain := getattr(cell, "explain", ""):
        yield "markdown", _folded("If it came out as usual", as_text(explain))
    if isinstance(cell, cells.Question):
        checklist = "".join(f"\n- {item}" for item in cell.checklist)
        yield "markdown", _folded("Our answer", as_text(f"{cell.answer}\n{checklist}"))
    if isinstance(cell, cells.Contest | cells.Program) and cell.hint:
        yield "markdown", _folded("A hint", as_text(cell.hint))
    if cell.code:
        source = _fenced(sources.source_of(cell.code))
        yield "markdown", _folded("The code that did it", source)


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _code(code: str) -> str:
    """The student's functions, as real code, and then a line that hands them over."""
    names = [x for x in FUNCTIONS if re.search(rf"(?m)^def {x}\b", code)]
    return f"{code.strip()}\n\n\ncode = lab.my_code({', '.join(names)})"


def as_text(markdown: str) -> str:
    """Jupyter draws HTML in Markdown, and the app does not. So no "<" is left as it is.

    >>> as_text("<b>Run</b> `a < b`, `c`.")
    '&lt;b>Run&lt;/b> <code>a &lt; b</code>, `c`.'
    """

    def escaped(found: re.Match[str]) -> str:
        ticks, code = found.groups()
        if not ticks or "<" not in code:
            return found[0].replace("<", "&lt;")
        name = "pre" if "\n" in code else "code"
        return f"<{name}>{escape(code)}</{name}>"

    return re.sub(r"(?s)(`+)(?:\w*\n)?(.+?)\1|<", escaped, markdown)


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body.strip()}\n\n</details>"


def _fenced(code: str) -> str:
    return f"````python\n{code}\n````"
