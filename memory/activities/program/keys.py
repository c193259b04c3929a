"""The key that lets one student's program ask the model. It opens nothing else."""

import hashlib
import secrets
from dataclasses import dataclass

from memory.saving.storage.storage import Storage, made_once

# These are apart from a user's work, so that no report or export has them.
BY_USER, BY_DIGEST = "program:keys", "program:users"


@dataclass(frozen=True)
class Keys:
    storage: Storage
    join_code: str = (
        ""  # When a class's code changes, a key waits until its user is back.
    )

    def of(self, user: str) -> str:
        key = made_once(self.storage, BY_USER, user, f"lab_{secrets.token_hex(16)}")
        made_once(self.storage, BY_DIGEST, self._digest(key), user)
        return key

    def renew(self, user: str) -> None:
        """The old key stops working at once."""
        theirs = [
            x for x, owner in self.storage.read(BY_DIGEST).items() if owner == user
        ]
        self.storage.write({BY_USER: {user: None}, BY_DIGEST: dict.fromkeys(theirs)})

    def user_of(self, key: str) -> str | None:
        return self.storage.get(BY_DIGEST, self._digest(key))

    def _digest(self, key: str) -> str:
        return hashlib.sha256(
            f"{key} {self.join_code}".encode("utf-8", "replace")
        ).hexdigest()
