"""From the settings to a storage."""

from functools import lru_cache
from pathlib import Path

from memory.config import Config
from memory.errors import LabError
from memory.saving.storage.in_sqlite import FILE_NAME, SqliteStorage
from memory.saving.storage.storage import Storage


def storage_for(config: Config) -> Storage:
    return _storage(config.redis_url, config.home)


@lru_cache(maxsize=4)
def _storage(redis_url: str, home: Path) -> Storage:
    if not redis_url:
        return SqliteStorage(home / FILE_NAME)
    try:
        from memory.saving.storage.in_redis import RedisStorage
    except ImportError:
        problem = "REDIS_URL is set, but its library is missing. Run: pip install redis"
        raise LabError(problem) from None
    return RedisStorage(redis_url)
