"""Overview's code word. It is the student's own, so it is kept over a restart."""

from typing import Any

from memory.runtime.script import Script, load_script
from pages.shell import state
from pages.shell.frame import attempt

MAX_CHARACTERS = 80


def word() -> str:
    saved = state.own_workspace().work.peek("code word")
    return str(saved or load_script("secret_code").trace)


def choose(typed: str) -> None:
    word = " ".join(typed.split())[:MAX_CHARACTERS]
    attempt(state.own_workspace().work.put, "code word", word)()


def binding() -> dict[str, Any]:
    return state.bind("secret_code", word(), choose)


def script(key: str) -> Script:
    """With the word in the box, whose own callback may not have run yet."""
    typed = " ".join((state.get(key) or "").split())
    return load_script("secret_code").with_phrase(typed or word())
