"""The engine's frozen values to JSON and back, guided by their type hints.

In memory, a hundred requests share one summary. To keep that on disk, each longer value is stored once,
under a hash of its JSON, and turns are stored once, in the transcript. Everything else points at those.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from memory.context import TokenCounter
from memory.log import Log
from memory.models.estimate import ESTIMATE
from memory.models.local import exact_counter
from memory.transcript import Transcript, Turn, runs_of

SHARED_FROM_CHARACTERS = 64
hints = cache(get_type_hints)


def compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


class Encoder:
    def __init__(self) -> None:
        self.shared: dict[str, str] = {}  # By hash. Whoever saves them empties this.
        self._seen: dict[int, tuple[Any, str]] = {}  # Holding the value keeps its id from being reused.

    def encode(self, value: Any) -> Any:
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        match value:
            case Turn():
                return value.id
            case Log():
                return [id for run in runs_of(turn.id for turn in value) for id in run]
            case TokenCounter():
                return f"{value.accuracy} {value.model}".strip()
            case datetime():
                return value.isoformat()
            case tuple():
                return self._share(value, [self.encode(item) for item in value])
        if is_dataclass(value):
            return self._share(
                value, {f.name: self.encode(getattr(value, f.name)) for f in fields(value) if f.compare}
            )
        return value

    def _share(self, value: Any, data: Any) -> Any:
        if len(text := compact(data)) < SHARED_FROM_CHARACTERS:
            return data
        name = hashlib.sha256(text.encode()).hexdigest()[:16]
        self.shared[name], self._seen[id(value)] = text, (value, name)
        return name


class Decoder:
    """Raises ValueError, KeyError or TypeError for anything that the encoder could not have written."""

    def __init__(self, transcript: Transcript, shared: Callable[[str], Any]) -> None:
        self._transcript, self._shared = transcript, shared
        self._done: dict[tuple[str, Any], Any] = {}

    def decode(self, data: Any, kind: Any) -> Any:
        origin, parts = get_origin(kind), get_args(kind)
        if kind is Any or (data is None and NoneType in parts):
            return data
        if origin is UnionType:
            return self.decode(data, parts[0])
        if origin is Literal:
            return parts[parts.index(data)]
        if kind is Turn:
            return self._turns(data, data)[0]
        if origin is Log:
            runs = [self._turns(*run) for run in zip(data[::2], data[1::2], strict=True)]
            return runs[0] if len(runs) == 1 else Log(turn for run in runs for turn in run)
        if kind is TokenCounter:
            accuracy, _, model = _checked(data, str).partition(" ")
            return exact_counter(model) if accuracy == "exact" else ESTIMATE
        if kind is datetime:
            return datetime.fromisoformat(data).astimezone(UTC)
        if origin is tuple or is_dataclass(kind):
            return self._whole(data, kind) if not isinstance(data, str) else self._once(data, kind)
        return _checked(data, origin or kind)

    def _once(self, name: str, kind: Any) -> Any:
        if (name, kind) not in self._done:
            self._done[name, kind] = self._whole(self._shared(name), kind)
        return self._done[name, kind]

    def _whole(self, data: Any, kind: Any) -> Any:
        if get_origin(kind) is tuple:
            return tuple(self.decode(item, get_args(kind)[0]) for item in _checked(data, list))
        # A field that was added to the class since this was saved takes its default.
        return kind(
            **{key: self.decode(item, hints(kind)[key]) for key, item in _checked(data, dict).items()}
        )

    def _turns(self, first: int, last: int) -> Transcript:
        if not 1 <= first <= last <= len(self._transcript):
            raise ValueError(f"there is no turn {last}")
        return self._transcript[first - 1 : last]


def _checked(data: Any, kind: type) -> Any:
    if type(data) is not kind and (kind, type(data)) != (float, int):
        raise TypeError(f"a {type(data).__name__} is where a {kind.__name__} should be")
    return data
