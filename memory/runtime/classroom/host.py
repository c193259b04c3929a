"""What the instructor can do on the host: see how much is used, renew the allowances,
and wipe the data.
"""

import shutil

from memory.config import Config
from memory.errors import LabError
from memory.runtime.classroom.allowance import CLASS, KEY
from memory.saving.session_store import SessionStore, lifetime_of
from memory.saving.storage.storage import Storage


def usage(config: Config, storage: Storage) -> str:
    """Counts only.

    A session's name is the student's own text, so it is left out too.
    """
    tokens = {name: int(used) for name, used in storage.read(KEY).items()}
    users = {
        key.removeprefix("user:") for key in storage.keys_like("user:")
    } | tokens.keys() - {CLASS}
    lines = [f"{'Student':<10}{'Sessions':>9}{'Turns':>8}{'Tokens':>12}{'Left':>12}"]
    for user in sorted(users, key=lambda user: (-tokens.get(user, 0), user)):
        infos = [
            h
            for h in SessionStore(storage, user, lifetime_of(config)).infos()
            if not h.checkpoint_of
        ]
        used, turns = tokens.get(user, 0), sum(info.turns for info in infos)
        left = max(0, config.student_tokens - used)
        lines.append(f"{user[:8]:<10}{len(infos):>9,}{turns:>8,}{used:>12,}{left:>12,}")
    total = (
        f"Students: {len(users):,}. Tokens used: {tokens.get(CLASS, 0):,} of "
        f"{config.class_tokens:,}."
    )
    code = (
        config.join_code
        or storage.get("installation", "join code")
        or "none, as no class has been served"
    )
    where = "Redis" if config.redis_url else config.home
    return "\n".join(
        [*(lines if users else ()), total, f"Join code: {code}", f"Read from: {where}"]
    )


def wipe(config: Config, storage: Storage) -> None:
    """Every session, fact, tick, allowance, pass and code.

    The instructor's own lesson files stay.
    """
    storage.write({}, drop=storage.keys_like(""))
    storage.scrub()
    try:
        shutil.rmtree(config.home / "facts")
    except FileNotFoundError:
        pass
    except OSError as error:
        raise LabError(
            f"{config.home / 'facts'} could not be deleted: {error.strerror}."
        ) from None
