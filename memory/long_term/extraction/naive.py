"""The keyword rules that most people write first. Choose them to see them go wrong."""

from memory.long_term.extraction.proposals import Proposal


def extract(message: str) -> list[Proposal]:
    """
    >>> extract("My name is Priya and I am learning Python")[0].value
    'Priya and I am learning Python'
    """
    found = []
    lower = message.lower()
    if "my name is " in lower:
        start = lower.index("my name is ") + len("my name is ")
        found.append(Proposal("name", message[start:].strip(" ."), "my name is"))
    if "vegetarian" in lower:
        found.append(Proposal("diet", "vegetarian", "vegetarian"))
    if "concise" in lower:
        found.append(Proposal("explanation_style", "concise", "concise"))
    if "python" in lower:
        found.append(Proposal("favourite_language", "Python", "python"))
    return found
