"""The settings that a step runs under, which a prediction about it depends on."""

from memory.activities.course.cells import Lesson, Step
from memory.runtime.overrides import override
from memory.settings import Settings
from memory.short_term.chosen import strategy_of
from memory.text.words import counted


def settings_at(lesson: Lesson, i: int | None) -> Settings:
    if i is None or not isinstance(step := lesson.cells[i], Step):
        return Settings(long_term=False)
    return override(settings_at(lesson, lesson.builds_on(i)), step.settings)


def describe(settings: Settings) -> str:
    """
    >>> describe(Settings(max_tokens=300, send_facts="relevant"))
    'Trim · window of 2 turns · budget of 300 tokens · saved facts that match the question'
    """
    parts = [settings.strategy.capitalize()]
    sizes = {"turn": settings.max_turns, "message": settings.max_messages}
    if strategy_of(settings).has_window:
        known = (
            counted(size, unit) for unit, size in sizes.items() if size is not None
        )
        parts += [f"window of {size}" for size in known]
    if settings.max_tokens:
        parts.append(f"budget of {settings.max_tokens:,} tokens")
    is_choosing = settings.send_facts == "relevant"
    facts = "that match the question" if is_choosing else "on"
    return " · ".join([*parts, f"saved facts {facts if settings.long_term else 'off'}"])
