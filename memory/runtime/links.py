"""Settings in a link, which never carries an identity, a key, a fact or code."""

from collections.abc import Mapping
from dataclasses import asdict

from memory.runtime.overrides import override
from memory.settings import Settings

LANES = ("a.", "b.", "c.", "d.")  # Before the names of a lane's settings.
# These depend on .env, so a link always says them: its reader's defaults may differ.
_ALWAYS = ("strategy", "max_turns", "refresh_every")
NEVER = ("keep_secrets", "code")  # No link sets these for you.
_SWITCH = "facts_on_short_term"
_CARRIED = [name for name in asdict(Settings()) if name not in NEVER]


def to_query(settings: Settings, prefix: str = "") -> dict[str, str]:
    """
    >>> to_query(Settings(max_turns=4, guard=False, facts_on_short_term=False))
    {'guard': 'False', 'strategy': 'trim', 'max_turns': '4', 'refresh_every': '2'}
    """
    usual, values = asdict(Settings()), asdict(settings)
    # A link that names no switch means this one to be off, unless it chooses facts.
    # A lane of Compare has no such switch, so its link leaves it alone.
    unusual = {name: str(x) for name, x in values.items() if x != usual[name]}
    usual[_SWITCH] = values[_SWITCH] if prefix else _asks_for_facts(unusual)
    said = [name for name in _CARRIED if name in _ALWAYS or values[name] != usual[name]]
    texts = {name: "" if x is None else str(x) for name, x in values.items()}
    return {prefix + name: texts[name] for name in said}


def has_settings(query: Mapping[str, str]) -> bool:
    return any(name.rpartition(".")[2] in _CARRIED for name in query)


def from_query(
    query: Mapping[str, str], settings: Settings, prefix: str = ""
) -> Settings:
    given = {name: query[prefix + name] for name in _CARRIED if prefix + name in query}
    if not given:
        return settings
    # What a link leaves out is at its default, and not as its reader last had it.
    own = {name: getattr(settings, name) for name in (*_ALWAYS, *NEVER)}
    own = {name: value for name, value in own.items() if value is not None}
    own[_SWITCH] = settings.facts_on_short_term if prefix else _asks_for_facts(given)
    return override(Settings(**own), given)


def _asks_for_facts(named: Mapping[str, str]) -> bool:
    return named.get("send_facts", "none") != "none" or "long_term" in named
