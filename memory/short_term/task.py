"""Working memory: what is being done right now.

The app sets it, and it is sent whatever the window holds. A transcript says how we got
here. This says only where we are, so it stays small and exact.
"""

from dataclasses import dataclass, replace

from memory import prompts
from memory.context import Note, as_data
from memory.errors import LabError

MAX_CHARACTERS = 20_000  # All of it is sent with every request.


@dataclass(frozen=True)
class Task:
    who: str = ""
    name: str = ""
    parameters: tuple[str, ...] = ()  # Lines such as "policy: HX-2291".
    phase: str = ""
    scratchpad: tuple[str, ...] = ()

    def check_size(self) -> None:
        size = sum(map(len, (*self.state, *self.scratchpad)))
        if size > MAX_CHARACTERS:
            raise LabError(
                f"The task and its scratchpad would have {size:,} characters, and the "
                f"limit is {MAX_CHARACTERS:,}."
            )

    def switched_to(self, name: str) -> "Task":
        """A new task starts clean. Only the person stays the same.

        >>> Task("Dana", "roof claim", scratchpad=("Ask for photos",)).switched_to("car claim")
        Task(who='Dana', name='car claim', parameters=(), phase='', scratchpad=())
        """
        # Naming the work in hand does not end it.
        if self.name.casefold() in ("", name.casefold()):
            return replace(self, name=name)
        return Task(self.who, name)

    def with_value(self, key: str, value: str) -> "Task":
        """Set who, the phase, or a parameter. An empty value removes it."""
        match key.casefold():
            case "who":
                return replace(self, who=value)
            case "phase":
                return replace(self, phase=value)
            case "task":
                return self.switched_to(value)
        lines = [x for x in self.parameters if _key_of(x) != key.casefold()]
        lines += [f"{key}: {value}"] if value else []
        return replace(self, parameters=tuple(lines))

    @property
    def state(self) -> list[str]:
        named = {"who": self.who, "task": self.name, "phase": self.phase}
        lines = [f"{key}: {value}" for key, value in named.items() if value]
        return [*lines, *self.parameters]

    def as_notes(self) -> list[Note]:
        """Each of the two blocks is sent only while it holds something."""
        notes = []
        if self.state:
            why = "Where the work stands."
            text = as_data(prompts.STATE_HEADING, self.state)
            notes.append(Note("state", "structured state", why, text))
        if self.scratchpad:
            why = "Cleared when the task changes."
            text = as_data(prompts.SCRATCHPAD_HEADING, self.scratchpad)
            notes.append(Note("scratchpad", "scratchpad", why, text))
        return notes


def _key_of(parameter: str) -> str:
    return parameter.split(":")[0].strip().casefold()
