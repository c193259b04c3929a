"""How this installation is set up: a flag, else the environment, else `.env`, else the
default.
"""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import platformdirs
from dotenv import dotenv_values

from memory.errors import LabError
from memory.text.decoding import decode

PROVIDERS = ("local", "openai", "quote")


def _merged(*layers: Mapping[str, object]) -> dict[str, str]:
    values: dict[str, str] = {}
    for layer in layers:
        given = {k: str(v).strip() for k, v in layer.items() if v is not None}
        values |= {name: text for name, text in given.items() if text}
    return values


def _number(values: Mapping[str, str], name: str, default: int, least: int) -> int:
    text = values.get(name, "")
    if text and not (text.isdecimal() and len(text) < 10 and int(text) >= least):
        wanted = f"a whole number, {least} or more"
        raise LabError(f"{name} must be {wanted}, and not “{text}”.")
    return int(text or default)


def _one_of(values: Mapping[str, str], name: str, *choices: str) -> str:
    """The first is the default."""
    chosen = values.get(name, choices[0]).lower()
    if chosen not in choices:
        listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
        raise LabError(f"{name} must be {listed}, and not “{chosen}”.")
    return chosen


def _public_url(values: Mapping[str, str]) -> str:
    url = values.get("PUBLIC_URL", "").rstrip("/")
    if url and not re.fullmatch(r"https?://[\w.-]+(:\d+)?(/[\w.~/-]*)?", url):
        example = "https://example.org/lab"
        raise LabError(f"PUBLIC_URL must be a whole address, as in {example}")
    return url


@dataclass(frozen=True)
class Config:
    provider: str
    api_key: str = field(repr=False)
    base_url: str = field(repr=False)
    model: str
    summary_model: str
    max_turns: int
    refresh_every: int
    context_limit: int  # Zero leaves it to the responder.
    session_id: str
    home: Path
    idle_minutes: int
    retention_hours: int
    redis_url: str = field(repr=False)
    class_mode: bool
    join_code: str = field(repr=False)
    student_tokens: int
    class_tokens: int
    local_model: str = ""  # Blank leaves it to the computer's memory.
    api: str = "auto"
    max_output_tokens: int = 8000
    store: str = "json"
    qdrant_url: str = field(default="", repr=False)
    qdrant_key: str = field(default="", repr=False)
    public_url: str = ""
    models_folder: str = ""

    @property
    def has_server(self) -> bool:
        return bool(self.api_key or self.base_url)


def load_config(flags: Mapping[str, object] | None = None) -> Config:
    """`flags` uses the names of the environment, such as {"MODEL": "smol"}.

    A blank value counts as unset.
    """
    values = _merged(_dotenv(), os.environ, flags or {})
    number, one_of = partial(_number, values), partial(_one_of, values)
    api_key = values.get("OPENAI_API_KEY", "")
    base_url = values.get("OPENAI_BASE_URL", "")
    provider = one_of("PROVIDER", "auto", *PROVIDERS)
    if provider == "auto":
        provider = "openai" if api_key or base_url else "local"
    public_url = _public_url(values)
    # Whoever can reach a public address could spend the key, so it asks for the code.
    class_mode = values.get("CLASS_MODE", "1" if public_url else "0").lower()
    usual_home = platformdirs.user_data_dir("memory-lab", appauthor=False)
    return Config(
        provider=provider,
        api_key=api_key,
        base_url=base_url,
        model=values.get("MODEL", "gpt-5.4-mini"),
        summary_model=values.get("SUMMARY_MODEL", ""),
        max_turns=number("MAX_TURNS", default=2, least=0),
        refresh_every=number("REFRESH_EVERY", default=2, least=1),
        context_limit=number("CONTEXT_LIMIT", default=0, least=64),
        session_id=values.get("SESSION_ID", ""),
        home=Path(values.get("MEMORY_HOME", usual_home)).expanduser().absolute(),
        idle_minutes=number("IDLE_MINUTES", default=60, least=1),
        retention_hours=number("RETENTION_HOURS", default=30 * 24, least=1),
        redis_url=values.get("REDIS_URL", ""),
        class_mode=class_mode not in ("0", "false", "no", "off"),
        join_code=values.get("JOIN_CODE", ""),
        student_tokens=number("STUDENT_TOKENS", default=100_000, least=0),
        class_tokens=number("CLASS_TOKENS", default=2_000_000, least=0),
        local_model=values.get("LOCAL_MODEL", ""),
        api=one_of("OPENAI_API", "auto", "responses", "chat"),
        max_output_tokens=number("MAX_OUTPUT_TOKENS", default=8000, least=16),
        store=one_of("STORE", "json", "mem0"),
        qdrant_url=values.get("QDRANT_URL", ""),
        qdrant_key=values.get("QDRANT_API_KEY", ""),
        public_url=public_url,
        models_folder=values.get("MODELS_FOLDER", ""),
    )


def _dotenv() -> Mapping[str, str | None]:
    if not (path := Path(".env")).is_file():
        return {}
    try:
        return dotenv_values(stream=io.StringIO(decode(path.read_bytes())[0]))
    except (LabError, OSError) as error:
        raise LabError(f"The .env file could not be read. {error}") from None
