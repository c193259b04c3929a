"""Running a lesson's cell, when that may be one that needs a lab."""

from memory.activities.course import results
from memory.activities.course.cells import CaseRun, Experiment, Logged
from memory.activities.course.checks import Finding
from memory.activities.course.results import Outcome, yes_or_no
from memory.activities.insight.evidence import unsent
from memory.context import Context
from memory.conversation import Conversation
from memory.history import History
from memory.labs import lesson_reviews
from memory.labs.replay.loading import AGENT_SAMPLE, conversations_in
from memory.models.quote import QuoteResponder
from memory.models.responder import Responder
from memory.runtime.jobs import Live
from memory.runtime.overrides import override
from memory.settings import Settings


def run(
    cell: Experiment,
    responder: Responder | None = None,
    before: Outcome | None = None,
    chat: Conversation | None = None,
    live: Live | None = None,
    code: str = "",
) -> Outcome:
    """As `results.run`, which gets every other kind of cell."""
    match cell:
        case Logged():
            request = ask_the_log(cell)
            size = f"The request has {request.tokens:,} tokens."
            finding = Finding(not unsent(request, cell.trace), size)
            return Outcome(yes_or_no(finding, request), request, finding.holds)
        case CaseRun():
            runner = lesson_reviews.run_case(cell)
            finding = lesson_reviews.judge(cell, runner)
            return Outcome(yes_or_no(finding), runner, finding.holds)
    return results.run(cell, responder, before, chat, live, code)


def ask_the_log(cell: Logged) -> Context:
    turns = conversations_in(AGENT_SAMPLE.read_bytes())[0].read().transcript
    settings = override(Settings(long_term=False), cell.settings)
    chat = Conversation(QuoteResponder(), settings, history=History(turns))
    return chat.build_context(cell.ask)
