"""The join code. It is stored, so it is the same after a restart and on any replica."""

import hmac

from memory.config import Config
from memory.errors import LabError
from memory.runtime.classroom import identity
from memory.runtime.classroom.identity import Passes, plain_code
from memory.saving.storage.storage import Storage


def join_code(config: Config, storage: Storage) -> str:
    """Empty unless this is a class."""
    if not config.class_mode:
        return ""
    if config.join_code:
        if len(plain_code(config.join_code)) < 6:
            raise LabError("JOIN_CODE needs at least 6 letters or digits.")
        return config.join_code
    return identity.of_the_installation(storage, "join code", identity.new_code())


def admit(passes: Passes, typed: str, code: str, user: str, address: str) -> str:
    """A pass, if the code is right. A returning user keeps their id and memory."""

    def attempt() -> str | None:
        given, right = plain_code(typed).encode(), plain_code(code).encode()
        return passes.issue(user, code) if hmac.compare_digest(given, right) else None

    if issued := passes.guess(address, attempt):
        return issued
    raise LabError("That is not the join code.")
