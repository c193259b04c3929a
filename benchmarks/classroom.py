"""A class on one real server, each figure beside a lone student's in the same run.

Everything is on loopback.

python -m benchmarks.classroom [crowd] [replicas] [local] [questions]
"""

import asyncio
import random
import re
import statistics
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from html import escape
from tempfile import TemporaryDirectory

import psutil

from benchmarks.local_model import fetch_model
from benchmarks.rig import Student, model_server, streamlit_server
from memory.config import Config, load_config
from memory.runtime.classroom.identity import Passes
from memory.runtime.classroom.roll import Roll
from memory.runtime.script import fillers, load_script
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
        return [
            [turn.question for turn in chats[f"overview.{i}"].history.transcript]
            for i in (0, 1)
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
def room(replicas: int = 1, **env: str) -> Iterator[Room]:
    with TemporaryDirectory() as home:
        env |= {"MEMORY_HOME": home, "CLASS_MODE": "1", "JOIN_CODE": JOIN_CODE}
        with streamlit_server(env, replicas=replicas) as (port, pid):
            yield Room(load_config(env), port, psutil.Process(pid))


async def crowd(seconds: float, replicas: int) -> None:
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
            await student.until(lambda reply=reply: lanes_showing(student, reply) == 2)  # type: ignore[misc]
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

    print(f"The responder takes {seconds} s a reply. Server processes: {replicas}.")
    env = {"PROVIDER": "openai", "OPENAI_API_KEY": "none"}
    with (
        model_server(answer, seconds) as url,
        room(replicas, OPENAI_BASE_URL=url, **env) as at,
    ):
        projector = await at.projector()
        await round_of(2 * replicas, 0)  # The first visit pays for the imports.
        alone, _ = await round_of(1, 0)
        print(f"    1 student: p95 {alone:.2f} s")
        for count, spread in ((30, GAP_SECONDS), (30, 0), (100, GAP_SECONDS)):
            p95, cost = await round_of(count, spread)
            how = f"spread over {spread} s" if spread else "all in the same instant"
            print(
                f"  {count:3} students, {how}: p95 {p95:.2f} s, {p95 / alone:.1f} "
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
    return sum(
        'class="turn question"' in html and reply in html
        for html in student.screen.values()
    )


async def on_local_model(
    count: int, act: Callable[[Student, int], Awaitable[None]]
) -> list[float]:
    """Each student's time. The server is new, so its cache of answers starts empty."""

    async def timed(student: Student, n: int) -> float:
        await act(student, n)
        return time.perf_counter() - start

    with room(PROVIDER="local") as at:
        (first,) = (await at.fill(1)).values()
        await ask(first, "Hello.")  # This waits for the model to load.
        students = await at.fill(count)
        start = time.perf_counter()
        return await asyncio.gather(
            *(timed(student, n) for n, student in enumerate(students.values()))
        )


async def press_play(student: Student, _: int) -> None:
    await student.press("Play the Secret Code")
    await student.until(lambda: student.count('class="verdict"') == 2)


async def ask(student: Student, question: str) -> None:
    await student.say(question)
    await student.until(
        lambda: (
            student.count('class="receipt"') == 2 and student.count(escape(question))
        )
    )


async def main(parts: list[str]) -> None:
    if "crowd" in parts:
        await crowd(REPLY_SECONDS, 1)
    if "replicas" in parts:
        await crowd(REPLY_SECONDS, 2)
    if {"local", "questions"} & set(parts):
        fetch_model()
    if "local" in parts:
        alone, together = [
            max(await on_local_model(count, press_play)) for count in (1, 30)
        ]
        print(
            f"The script on the local model: {alone:.1f} s alone, {together:.1f} s "
            f"for 30, {together / alone:.2f} times"
        )
    if "questions" in parts:
        questions = fillers(30, [])
        waits = await on_local_model(30, lambda student, n: ask(student, questions[n]))
        first, median, last = min(waits), statistics.median(waits), max(waits)
        print(
            f"30 different questions: the first in {first:.1f} s, half in "
            f"{median:.0f} s, all in {last:.0f} s"
        )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ["crowd", "replicas", "local", "questions"]))
