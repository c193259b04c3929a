"""What saving a turn costs late in a long chat, against early in the same one.

python -m benchmarks.saving
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from memory.config import load_config
from memory.conversation import Conversation
from memory.models.quote import QuoteResponder
from memory.runtime.script import fillers
from memory.saving.journal import ChatState
from memory.saving.session import Session
from memory.saving.session_store import SessionStore, lifetime_of
from memory.saving.storage.in_sqlite import SqliteStorage
from memory.settings import Settings


def main(turns: int = 5000) -> None:
    chat = Conversation(
        QuoteResponder(), Settings(strategy="summarize", long_term=False)
    )
    seconds, sizes = [], {}
    with TemporaryDirectory() as folder:
        storage = SqliteStorage(path := Path(folder, "saving.sqlite3"))
        session = Session(
            session_store := SessionStore(
                storage, "benchmark", lifetime_of(load_config())
            )
        )
        for n, line in enumerate(fillers(turns, []), 1):
            chat.send(f"{line} (This is message {n}.)")
            start = time.perf_counter()
            session.save({"chat": ChatState(chat.history, chat.settings)})
            seconds.append(time.perf_counter() - start)
            if n in (turns // 10, turns):
                storage.scrub()
                sizes[n] = path.stat().st_size
        start = time.perf_counter()
        assert (
            Session.resume(session_store, session.info.id)[1]["chat"].history.transcript
            == chat.history.transcript
        )
        resuming = time.perf_counter() - start
        storage.close()
    early, late = (
        1000 * statistics.mean(part) for part in (seconds[4:204], seconds[-200:])
    )
    print(
        f"A save: {early:.2f} ms over 200 turns from turn 5, {late:.2f} ms over the "
        f"last 200, {late / early:.2f} times"
    )
    print(
        *(f"{size / n:,.0f} bytes a turn at {n:,} turns." for n, size in sizes.items())
    )
    print(f"Resuming {turns:,} turns takes {resuming:.1f} s")


if __name__ == "__main__":
    main()
