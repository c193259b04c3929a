"""The whole class on one printable page: the picture, the table and a short program."""

from html import escape

from markdown_it import MarkdownIt

from memory.activities.course import printouts, sources
from memory.activities.course.loading import COURSE, read_lesson
from memory.context import Context
from memory.conversation import Conversation
from memory.drawing import COLOURS
from memory.models.quote import QuoteResponder
from memory.runtime.script import load_script
from memory.settings import Settings
from memory.text.words import mentions

_STYLE = """<style>
@page { margin: 12mm; }
body { font-size: 12px; margin: 0 auto; } h1 { font-size: 20px; } h2 { font-size: 15px; margin: 10px 0 4px; }
table { width: 100%; } .picture td { width: 33%; print-color-adjust: exact; }
</style>"""


def one_page() -> str:
    lesson = read_lesson("04-lasting", (COURSE / "04-lasting.toml").read_bytes())
    table = next(cell.read for cell in lesson.cells if "|---|" in cell.read)
    return printouts.page(
        "A model remembers nothing. The app chooses what to send.",
        f"{_STYLE}<h2>One chat, two requests</h2>{_picture()}"
        f"<h2>Short-term against long-term</h2>{MarkdownIt('js-default').render(table)}"
        f"<h2>Both kinds, in twenty lines</h2><pre>{escape(sources.takeaway('twenty_lines.py'))}</pre>",
    )


def _picture() -> str:
    """The Secret Code's last requests, as the engine really builds them."""
    script = load_script("secret_code")
    trim, summarize = (_last_request(name) for name in ("trim", "summarize"))
    rows = ["<tr><th>What the app keeps<th>Trim sends<th>Summarize sends"]
    facts = "<td><b>Saved facts</b>, as JSON. They outlive the chat."
    rows.append(f"<tr>{facts}<td colspan=2><i>Either request can start with them.</i>")
    for id, line in enumerate(script.lines, 1):
        cells = (_cell(request, id, line) for request in (trim, summarize))
        rows.append(f"<tr><td><b>{id}</b> {escape(line)}{''.join(cells)}")
    code = script.trace
    found = (
        mentions("\n".join(m.text for m in x.request()), code)
        for x in (trim, summarize)
    )
    ends = (
        "It was sent, so the model can answer."
        if x
        else "It was not sent, so the model cannot know."
        for x in found
    )
    rows.append(f"<tr><th>And the code?<th>{'<th>'.join(ends)}")
    return f'<table class="picture">{"".join(rows)}</table>'


def _last_request(strategy: str) -> Context:
    script = load_script("secret_code")
    chat = Conversation(QuoteResponder(), script.pin(Settings(strategy=strategy)))
    return [chat.send(line) for line in script.lines][-1].call.context


def _cell(request: Context, turn_id: int, line: str) -> str:
    source = request.source_by_turn().get(turn_id)
    source = "question" if line == request.question else source
    if not source and turn_id <= request.summarized:
        notes = next(note.text for note in request.notes if note.source == "summary")
        source, line = "summary", "A summary:\n" + notes.partition("\n")[2]
    if not source:
        return "<td><i>✕ Too old to send</i>"
    return f'<td class="text" style="background: {COLOURS[source]}33">{escape(line)}'
