"""Who is who: the pass that we sign for each browser, and the join code."""

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from memory.config import Config
from memory.errors import LabError, Unavailable
from memory.runtime.classroom import identity
from memory.saving.storage.storage import Conflict, Storage, made_once

CODE_MINUTES = 10
WRONG_A_MINUTE, WRONG_A_MINUTE_IN_ALL = 10, 200
# No O or 0, and no I, L or 1: codes are read off projectors.
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_PASS = re.compile(r"([0-9a-f]{32}\.){2}[0-9a-f]{32}")
_last_known: dict[tuple[Storage, str], str] = {}


def new_code() -> str:
    letters = "".join(secrets.choice(_LETTERS) for _ in range(8))
    return f"{letters[:4]}-{letters[4:]}"


def plain_code(typed: str) -> str:
    """
    >>> plain_code(" ab2c – 9xyz ")
    'AB2C9XYZ'
    """
    return re.sub(r"[\W_]", "", typed).upper()


def of_the_installation(storage: Storage, name: str, new: str) -> str:
    """Someone who reloads during an outage still gets in, on the last value read."""
    try:
        _last_known[storage, name] = made_once(storage, "installation", name, new)
    except Unavailable:
        if (storage, name) not in _last_known:
            raise
    return _last_known[storage, name]


@dataclass(frozen=True)
class Passes:
    storage: Storage
    secret: str
    clock: Callable[[], float] = time.time

    @classmethod
    def of(cls, storage: Storage) -> "Passes":
        secret = of_the_installation(storage, "secret", secrets.token_hex(32))
        return cls(storage, secret)

    @property
    def cookie_name(self) -> str:
        """Browsers share cookies between ports, so each installation has its own."""
        return f"memory_lab_{self._sign('cookie name')[:8]}"

    @property
    def instructor_key(self) -> str:
        """It opens the room. Only the host's terminal ever shows it."""
        return self._sign("the instructor's key")

    def issue(self, user: str = "", join_code: str = "") -> str:
        """A pass for this user, or a new one. It also shows the join code they gave."""
        user = user or secrets.token_hex(16)
        joined = self._sign(f"{user} {plain_code(join_code)}")
        return f"{user}.{self._sign(user)}.{joined}"

    def user_of(self, cookie: object) -> str | None:
        if not (isinstance(cookie, str) and _PASS.fullmatch(cookie)):
            return None
        user, signature, _ = cookie.split(".")
        return user if hmac.compare_digest(signature, self._sign(user)) else None

    def has_joined(self, cookie: str, join_code: str) -> bool:
        if (user := self.user_of(cookie)) is None:
            return False
        return hmac.compare_digest(cookie, self.issue(user, join_code))

    def offer(self, user: str) -> str:
        """A code that makes another device this user, once. It replaces their last."""
        code, now = new_code(), self.clock()
        changes: dict[str, str | None] = {}
        for name, entry in self.storage.read("codes").items():
            owner, expiry = entry.split()
            if owner == user or float(expiry) < now:
                changes[name] = None
        changes[self._sign(plain_code(code))] = f"{user} {now + 60 * CODE_MINUTES}"
        self.storage.write({"codes": changes})
        return code

    def redeem(self, code: str, address: str) -> str:
        """The user whose code this is."""

        def take() -> str | None:
            name = self._sign(plain_code(code))
            while entry := self.storage.get("codes", name):
                owner, expiry = entry.split()
                as_read = ("codes", name, entry)
                with suppress(Conflict):
                    self.storage.write({"codes": {name: None}}, expect=as_read)
                    return owner if self.clock() <= float(expiry) else None
            return None

        if user := self.guess(address, take):
            return user
        age = f"more than {CODE_MINUTES} minutes old"
        raise LabError(f"That code is wrong, used, or {age}.")

    def guess(self, address: str, attempt: Callable[[], str | None]) -> str | None:
        """Try a code, unless too many were wrong this minute. Right ones are free."""
        minute, seconds = divmod(int(self.clock()), 60)
        key, wait = f"guesses:{minute}", 60 - seconds
        earlier = [old for old in self.storage.keys_like("guesses:") if old != key]
        self.storage.write({}, drop=earlier)
        computer = self._sign(f"address {address}")
        limits = {computer: WRONG_A_MINUTE, "all": WRONG_A_MINUTE_IN_ALL}
        for name, limit in limits.items():
            if int(self.storage.get(key, name) or 0) >= limit:
                raise LabError(f"Too many wrong codes. Try again in {wait} seconds.")
        if (result := attempt()) is None:
            for name in limits:
                self.storage.add(key, name, 1)
        return result

    def _sign(self, text: str) -> str:
        message = text.encode("utf-8", "replace")
        return hmac.new(self.secret.encode(), message, hashlib.sha256).hexdigest()[:32]


def join_code(config: Config, storage: Storage) -> str:
    """Empty unless this is a class. It is stored, so every replica has the same."""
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
