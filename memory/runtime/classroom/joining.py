"""The join code.

It is kept in storage, so it is the same after a restart and on every replica.
"""

import hmac

from memory.config import Config
from memory.errors import LabError, Unavailable
from memory.runtime.classroom.identity import Passes, new_code, plain_code
from memory.saving.storage.storage import Storage, made_once

_last_code: dict[Storage, str] = {}


def join_code(config: Config, storage: Storage) -> str:
    """Empty unless this is a class."""
    if not config.class_mode:
        return ""
    if config.join_code:
        if len(plain_code(config.join_code)) < 6:
            raise LabError("JOIN_CODE needs at least 6 letters or digits.")
        return config.join_code
    try:
        _last_code[storage] = made_once(
            storage, "installation", "join code", new_code()
        )
    except Unavailable:
        if storage not in _last_code:
            raise
    return _last_code[storage]


def admit(passes: Passes, typed: str, code: str, user: str, address: str) -> str:
    """A pass for someone who gave the right code.

    A returning user keeps their id, and so their memory.
    """

    def attempt() -> str | None:
        given, right = plain_code(typed).encode(), plain_code(code).encode()
        return passes.issue(user, code) if hmac.compare_digest(given, right) else None

    if issued := passes.guess(address, attempt):
        return issued
    raise LabError("That is not the join code.")
