"""Storage in Redis, one hash a key, so that several copies of the app can serve one
class.
"""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from memory.errors import LabError, Unavailable
from memory.saving.storage.storage import (
    VERSION,
    Changes,
    Conflict,
    Expected,
    check_version,
)

PREFIX = "memory-lab:"
TIMEOUT_SECONDS = 2
_DOWN = "Redis cannot be reached. Whoever runs this app should check it, and REDIS_URL."


class RedisStorage:
    where = "Redis, on the class's server"

    def __init__(self, url: str) -> None:
        try:
            self._client: Any = redis.Redis.from_url(
                url,
                decode_responses=True,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),  # A repeated "add" would charge twice.
            )
        except ValueError:
            raise LabError(
                "REDIS_URL must look like redis://127.0.0.1:6379/0"
            ) from None
        self._checked = False
        self._silent_until = 0.0

    def get(self, key: str, field: str) -> str | None:
        with self._open() as client:
            value: str | None = client.hget(PREFIX + key, field)
            return value

    def read(self, key: str) -> dict[str, str]:
        with self._open() as client:
            return dict(client.hgetall(PREFIX + key))

    def write(
        self,
        changes: Changes,
        *,
        drop: Iterable[str] = (),
        expect: Expected | None = None,
    ) -> None:
        with self._open() as client, client.pipeline() as batch:
            if expect:
                batch.watch(PREFIX + expect[0])
                if batch.hget(PREFIX + expect[0], expect[1]) != expect[2]:
                    raise Conflict
            batch.multi()
            for key in drop:
                batch.delete(PREFIX + key)
            for key, fields in changes.items():
                kept = {name: text for name, text in fields.items() if text is not None}
                if deleted := fields.keys() - kept.keys():
                    batch.hdel(PREFIX + key, *deleted)
                if kept:
                    batch.hset(PREFIX + key, mapping=kept)
            batch.execute()

    def add(self, key: str, field: str, amount: int) -> int:
        with self._open() as client:
            return int(client.hincrby(PREFIX + key, field, amount))

    def keys_like(self, prefix: str) -> list[str]:
        pattern = PREFIX + re.sub(r"[*?\[\]\\]", r"\\\g<0>", prefix) + "*"
        with self._open() as client:
            keys = client.scan_iter(pattern, 1000)
            return sorted({key.removeprefix(PREFIX) for key in keys})

    def scrub(self, deep: bool = False) -> bool:
        # A hosted Redis may not allow this, and one that is already rewriting its log
        # refuses it.
        with self._open() as client, suppress(redis.ResponseError):
            if client.info("persistence").get("aof_enabled"):
                client.bgrewriteaof()
        return True

    @contextmanager
    def _open(self) -> Iterator[Any]:
        if time.monotonic() < self._silent_until:
            raise Unavailable(_DOWN)
        try:
            if not self._checked:
                if (version := self._client.get("memory-lab-version")) is None:
                    self._client.set("memory-lab-version", VERSION, nx=True)
                check_version(int(version or VERSION))
                self._checked = True
            yield self._client
        except redis.WatchError:
            raise Conflict from None
        except redis.AuthenticationError:
            raise Unavailable("Redis refused the password in REDIS_URL.") from None
        # One page asks several times, and should wait only once.
        except redis.TimeoutError:
            self._silent_until = time.monotonic() + TIMEOUT_SECONDS
            raise Unavailable(_DOWN) from None
        except redis.ConnectionError:
            raise Unavailable(_DOWN) from None
        # Its own words may quote the command, and so the chat.
        except redis.RedisError as error:
            cause = f"It says {type(error).__name__}"
            if re.search("maxmemory|MISCONF", str(error)):
                cause = "Its memory or its disk is full"
            raise Unavailable(f"Redis refused to save. {cause}.") from None
