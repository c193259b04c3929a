"""How this installation is set up.

Each value comes from a flag, else the environment, else `.env`, else the default. A
field's name in the environment is its own in capitals, unless it has an alias.
"""

import io
import logging
import os
import re
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from dotenv import dotenv_values
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.dataclasses import dataclass

from memory.errors import LabError, first_mistake
from memory.text.decoding import decode

InAnyCase = BeforeValidator(str.lower)
Api = Annotated[Literal["auto", "responses", "chat"], InAnyCase]
PROVIDERS = ("local", "openai", "quote")


def _known_provider(name: str) -> str:
    if name.lower() not in PROVIDERS:
        raise ValueError(f"Choose from auto, {', '.join(PROVIDERS)}")
    return name.lower()


def _whole_address(url: str) -> str:
    if url and not re.fullmatch(r"https?://[\w.-]+(:\d+)?(/[\w.~/-]*)?", url):
        raise ValueError("It must be a whole address, as in https://example.org/lab")
    return url.rstrip("/")


_usual_home = partial(platformdirs.user_data_path, "memory-lab", appauthor=False)
Count = Annotated[int, Field(ge=0, le=10**9)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


@dataclass(
    frozen=True, config=ConfigDict(alias_generator=str.upper, validate_by_name=True)
)
class Config:
    provider: Annotated[str, AfterValidator(_known_provider)] = "local"
    api_key: str = Field(default="", validation_alias="OPENAI_API_KEY", repr=False)
    base_url: str = Field(default="", validation_alias="OPENAI_BASE_URL", repr=False)
    api: Api = Field(default="auto", validation_alias="OPENAI_API")
    model: str = "gpt-5.4-mini"
    summary_model: str = ""
    local_model: str = ""  # Blank leaves it to the computer's memory.
    models_folder: str = ""
    hf_endpoint: str = ""
    hf_token: str = Field(default="", repr=False)
    context_limit: Annotated[Count, Field(ge=64)] | None = None
    max_output_tokens: Count = Field(default=2000, ge=16)

    max_turns: Count = 2
    refresh_every: Count = Field(default=2, ge=1)

    home: Folder = Field(default_factory=_usual_home, validation_alias="MEMORY_HOME")
    session_id: str = ""
    idle_minutes: Count = Field(default=60, ge=1)
    retention_hours: Count = Field(default=30 * 24, ge=1)
    redis_url: str = Field(default="", repr=False)
    store: Annotated[Literal["json", "mem0"], InAnyCase] = "json"
    qdrant_url: str = Field(default="", repr=False)
    qdrant_key: str = Field(default="", validation_alias="QDRANT_API_KEY", repr=False)

    class_mode: bool = False
    join_code: str = Field(default="", repr=False)
    public_url: Annotated[str, AfterValidator(_whole_address)] = ""
    student_tokens: Count = 100_000
    class_tokens: Count = 2_000_000

    @property
    def has_server(self) -> bool:
        return bool(self.api_key or self.base_url)

    @property
    def extras(self) -> list[str]:
        """The optional parts of the package that these settings need."""
        needed = {"redis": self.redis_url, "mem0": self.store == "mem0"}
        return [name for name in needed if needed[name]]


def load_config(flags: Mapping[str, object] | None = None) -> Config:
    """`flags` has the names of the environment, such as "MODEL". Blank means unset."""
    values: dict[str, Any] = {
        name: str(value).strip()
        for layer in (_dotenv(), os.environ, flags or {})
        for name, value in layer.items()
        if name.isupper() and value is not None and str(value).strip()
    }
    if values.get("PROVIDER", "auto").lower() == "auto":
        has_server = values.keys() & {"OPENAI_API_KEY", "OPENAI_BASE_URL"}
        values["PROVIDER"] = "openai" if has_server else "local"
    # Whoever can reach a public address could spend the key, so it asks for the code.
    values.setdefault("CLASS_MODE", "PUBLIC_URL" in values)
    try:
        return Config(**values)
    except ValidationError as error:
        name, problem = first_mistake(error)
        raise LabError(f"{name} cannot be “{values[name]}”. {problem}.") from None


def _dotenv() -> Mapping[str, str | None]:
    if not (path := Path(".env")).is_file():
        return {}
    try:
        file = decode(path.read_bytes())
    except (LabError, OSError) as error:
        raise LabError(f"The .env file could not be read. {error}") from None
    if file.doubt:
        # The line that a doubt shows could hold a key, so only its odd words are shown.
        words = [x for x in re.findall(r"[^\s=:/@]+", file.text) if not x.isascii()]
        sample = " ".join(word[:12] for word in words[:3])
        _tell_once(
            f".env is not clean UTF-8. Read as {file.encoding}, it has “{sample}”."
        )
    return dotenv_values(stream=io.StringIO(file.text))


@cache
def _tell_once(words: str) -> None:
    logging.getLogger(__name__).warning(words)
