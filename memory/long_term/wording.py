"""How a saved fact is put to the model."""

import re

from memory.long_term import dates
from memory.long_term.facts import Fact, as_text
from memory.text.words import is_plural


def as_sentence(fact: Fact) -> str:
    """The fact as the model reads it.

    Given a bare "name: Bo", a small model may take the name for its own.
    """
    if fact.key == "memory":  # From another product, and a sentence already.
        return fact.value_text
    if fact.type == "statement" or _is_dated(fact):
        return _as_said(fact)
    if fact.type == "note":
        return f"The user asked you to keep this {fact.line}"
    value = fact.value_text.removesuffix(".")
    if fact.words and " " in value and fact.key != "name":
        # The user's own phrase, such as "gave up rowing", may not fit after "is".
        return f"The user's {fact.label}: {value}."
    verb = "include" if is_plural(fact.label) else "is"
    return f"The user's {fact.label} {verb} {value}."


def _is_dated(fact: Fact) -> bool:
    if fact.type == "note":
        return "date" in fact.extra
    has_a_day = "date" in fact.extra or dates.depends_on_the_day(fact.value_text)
    return bool(fact.words) and has_a_day


def _as_said(fact: Fact) -> str:
    """A word like "tomorrow" needs the day on which it was said.

    There are no quotation marks, because a small model that sees them puts its own
    replies in them too.
    """
    said = as_text(fact.value)
    who = "The user"
    if fact.timestamp and ("date" in fact.extra or dates.depends_on_the_day(said)):
        who = f"On {dates.spelt(fact.timestamp)} the user"
    is_first_person = re.search(r"(?i)\b(?:i|im|ive|my|we|our)\b", said)
    is_clear = is_first_person or fact.key in ("note", "name")
    about = "" if is_clear else f" ({fact.label})"
    for name, value in fact.extra.items():
        said += f" ({name}: {dates.spelt(as_text(value))})"
    # A small model takes the name for its own. The words may also deny a name.
    if fact.key == "name":
        said += " (That is about the user's name.)"
    return f"{who} said{about}: {said}"
