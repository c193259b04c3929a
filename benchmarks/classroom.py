"""A class on one real server, each figure beside a lone student's in the same run.

Everything is on loopback.

python -m benchmarks.classroom [crowd] [release] [replicas]
"""

import asyncio
import random
import re
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.rig import (
    APP,
    RELEASE,
    Student,
    model_server,
    released_app,
    streamlit_server,
)
from memory.config import Config, load_config
from memory.runtime.classroom.identity import Passes
from memory.runtime.classroom.roll import Roll
from memory.runtime.script import load_script
from memory.saving.session_store import SessionStore, lifetime_of
from memory.saving.storage.choice import storage_for

SCRIPT = load_script("secret_code")
WORD = re.compile(r"word-\d+-x")
GAP_SECONDS, REPLY_SECONDS = 5, 0.5
JOIN_CODE = "BENCH-123"


@dataclass
class Room:
    config: Config
    port: int
    server: psutil.Process

    async def fill(self, count: int) -> dict[str, Student]:
        """Students who have joined and opened Overview, by user id."""
        passes = Passes.of(storage_for(self.config))
        issued = [passes.issue(join_code=JOIN_CODE) for _ in range(count)]
        students = {
            each[:32]: Student(self.port, f"{passes.cookie_name}={each}")
            for each in issued
        }
        for student in students.values():
            await student.arrive()
        return students

    def saved_lines(self, user: str) -> list[list[str]]:
        session_store = SessionStore(
            storage_for(self.config), user, lifetime_of(self.config)
        )
        chats = session_store.load(session_store.recall("open"))[1]
        # The last release kept Overview's lanes apart from the chat.
        lanes = [chats[name] for name in chats if name.startswith("overview")]
        return [
            [turn.question for turn in lane.history.transcript]
            for lane in lanes or chats.values()
        ]

    async def projector(self) -> Student:
        """The instructor, with a question open."""
        storage = storage_for(self.config)
        issued = (passes := Passes.of(storage)).issue(join_code=JOIN_CODE)
        Roll(storage).admit_instructor(issued[:32], passes.instructor_key, "")
        screen = Student(self.port, f"{passes.cookie_name}={issued}", "room")
        await screen.arrive()
        await screen.choose("View", "Ask the room")
        await screen.at_rest()
        await screen.press("Ask")
        await screen.until(lambda: screen.count("have voted"))
        return screen

    @property
    def cpu_seconds(self) -> float:
        processes = (self.server, *self.server.children())
        return sum(sum(process.cpu_times()[:2]) for process in processes)


@contextmanager
def room(replicas: int = 1, app: Path = APP, **env: str) -> Iterator[Room]:
    with TemporaryDirectory() as home:
        env |= {"MEMORY_HOME": home, "CLASS_MODE": "1", "JOIN_CODE": JOIN_CODE}
        with streamlit_server(env, app, app.parent, replicas) as (port, pid):
            yield Room(load_config(env), port, psutil.Process(pid))


async def crowd(app: Path, sizes: Sequence[int], replicas: int = 1) -> None:
    """Each student types the Secret Code's lines, with their own code word, into
    Overview's two lanes.
    """
    requests: list[set[str]] = []

    def answer(messages: list[str]) -> str:
        requests.append(set(WORD.findall(" ".join(messages))))
        return f"This is the reply to {len(messages[-1])} characters, and here it ends."

    async def play(student: Student, word: str, start: float) -> list[float]:
        waits = []
        for i, line in enumerate(SCRIPT.with_phrase(word).lines):
            await asyncio.sleep(start + i * GAP_SECONDS - time.perf_counter())
            sent, reply = time.perf_counter(), answer([line])
            await student.say(line)
            await student.until(lambda reply=reply: lanes_showing(student, reply) >= 2)  # type: ignore[misc]
            waits.append(time.perf_counter() - sent)
        await student.at_rest()
        return waits

    async def round_of(count: int, spread: float) -> tuple[float, float]:
        students, chance = await at.fill(count), random.Random(0)
        words = {user: f"word-{int(user[:8], 16)}-x" for user in students}
        starts = {
            user: time.perf_counter() + chance.uniform(0, spread) for user in students
        }
        before = at.cpu_seconds
        played = await asyncio.gather(
            *(play(s, words[user], starts[user]) for user, s in students.items())
        )
        spent = at.cpu_seconds - before
        for user, student in students.items():
            assert (
                at.saved_lines(user)
                == [list(SCRIPT.with_phrase(words[user]).lines)] * 2
            ), "A turn was lost."
            assert set(WORD.findall(" ".join(student.all_seen))) == {words[user]}, (
                "A word crossed over."
            )
        assert max(map(len, requests)) == 1, "A request held two students' words."
        waits = [wait for each in played for wait in each]
        await asyncio.gather(*(student.leave() for student in students.values()))
        p95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
        return p95, spent / len(waits)

    print(f"{'This version' if app == APP else RELEASE}, with {replicas} process(es)")
    env = {"PROVIDER": "openai", "OPENAI_API_KEY": "none"}
    with (
        model_server(answer, REPLY_SECONDS) as url,
        room(replicas, app, OPENAI_BASE_URL=url, **env) as at,
    ):
        projector = await at.projector()
        await round_of(2 * replicas, 0)  # The first visit pays for the imports.
        alone, _ = await round_of(1, 0)
        print(f"    1 student: p95 {alone:.2f} s")
        for count in sizes:
            p95, cost = await round_of(count, GAP_SECONDS)
            print(
                f"  {count:3} students, over {GAP_SECONDS} s: p95 {p95:.2f} s, {p95 / alone:.1f} "
                f"times; {1000 * cost:.0f} ms of CPU a message"
            )
        await idle_and_voting(at, projector)


async def idle_and_voting(at: Room, projector: Student) -> None:
    students = list((await at.fill(100)).values())
    before, start = at.cpu_seconds, time.perf_counter()
    await asyncio.sleep(10)
    share = (at.cpu_seconds - before) / (time.perf_counter() - start)
    print(f"  100 idle students and the room: {share:.0%} of one core")
    waits, chance = [], random.Random(0)
    for votes, student in enumerate(students[:10], 1):
        await asyncio.sleep(chance.random())
        start = time.perf_counter()
        await student.press("Yes")
        await projector.until(partial(projector.count, f">{votes} of "))
        waits.append(time.perf_counter() - start)
    print(f"  Of 10 votes, the slowest reached the projector in {max(waits):.2f} s")


def lanes_showing(student: Student, reply: str) -> int:
    shown = (html for html in student.screen.values() if " replies" in html)
    return sum(html.count(reply) for html in shown)


async def main(parts: list[str], release: Path) -> None:
    if "crowd" in parts:
        await crowd(APP, [100])
    if "release" in parts:
        await crowd(release, [100])
    if "replicas" in parts:
        await crowd(APP, [300], replicas=2)


if __name__ == "__main__":
    with released_app() as release:
        asyncio.run(main(sys.argv[1:] or ["crowd", "release", "replicas"], release))
