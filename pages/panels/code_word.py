"""Overview's code word. It is the student's own, so it is kept over a restart."""

from contextlib import suppress
from typing import Any

from memory.errors import LabError
from memory.runtime.script import Script, load_script
from pages.shell import state

MAX_CHARACTERS = 80


def word() -> str:
    def saved() -> list[str]:
        with suppress(LabError):
            return [str(state.own_workspace().kept.get("code word") or "")]
        return [""]

    return state.per_user("code word", saved)[0] or load_script("secret_code").trace


def choose(typed: str) -> None:
    typed = " ".join(typed.split())[:MAX_CHARACTERS]
    state.per_user("code word", lambda: [""])[0] = typed
    with suppress(LabError):
        state.own_workspace().kept.put("code word", typed)


def binding() -> dict[str, Any]:
    return state.bind("secret_code", word(), choose)


def script(key: str) -> Script:
    """With the word in the box, whose own callback may not have run yet."""
    typed = " ".join((state.widget(key) or "").split())
    return load_script("secret_code").with_phrase(typed or word())
