"""A script: things to say, and the settings under which they make their point."""

import zlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from memory.errors import inside
from memory.runtime.overrides import override
from memory.settings import Settings
from memory.text.toml_files import read_toml

FOLDER = Path(__file__).parent / "scripts"
STORY = "story"  # The id of story.toml, which is played like a script.
WINDOW = ("max_turns", "max_messages", "max_tokens")


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")
    title: str
    trace: str = ""
    lines: tuple[str, ...]
    settings: dict[str, Any] = {}
    judged: bool = True


@dataclass(frozen=True)
class Script:
    title: str
    trace: str  # The phrase worth following.
    lines: tuple[str, ...]
    pinned: dict[str, Any]
    judged: bool = True  # Or else no model reads its lines for facts, only exact forms.

    @cached_property
    def id(self) -> str:
        return f"{zlib.crc32(ascii((self.title, self.lines)).encode()):x}"

    def pin(self, settings: Settings) -> Settings:
        """The script's own settings replace whatever .env or the student chose."""
        window = dict.fromkeys(WINDOW)
        if not self.pinned.keys() & window:
            window["max_turns"] = Settings().max_turns
        return override(settings, window | {"facts_on_short_term": True} | self.pinned)

    def with_phrase(self, phrase: str) -> "Script":
        lines = tuple(line.replace(self.trace, phrase) for line in self.lines)
        return replace(self, trace=phrase, lines=lines)


@cache
def load_script(name: str) -> Script:
    return read_script((FOLDER / f"{name}.toml").read_bytes())


def read_script(data: bytes) -> Script:
    def build(fields: dict[str, Any]) -> Script:
        file = _File.model_validate(fields)
        with inside("settings"):
            override(Settings(), file.settings)
        return Script(file.title, file.trace, file.lines, file.settings, file.judged)

    return read_toml(data, build)


def experiments() -> dict[str, Script]:
    """Every script that has a phrase to follow, by file name."""
    names = [path.stem for path in sorted(FOLDER.glob("*.toml"))]
    return {name: load_script(name) for name in names if load_script(name).trace}


@cache
def is_ours(id: str) -> bool:
    """Whether a script with this id comes with the app, unchanged."""
    return id in (STORY, *(load_script(path.stem).id for path in FOLDER.glob("*.toml")))


def fillers(count: int, said: list[str]) -> list[str]:
    """Small talk to push older turns out of the window, from where it left off."""
    lines = load_script("small_talk").lines
    start = sum(line in lines for line in said)
    return list(islice(cycle(lines), start, start + count))
