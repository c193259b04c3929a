"""The engine's values to JSON and back, by the models of `format.py`.

In memory, a hundred requests share one summary. To keep that on disk, each longer value
is stored once, under a hash of its JSON, and turns are stored once, in the transcript.
Everything else points at those.
"""

import hashlib
import json
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, ClassVar, TypeVar

import pydantic
from pydantic import AfterValidator, ValidationInfo, WrapValidator

from memory.context import Context, Span
from memory.extras import Extended, extras_of
from memory.log import Log, as_log
from memory.models.estimate import ESTIMATE
from memory.models.local import exact_counter
from memory.text.turn_names import runs_of
from memory.tokens import TokenCounter
from memory.transcript import Transcript, Turn

SHARED_FROM_CHARACTERS = 64
T = TypeVar("T")
Check = Callable[[Any], Any]


def compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


class Saved(pydantic.BaseModel):
    """The stored form of a value. Validating it gives the value itself."""

    model_config = pydantic.ConfigDict(extra="forbid", defer_build=True)
    stands_for: ClassVar[type]

    def __init_subclass__(cls, stands_for: type) -> None:
        cls.stands_for = stands_for
        MODELS[stands_for] = cls

    @classmethod
    def upgraded(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """The fields as they are now, from those that an earlier release wrote."""
        return fields

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _to_value(cls, data: Any, check: Check, info: ValidationInfo) -> Any:
        def build(whole: Any) -> Any:
            whole = cls.upgraded(whole) if isinstance(whole, dict) else whole
            fields = {name.rstrip("_"): value for name, value in check(whole)}
            return cls.stands_for(**fields)

        return _decoder(info).once(data, cls.__name__, build)


MODELS: dict[type, type[Saved]] = {}


class Encoder:
    def __init__(self) -> None:
        self.shared: dict[str, str] = {}  # By hash. Whoever saves them empties this.
        # Holding the value keeps its id from being reused.
        self._seen: dict[int, tuple[Any, str]] = {}

    def encode(self, value: Any) -> Any:
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        match value:
            case Turn():
                return value.id
            case Span():
                fields = vars(value) | {"turns": as_log(value.turns)}
                return self._share(value, self.fields(MODELS[Span], fields))
            case Context():
                fields = vars(value) | {"extras": extras_of(value)}
                return self._share(value, self.fields(MODELS[Extended], fields))
            case Log():
                return [id for run in runs_of(turn.id for turn in value) for id in run]
            case TokenCounter():
                return f"{value.accuracy} {value.model}".strip()
            case datetime():
                return value.isoformat()
            case tuple():
                return self._share(value, [self.encode(item) for item in value])
            case dict() | list() | str() | int() | float() | None:
                return value
        return self._share(value, self.fields(MODELS[type(value)], vars(value)))

    def fields(self, model: type[Saved], values: dict[str, Any]) -> dict[str, Any]:
        return {
            field.alias or name: self.encode(values[name.rstrip("_")])
            for name, field in model.model_fields.items()
        }

    def _share(self, value: Any, data: Any) -> Any:
        text = compact(data)
        if len(text) < SHARED_FROM_CHARACTERS:
            return data
        name = hashlib.sha256(text.encode()).hexdigest()[:16]
        self.shared[name] = text
        self._seen[id(value)] = (value, name)
        return name


class Decoder:
    def __init__(self, transcript: Transcript, shared: Callable[[str], Any]) -> None:
        self._transcript, self._shared = transcript, shared
        self._done: dict[tuple[str, str], Any] = {}

    def decode(self, data: Any, kind: type) -> Any:
        """Raises ValueError or KeyError for what the encoder could not have written."""
        return MODELS[kind].model_validate(data, context=self)

    def once(self, data: Any, kind: str, build: Check) -> Any:
        """Text is the hash of a shared value, which is built only the first time."""
        if not isinstance(data, str):
            return build(data)
        if (data, kind) not in self._done:
            self._done[data, kind] = build(self._shared(data))
        return self._done[data, kind]

    def turns(self, first: int, last: int) -> Transcript:
        if not 1 <= first <= last <= len(self._transcript):
            raise ValueError(f"there is no turn {last}")
        return self._transcript[first - 1 : last]


def _decoder(info: ValidationInfo) -> Decoder:
    assert isinstance(info.context, Decoder)
    return info.context


def _many(data: Any, check: Check, info: ValidationInfo) -> Any:
    return _decoder(info).once(data, f"list of {info.field_name}", check)


def _turn(id: int, info: ValidationInfo) -> Turn:
    return _decoder(info).turns(id, id)[0]


def _turns(ends: list[int], info: ValidationInfo) -> Transcript:
    """`ends` is the first and last id of each run, so [1, 1, 3, 5] is 1, 3, 4 and 5."""
    pairs = zip(ends[::2], ends[1::2], strict=True)
    runs = [_decoder(info).turns(first, last) for first, last in pairs]
    if not runs:
        raise ValueError("a span has no turns")
    return runs[0] if len(runs) == 1 else Log(turn for run in runs for turn in run)


def _counter(name: str) -> TokenCounter:
    accuracy, _, model = name.partition(" ")
    return exact_counter(model) if accuracy == "exact" else ESTIMATE


Many = Annotated[tuple[T, ...], WrapValidator(_many)]
TurnId = Annotated[int, AfterValidator(_turn)]
TurnIds = Annotated[list[int], AfterValidator(_turns)]
CounterName = Annotated[str, AfterValidator(_counter)]
