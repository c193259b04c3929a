"""Every step of the lessons on the local model: how long it waits, and whether its
claim holds.

python -m benchmarks.lessons [NUMBER ...]
"""

import sys
import time
from pathlib import Path

from benchmarks.local_model import loaded, seconds_for
from memory.activities.course.cells import Step
from memory.activities.course.loading import load_lessons
from memory.activities.course.results import is_as_usual
from memory.activities.course.workbook import Workbook
from memory.conversation import Conversation
from memory.labs import lessons as labs
from memory.models.embeddings import MINILM
from memory.saving.session_store import scratch_sessions

if __name__ == "__main__":
    responder = loaded()
    MINILM.wait()
    one_reply = seconds_for(lambda: Conversation(responder).send("What is 2 + 2?"))
    print(f"Baseline, one short reply: {one_reply:.1f} s")
    lessons = list(load_lessons(Path("no-such-folder"))[0].values())
    for number in map(int, sys.argv[1:]) if sys.argv[1:] else range(1, 13):
        book = Workbook(lessons[number - 1], scratch_sessions().work, run_cell=labs.run)
        for i, cell in enumerate(book.lesson.cells):
            if isinstance(cell, Step):
                started = time.perf_counter()
                book.run(i, responder)
                book.worker.wait()
                seconds = time.perf_counter() - started
                holds = not book.worker.error and is_as_usual(cell, book.outcomes[i])
                # An exercise fails until the student has solved it.
                mark = "·" if cell.goal else "✓" if holds else "✗"
                last = book.worker.conversation.history.last_turn
                print(
                    f"{mark} {seconds:5.1f} s "
                    f"{seconds / one_reply:4.1f}× {number}. {cell.title}:",
                    book.worker.error or repr(last and last.reply),
                    flush=True,
                )
