"""Which cells a student has finished. Each is one line added to a file, so tabs cannot overwrite each other."""

import json
from contextlib import suppress
from pathlib import Path


class Progress:
    def __init__(self, path: Path) -> None:
        self.path = path

    def done(self) -> set[tuple[str, str]]:
        """Pairs of a lesson's name and a cell's title."""
        found = set()
        with suppress(OSError):
            for line in self.path.read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):  # A line that was cut short costs one tick.
                    entry = json.loads(line)
                    found.add((entry["lesson"], entry["cell"]))
        return found

    def mark(self, lesson: str, cell: str) -> None:
        if (lesson, cell) not in self.done():
            with suppress(OSError):  # A lost tick is no reason to stop a lesson.
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps({"version": 1, "lesson": lesson, "cell": cell}))
