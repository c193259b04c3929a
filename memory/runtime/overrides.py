"""Settings that arrive as data, from a lesson file or a link."""

from collections.abc import Mapping
from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from memory.errors import LabError, first_mistake
from memory.settings import Settings
from memory.short_term.strategies import strategy_of

_SETTINGS = TypeAdapter(Settings)


def override(settings: Settings, values: Mapping[str, object]) -> Settings:
    """
    >>> changed = override(Settings(), {"strategy": "full", "max_messages": "6"})
    >>> changed.strategy, changed.max_messages, changed.max_turns
    ('full', 6, None)
    """
    fields = asdict(settings)
    for name in values.keys() - fields.keys():
        raise LabError(
            f"There is no setting “{name}”. The settings are {', '.join(fields)}."
        )
    if values.keys() & {"max_turns", "max_messages"}:  # A window has one unit.
        fields |= {"max_turns": None, "max_messages": None}
    for name, value in values.items():
        is_unset = value == "" and name.startswith(("max_", "keep_results"))
        fields[name] = None if is_unset else value
    try:
        result = _SETTINGS.validate_python(fields)
    except ValidationError as error:
        name, problem = first_mistake(error)
        raise LabError(f"The setting “{name}” is wrong. {problem}.") from None
    strategy_of(result)
    if (result.max_turns, result.max_messages, result.max_tokens) == (None, None, None):
        raise LabError(
            "The window needs a size: max_turns, max_messages or max_tokens."
        )
    if not 0 <= result.min_confidence <= 1:
        raise LabError("The setting “min_confidence” must be from 0 to 1.")
    return result
