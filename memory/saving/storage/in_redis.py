"""Storage in Redis, one hash a key, so that several servers can serve one class."""

import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from memory.errors import LabError, Unavailable
from memory.saving.storage import storage
from memory.saving.storage.announcing import KeyNews
from memory.saving.storage.storage import VERSION, Changes, Conflict, Expected

PREFIX = "memory-lab:"
CHANNEL = f"{PREFIX}news"
TIMEOUT_SECONDS, REWRITE_SECONDS, RECONNECT_SECONDS = 2, 5, 2
MAX_CONNECTIONS = 100
_BUSY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
_DOWN = "Redis cannot be reached. Whoever runs this app should check it, and REDIS_URL."


class RedisStorage:
    where = "Redis, on the class's server"

    def __init__(self, url: str) -> None:
        try:
            # When all of its connections are in use, the usual pool refuses at once.
            pool = redis.BlockingConnectionPool.from_url(
                url,
                max_connections=MAX_CONNECTIONS,
                timeout=TIMEOUT_SECONDS,
                decode_responses=True,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),  # A repeated "add" would charge twice.
            )
        except ValueError:
            example = "redis://127.0.0.1:6379/0"
            raise LabError(f"REDIS_URL must look like {example}") from None
        self._client: Any = redis.Redis(connection_pool=pool)
        self._checked = self._must_scrub = False
        self._silent_until = 0.0
        self.news = KeyNews()

    def listen(self) -> None:
        threading.Thread(target=self._hear_others, daemon=True).start()

    def _hear_others(self) -> None:
        while True:
            with suppress(redis.RedisError), self._client.pubsub() as channel:
                channel.subscribe(CHANNEL)
                while True:
                    message = channel.get_message(timeout=60) or {}
                    if message.get("type") == "message":
                        self.news.heard(message["data"])
                    elif message:  # We have just subscribed, and may have missed some.
                        self.news.changed_elsewhere()
            time.sleep(RECONNECT_SECONDS)

    def _announce(self, keys: list[str]) -> None:
        message = self.news.written(keys)
        with suppress(redis.RedisError):  # The write itself has gone through.
            self._client.publish(CHANNEL, message)

    def get(self, key: str, field: str) -> str | None:
        with self._open() as client:
            value: str | None = client.hget(PREFIX + key, field)
            return value

    def read(self, key: str) -> dict[str, str]:
        with self._open() as client:
            return dict(client.hgetall(PREFIX + key))

    def write(
        self, changes: Changes, *, drop: Iterable[str] = (), expect: Expected = None
    ) -> None:
        dropped = list(drop)
        with self._open() as client, client.pipeline() as batch:
            if expect:
                batch.watch(PREFIX + expect[0])
                if batch.hget(PREFIX + expect[0], expect[1]) != expect[2]:
                    raise Conflict
            batch.multi()
            for key in dropped:
                batch.delete(PREFIX + key)
            for key, fields in changes.items():
                kept = {name: text for name, text in fields.items() if text is not None}
                if deleted := fields.keys() - kept.keys():
                    batch.hdel(PREFIX + key, *deleted)
                if kept:
                    batch.hset(PREFIX + key, mapping=kept)
            batch.execute()
        self._announce([*changes, *dropped])
        if self._must_scrub:
            self.scrub()

    def add(self, key: str, field: str, amount: int) -> int:
        with self._open() as client:
            total = int(client.hincrby(PREFIX + key, field, amount))
        self._announce([key])
        return total

    def keys_like(self, prefix: str) -> list[str]:
        pattern = PREFIX + re.sub(r"[*?\[\]\\]", r"\\\g<0>", prefix) + "*"
        with self._open() as client:
            keys = client.scan_iter(pattern, 1000)
            return sorted({key.removeprefix(PREFIX) for key in keys})

    def scrub(self) -> None:
        """A rewrite that is running began before the deletion. Each write tries again."""
        with self._open() as client, suppress(redis.ResponseError):
            self._must_scrub = False
            state = client.info("persistence")
            if state.get("aof_enabled"):
                self._must_scrub = bool(state["aof_rewrite_in_progress"])
                client.bgrewriteaof()

    def purge(self) -> str:
        with self._open() as client:
            try:
                if client.info("persistence").get("aof_enabled"):
                    _from_start_to_end(client, client.bgrewriteaof)
                if client.config_get("save").get("save"):
                    _from_start_to_end(client, client.bgsave)
            except redis.ResponseError:  # A hosted Redis may allow none of this.
                return "Redis's own log and snapshots, which it does not let us rewrite"
        return ""

    @contextmanager
    def _open(self) -> Iterator[Any]:
        if time.monotonic() < self._silent_until:
            raise Unavailable(_DOWN)
        try:
            if not self._checked:
                if (version := self._client.get("memory-lab-version")) is None:
                    self._client.set("memory-lab-version", VERSION, nx=True)
                storage.check_version(int(version or VERSION))
                self._checked = True
            yield self._client
        except redis.WatchError as error:
            # The library gives a lost connection the same name as a lost race.
            if not isinstance(error.__context__, redis.RedisError):
                raise Conflict from None
            self._silent_until = time.monotonic() + TIMEOUT_SECONDS
            raise Unavailable(_DOWN) from None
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


def _from_start_to_end(client: Any, rewrite: Callable[[], object]) -> None:
    """A rewrite that is running still has the erased words, so ours comes after it."""

    def wait() -> None:
        deadline = time.monotonic() + REWRITE_SECONDS
        while any(map(client.info("persistence").get, _BUSY)):
            if time.monotonic() > deadline:
                raise Unavailable("Redis is still rewriting its files.")
            time.sleep(0.02)

    wait()
    try:
        rewrite()
    except redis.ResponseError as error:
        if "in progress" not in str(error):  # Or another server has just started one.
            raise
    wait()
