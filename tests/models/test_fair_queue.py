"""Who has the local model, and when."""

import threading
import time
from queue import Empty, Queue

import pytest

from memory.models import fair_queue
from memory.models.caller import Caller, ignore
from memory.models.fair_queue import FairQueue, Request
from memory.models.local.slots import Owner, Slots
from memory.models.reuse import SharedAnswers


class Model:
    """Each piece of work runs until the test ends it."""

    def __init__(self, at_once, quiet=0):
        self.queue, self._started, self._ends = FairQueue(at_once, quiet), Queue(), {}

    def work(self, name):
        self._ends[name] = threading.Event()
        return lambda: (self._started.put(name), self._ends[name].wait(10))

    def ask(self, name, share=0, is_awaited=lambda: True):
        self.queue.submit(Request(self.work(name), share, name[0], is_awaited))

    def end(self, name):
        self._ends[name].set()

    def starts(self, *names):
        assert {self._started.get(timeout=10) for _ in names} == set(names)
        with pytest.raises(Empty):
            self._started.get(timeout=0.02)


def test_students_take_turns():
    model = Model(at_once=1)
    for name in ("a1", "a2", "a3", "b1", "c1", "b2"):
        model.ask(name)
    for name in ("a1", "b1", "c1", "a2", "b2", "a3"):
        model.starts(name)
        model.end(name)


def test_requests_run_together_as_far_as_the_places_and_the_cache_allow():
    model = Model(at_once=3)
    for name, share in [("a", 0.5), ("b", 0.4), ("c", 0.4), ("d", 0), ("e", 0)]:
        model.ask(name, share)
    model.starts("a", "b")
    model.end("a")
    model.starts("c", "d")
    model.end("b")
    model.starts("e")


def test_a_reply_goes_ahead_of_work_until_somebody_waits_for_that_too():
    model, waiting = Model(at_once=3), []
    model.ask("a reply")
    model.ask("learning", is_awaited=lambda: bool(waiting))
    model.ask("summary", is_awaited=lambda: False)
    model.ask("b reply")
    model.starts("a reply", "b reply")
    waiting.append("the next message")
    model.end("a reply")
    model.starts("learning")
    model.end("b reply")
    model.end("learning")
    model.starts("summary")


def test_a_busy_class_does_not_put_off_learning_for_ever(monkeypatch):
    model = Model(at_once=3)
    model.ask("a")
    model.ask("learning", is_awaited=lambda: False)
    model.starts("a")
    monkeypatch.setattr(fair_queue, "PATIENCE", 0)
    model.ask("b")
    model.starts("learning", "b")


def test_reading_ahead_gives_way_to_a_reply_and_can_be_dropped():
    model = Model(at_once=3)
    model.queue.when_idle("chat", map(model.work, ["one", "two", "three"]))
    model.starts("one")
    model.ask("reply")
    model.starts("reply")
    model.end("one")
    model.starts()
    model.end("reply")
    model.starts("two")
    model.queue.drop_idle_work()
    model.end("two")
    model.starts()


def test_reading_ahead_does_not_slip_in_between_two_requests():
    model = Model(at_once=3, quiet=60)
    model.queue.when_idle("chat", map(model.work, ["ahead"]))
    for name in ("first", "second"):
        model.ask(name)
        model.starts(name)
        model.end(name)
    model.starts()


def test_a_student_sees_their_place_even_for_an_answer_that_is_shared():
    answers, model, threads = SharedAnswers(), Model(at_once=1), []
    answers.queue = model.queue
    model.ask("ann's first")

    def ask(who, request):
        caller = Caller(user=who, is_public=True)
        answers.read(request, lambda: (piece for piece in request), ignore, caller)

    for who, request in [("a", "x"), ("b", "y"), ("c", "z"), ("d", "z")]:
        threads.append(threading.Thread(target=ask, args=(who, request)))
        threads[-1].start()
        while not answers.place_of(who):
            time.sleep(0.001)
    assert [answers.place_of(who) for who in "bcdae"] == [1, 2, 2, 3, 0]
    model.end("ann's first")
    for thread in threads:
        thread.join()


@pytest.mark.parametrize(("group", "is_shared"), [("chat", False), ("judge", True)])
def test_only_the_judge_waits_for_a_slot_that_is_in_use(group, is_shared):
    slots, owner = Slots(), Owner(group, "name")
    with slots.take(owner, (1, 2)) as first, slots.take(owner, (1, 2, 3)) as second:
        assert (first == second) == is_shared
