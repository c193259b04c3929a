"""The strategy called "mine", and some short examples to start from."""

from memory import prompts
from memory.context import Context, Note, as_data
from memory.errors import StrategyFailed
from memory.extras import with_extras
from memory.settings import Settings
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
    return with_extras(
        context.with_turns("chosen", chosen, why), printed=choice.printed
    )


EXAMPLES = {
    "Trim": """\
def choose(turns, question):
    # A turn has .number, .user and .assistant.
    # Return a list of the turns to send.
    return turns[-2:]
""",
    "First and last": """\
def choose(turns, question):
    # People often say what matters first.
    return turns[:1] + turns[-2:]
""",
    "Pin": """\
def choose(turns, question):
    pinned = []
    for turn in turns:
        if "remember" in turn.user.lower():
            pinned.append(turn)
    return pinned + turns[-2:]
""",
    "Keywords": """\
def choose(turns, question):
    # score() is the share of the question's
    # keywords that a turn has, from 0 to 1.
    chosen = turns[-1:]
    for turn in turns:
        match = score(turn, question)
        print(turn.number, round(match, 2))
        if match > 0.3:
            chosen.append(turn)
    return chosen
""",
    "Notes": """\
def choose(turns, question):
    # A string is sent as a note.
    notes = []
    for turn in turns[:-1]:
        if count_tokens(turn.user) < 30:
            notes.append(turn.user)
    return notes + turns[-1:]
""",
}
STARTER = EXAMPLES["Trim"]
