"""How long each step of lessons 1 to 7 waits on the local model: python -m benchmarks.lessons"""

import time
from pathlib import Path

from memory.conversation import Conversation
from memory.lessons.cells import Step
from memory.lessons.loading import load_lessons
from memory.lessons.notebook import Notebook
from memory.models.caches import clear_caches
from memory.models.embeddings import MINILM
from memory.models.local import SMOLLM, LocalResponder
from memory.worker import Worker

if __name__ == "__main__":
    SMOLLM.wait()
    MINILM.wait()
    responder = LocalResponder()
    one_reply = Conversation(responder).send("Which ocean is the largest?").call.seconds
    print(f"Baseline, one short reply: {one_reply:.1f} s")
    for lesson in list(load_lessons(Path("no-such-folder"))[0].values())[:7]:
        book = Notebook(lesson, Worker(Conversation(responder)))
        for i, cell in enumerate(lesson.cells):
            if isinstance(cell, Step):
                clear_caches()  # So that no step is helped by an earlier one's answers.
                started = time.perf_counter()
                book.run(i, responder)
                book.worker.wait()
                seconds = time.perf_counter() - started
                print(
                    f"{seconds:5.1f} s {seconds / one_reply:5.1f}× {lesson.name}: {cell.title}",
                    book.worker.error,
                )
