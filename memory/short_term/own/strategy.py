"""The strategy called "mine"."""

from memory import prompts
from memory.context import Context, as_data
from memory.errors import StrategyFailed
from memory.parts import Note
from memory.settings import Settings
from memory.short_term.own.examples import STARTER
from memory.short_term.summary import Summary
from memory.transcript import Transcript

NO_SANDBOX = (
    "Running your code needs pydantic-monty, which is not installed, and may have no "
    "build for this computer. You can join a class on another computer."
)


def mine(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Send what the student's own `choose(turns, question)` returns."""
    try:
        from memory.short_term.own import choosing  # It takes a moment to import.
    except ImportError:
        raise StrategyFailed(NO_SANDBOX) from None

    code = settings.code or STARTER
    choice = choosing.run(code, turns, context.question, context.counter)
    why = "Your function returned it."
    if choice.notes:
        notes = as_data(prompts.NOTES_HEADING, choice.notes)
        context = context.with_note(Note("notes", "your notes", why, notes))
    chosen = [turns[number - 1] for number in choice.numbers]
    return context.with_turns("chosen", chosen, why).with_extras(printed=choice.printed)
