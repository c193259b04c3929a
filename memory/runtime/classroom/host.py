"""What the instructor can do on the host: see how much is used, and wipe the data."""

import shutil

from memory.config import Config
from memory.errors import prefixed
from memory.long_term.in_mem0 import place as in_mem0
from memory.runtime.classroom.allowance import CLASS, KEY
from memory.runtime.classroom.roll import INSTRUCTORS, SEEN, Roll
from memory.saving import session_store
from memory.saving.session_store import TERMINAL, SessionStore, lifetime_of
from memory.saving.storage.storage import Storage


def usage(config: Config, storage: Storage) -> str:
    """Counts only. A session's name is the student's own text, so it is left out."""
    tokens = {name: int(used) for name, used in storage.read(KEY).items()}
    past_sessions = storage.read(session_store.PAST_SESSIONS)
    past_turns = storage.read(session_store.PAST_TURNS)
    users = {key.removeprefix("user:") for key in storage.keys_like("user:")}
    users |= (tokens.keys() | past_turns.keys()) - {CLASS}
    roll = Roll(storage)
    everyone, students = roll.everyone(), roll.students()
    earlier = (everyone.keys() | storage.read(SEEN).keys()) - students.keys()
    users = (users | students.keys()) - earlier - storage.read(INSTRUCTORS).keys()
    users -= {TERMINAL}
    lines = [f"{'Student':<25}{'Sessions':>9}{'Turns':>8}{'Tokens':>12}{'Left':>12}"]
    damaged = []
    for user in sorted(users, key=lambda user: (-tokens.get(user, 0), user)):
        saved = SessionStore(storage, user, lifetime_of(config))
        infos = [info for info in saved.infos() if not info.checkpoint_of]
        damaged += saved.damaged()
        sessions = len(infos) + int(past_sessions.get(user, 0))
        turns = sum(info.turns for info in infos) + int(past_turns.get(user, 0))
        used = tokens.get(user, 0)
        left = max(0, config.student_tokens - used)
        name = students[user].name if user in students else user[:8]
        lines.append(f"{name:<25}{sessions:>9,}{turns:>8,}{used:>12,}{left:>12,}")
    lines = lines + damaged if users else []
    spent = f"{tokens.get(CLASS, 0):,} of {config.class_tokens:,}"
    code = config.join_code or storage.get("installation", "join code")
    lines.append(f"Students: {len(users):,}. Tokens used: {spent}.")
    if earlier:
        lines.append(f"Not in this class: {len(earlier):,} more.")
    lines.append(f"Join code: {code or 'none, as no class has been served'}")
    lines.append(f"Read from: {'Redis' if config.redis_url else config.home}")
    return "\n".join(lines)


def wipe(config: Config, storage: Storage) -> None:
    """Every session, fact, tick, allowance, pass and code. Lesson files stay."""
    if (config.home / "mem0").exists():
        in_mem0.wipe(config)
    storage.write({}, drop=storage.keys_like(""))
    storage.purge()
    if (facts := config.home / "facts").exists():
        with prefixed(f"{facts} could not be deleted:"):
            shutil.rmtree(facts)
