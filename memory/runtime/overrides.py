"""Settings that arrive as data, from a lesson file or a link."""

from collections.abc import Mapping
from dataclasses import asdict

from memory.errors import LabError, Mistake, inside
from memory.settings import Settings
from memory.short_term.chosen import strategy_of


def override(settings: Settings, values: Mapping[str, object]) -> Settings:
    """
    >>> changed = override(Settings(), {"strategy": "full", "max_messages": "6"})
    >>> changed.strategy, changed.max_messages, changed.max_turns
    ('full', 6, None)
    """
    fields = asdict(settings)
    for name in values.keys() - fields.keys():
        names = ", ".join(fields)
        raise Mistake(f"There is no setting “{name}”. The settings are {names}.", name)
    if values.keys() & {"max_turns", "max_messages"}:  # A window has one unit.
        fields |= {"max_turns": None, "max_messages": None}
    for name, value in values.items():
        is_unset = value == "" and name.startswith(("max_", "keep_results"))
        fields[name] = None if is_unset else value
    result = Settings(**fields)
    with inside("strategy"):
        strategy_of(result)
    if (result.max_turns, result.max_messages, result.max_tokens) == (None, None, None):
        sizes = "max_turns, max_messages or max_tokens"
        raise LabError(f"The window needs a size: {sizes}.")
    return result
