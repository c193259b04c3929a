"""A report, a handout, and the class on one page. Each is self-contained HTML."""

import json
from collections.abc import Iterable, Iterator
from html import escape

from memory.activities.course import cells, sources, ticking
from memory.activities.course.cells import Cell, Lesson
from memory.activities.course.challenges import scoring
from memory.activities.course.checks import QUESTIONS
from memory.activities.course.loading import COURSE, read_lesson
from memory.activities.course.own_store import STARTER
from memory.activities.course.results import chat_of, choices_of, question_of, run
from memory.activities.course.running import PILES, pile_for
from memory.activities.course.setting import describe, settings_at
from memory.activities.course.workbook import Workbook
from memory.activities.insight.evidence import unsent
from memory.context import Context
from memory.conversation import Conversation
from memory.drawing import COLOURS, request_html
from memory.errors import LabError
from memory.long_term.facts import current
from memory.long_term.file.profile import to_profile
from memory.models.quote import QuoteResponder
from memory.runtime import own_code
from memory.runtime.script import Script, load_script
from memory.saving.work import Work
from memory.settings import Settings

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
_ON_ONE_PAGE = """<style>
@page { margin: 12mm; }
body { font-size: 12px; margin: 0 auto; } h1 { font-size: 20px; } h2 { font-size: 15px; margin: 10px 0 4px; }
table { width: 100%; } .picture td { width: 33%; print-color-adjust: exact; }
</style>"""
_SIGNATURE = """\
# turn.number, .user, .assistant; count_tokens(turn); score(turn, question)
def choose(turns, question):"""
_RULES = '<div class="rule"></div>' * 2


def report(lessons: Iterable[Lesson], work: Work) -> str:
    parts = []
    for lesson in lessons:
        book = Workbook(lesson, work)
        sections = []
        for i, cell in enumerate(lesson.cells):
            if done := "".join(_work(book, i)):
                sections.append(_section(cell.title, done))
        if sections:
            parts += [f"<h2>{escape(lesson.title)}</h2>", *sections]
    if code := own_code.latest(work):
        parts += ["<h2>My strategy</h2>", _code(code)]
    if votes := work.under("vote/").values():
        parts += ["<h2>My votes in the room</h2>", *map(_vote, votes)]
    name = work.get("name")
    title = f"Memory Lab report: {name}" if name else "Memory Lab report"
    return _page(title, "\n".join(parts) or "<p>No work yet.</p>")


def handout(lesson: Lesson) -> str:
    """It has the questions and room to write, and no answers."""
    sections = [
        _section(cell.title, _markdown(cell.read) + "".join(_blanks(lesson, i)))
        for i, cell in enumerate(lesson.cells)
    ]
    goal = _line("Goal", lesson.goal) if lesson.goal else ""
    return _page(lesson.title, "\n".join([goal, *sections]))


def one_page() -> str:
    """The whole class: the picture, the table and a short program."""
    lesson = read_lesson("04-lasting", (COURSE / "04-lasting.toml").read_bytes())
    table = next(cell.read for cell in lesson.cells if "|---|" in cell.read)
    program = sources.takeaway("twenty_lines.py")
    return _page(
        "A model remembers nothing. The app chooses what to send.",
        f"{_ON_ONE_PAGE}<h2>One chat, two requests</h2>{_picture()}"
        f"<h2>Short-term against long-term</h2>{_markdown(table)}"
        f"<h2>Both kinds, in twenty lines</h2>{_code(program)}",
    )


def _work(book: Workbook, i: int) -> Iterator[str]:
    cell, guess, result = book.cell(i), book.cells[i].guess, book.cells[i].result
    if (asked := question_of(cell)) and (guess or result):
        if result and not result.question and isinstance(cell, cells.Step):
            yield _line("Asked", QUESTIONS[cell.check].format(cell.trace))
        else:
            yield _line("Asked", asked)
            if cell.is_ticked:
                yield _line("The turns", ticking.numbered(book.messages(i)[:-1]))
        yield _line("My prediction", result.guess if result else f"{guess} (not run)")
    if isinstance(cell, cells.Question) and guess:
        yield _line("My answer", guess)
    if isinstance(cell, cells.Sort):
        for n, statement in enumerate(cell.sort):
            if pile := book.cells[i].answers.get(f".{n}"):
                if book.cells[i].revealed:
                    pile += f" (the app: {pile_for(statement)[0]})"
                yield _line(statement, pile)
    if isinstance(cell, cells.Step) and book.cells[i].edits:
        yield from _edits(cell, book.lesson.cells[i])
    if result:
        yield _line("Result", f"{result.answer}. {result.because}")
        yield request_html(result.request) if result.request else ""
        yield _line("The reply", result.reply) if result.reply else ""
    if guess or result:
        for item, ticked in book.ticks(i).items():
            yield _line("Marked by me", f"{'☑' if ticked else '☐'} {item}")
    if isinstance(cell, cells.Contest):
        yield from _contest(cell.challenge, book.work)
    if isinstance(cell, cells.Program):
        code = own_code.latest(book.work, cell.program)
        yield _code(code) if code else ""


def _vote(vote: dict[str, str]) -> str:
    asked = _line("Asked", vote["question"]) + _line("My vote", vote["guess"])
    return _section(vote["cell"], asked + _line("Result", vote["answer"] or "not run"))


def _contest(name: str, work: Work) -> Iterator[str]:
    """The last code that passed, or else the last that was run."""
    if code := own_code.latest(work, f"{name} passed") or own_code.latest(work, name):
        yield _line("Goal", scoring.goal(name)) + _code(code)
        try:
            yield _line("Result", str(scoring.attempt(name, code)))
        except LabError as error:
            yield _line("Result", str(error))


def _edits(step: cells.Step, usual: Cell) -> Iterator[str]:
    if step.say != getattr(usual, "say", ()):
        yield _line("My lines", "\n".join(step.say))
    for name, value in step.settings.items():
        if value != getattr(usual, "settings", {}).get(name):
            yield _code(value) if name == "code" else _line(f"My {name}", str(value))


def _blanks(lesson: Lesson, i: int) -> Iterator[str]:
    cell = lesson.cells[i]
    if isinstance(cell, cells.Step):
        yield _code(cell.settings["code"]) if "code" in cell.settings else ""
        yield _line("The app", describe(settings_at(lesson, i)))
        yield _line("Saved facts at the start", cell.memory) if cell.memory else ""
        lines = ("(A new session begins.)" if x == "/reset" else x for x in cell.say)
        yield _line("This step says", "\n" + "\n".join(lines))
        if cell.is_diagnosis:
            yield from _failed_request(cell)
    if asked := question_of(cell):
        boxes = _boxes(choices_of(cell))
        if cell.is_ticked:
            boxes = ticking.numbered(ticking.messages_at(lesson, i)[:-1], "☐ ")
        yield _line("Choose" if cell.is_diagnosis else "Predict", f"{asked}   {boxes}")
        yield _line("What happened, and why", "") + _RULES
    elif isinstance(cell, cells.Sort):
        yield from (_line(statement, _boxes(PILES)) for statement in cell.sort)
    elif isinstance(cell, cells.Contest):
        yield _line("Goal", scoring.goal(cell.challenge))
        yield _code(_SIGNATURE) + _RULES * 3
    elif isinstance(cell, cells.Program):
        yield _code(STARTER) + _RULES * 2
    elif isinstance(cell, cells.Awkward):
        yield from (_line(each, "") + _RULES for each in cell.awkward)
    elif isinstance(cell, cells.Question | cells.Step):
        yield _RULES


def _failed_request(step: cells.Step) -> Iterator[str]:
    """All that is needed to find the cause. It runs on Quote, so it calls no model."""
    outcome = run(step)
    if chat := chat_of(outcome):
        facts = to_profile(current(chat.store.load(), chat.clock()))
        yield _line("Saved facts at the end", json.dumps(facts, ensure_ascii=False))
    yield _line("The last request", "") + request_html(outcome.result.request)
    yield _line("The reply", outcome.result.reply)


def _picture() -> str:
    """The Secret Code's last requests, as the engine really builds them."""
    script = load_script("secret_code")
    requests = [_last_request(script, name) for name in ("trim", "summarize")]
    rows = "<tr><th>What the app keeps<th>Trim sends<th>Summarize sends"
    rows += "<tr><td><b>Saved facts</b>, as JSON. They outlive the chat."
    rows += "<td colspan=2><i>Either request can start with them.</i>"
    for id, line in enumerate(script.lines, 1):
        rows += f"<tr><td><b>{id}</b> {escape(line)}"
        rows += "".join(_as_sent(request, id, line) for request in requests)
    rows += "<tr><th>And the code?"
    for request in requests:
        if unsent(request, script.trace):
            rows += "<th>It was not sent, so the model cannot know."
        else:
            rows += "<th>It was sent, so the model can answer."
    return f'<table class="picture">{rows}</table>'


def _last_request(script: Script, strategy: str) -> Context:
    chat = Conversation(QuoteResponder(), script.pin(Settings(strategy=strategy)))
    return [chat.send(line) for line in script.lines][-1].call.context


def _as_sent(request: Context, turn_id: int, line: str) -> str:
    source = request.source_by_turn().get(turn_id)
    source = "question" if line == request.question else source
    if not source and turn_id <= request.summarized:
        notes = next(note.text for note in request.notes if note.source == "summary")
        source, line = "summary", "A summary:\n" + notes.partition("\n")[2]
    if not source:
        return "<td><i>✕ Too old to send</i>"
    return f'<td class="text" style="background: {COLOURS[source]}33">{escape(line)}'


def _page(title: str, body: str) -> str:
    return _PAGE.format(title=escape(title), body=body)


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt  # It takes a moment to import.

    return str(MarkdownIt("js-default").disable("image").render(text))


def _boxes(choices: Iterable[str]) -> str:
    return "   ".join(f"☐ {choice}".replace(" ", "\u00a0") for choice in choices)


def _section(title: str, markup: str) -> str:
    return f"<section><h3>{escape(title)}</h3>{markup}</section>"


def _line(label: str, words: str) -> str:
    label += "" if label.endswith((".", "?")) else ":"
    return f'<p class="text"><b>{escape(label)}</b> {escape(words)}</p>'


def _code(code: str) -> str:
    return f"<pre>{escape(code)}</pre>"
