import io
from dataclasses import replace

from memory.activities.course.cells import Step
from memory.activities.course.running import run_step
from memory.cli.main import main
from memory.config import load_config
from memory.conversation import Conversation
from memory.history import History
from memory.runtime.jobs import Live
from memory.runtime.lanes import Lanes
from memory.runtime.worker import Worker
from memory.settings import Settings
from tests.support.fakes import FAIL, Fake, chat_with, lines, sent, tagged
from tests.support.workspaces import open_workspace, tell


def questions(worker):
    assert worker.wait(10)
    return [turn.question for turn in worker.conversation.history.transcript]


def held_half_way(store=None):
    worker = Worker(chat_with(store=store))
    worker.conversation.responder.may_finish.clear()
    worker.send("My name is Bo.")
    assert worker.conversation.responder.started.wait(10)
    return worker, worker.conversation.responder


def test_messages_are_answered_in_order():
    worker = Worker(chat_with())
    for line in tagged(20):
        worker.send(line)
    assert questions(worker) == tagged(20)


def test_a_switch_during_a_reply_leaves_one_whole_turn():
    worker, fake = held_half_way()
    worker.change(
        replace(worker.conversation.settings, strategy="summarize", max_turns=0)
    )
    fake.may_finish.set()
    assert questions(worker) == ["My name is Bo."]
    assert worker.conversation.history.exchanges[0].settings.strategy == "trim"
    assert len(fake.calls("summary")) == 1


def test_a_switch_to_summarize_starts_a_job_only_if_a_turn_is_waiting(monkeypatch):
    worker, jobs = Worker(chat_with()), []
    worker.send("My name is Bo.")
    assert worker.wait(10)
    monkeypatch.setattr(worker, "submit", jobs.append)
    for max_turns, expected in ((1, 0), (0, 1)):
        worker.change(Settings(strategy="trim"))
        worker.change(Settings(strategy="summarize", max_turns=max_turns))
        assert len(jobs) == expected


def test_a_reset_discards_what_is_in_flight(store):
    worker, fake = held_half_way(store)
    worker.send("Queued.")
    worker.reset()
    assert not worker.busy
    fake.may_finish.set()
    worker.send("Fresh.")
    assert (questions(worker), lines(store)) == (["Fresh."], [])


def test_a_failure_keeps_the_text_and_those_behind_it():
    worker, fake = held_half_way()
    fake.next["reply"].append(FAIL)
    worker.send("Second.")
    fake.may_finish.set()
    assert questions(worker) == []
    assert (worker.error, [job.text for job in worker.unsent]) == (
        "It timed out.",
        ["My name is Bo.", "Second."],
    )
    worker.retry()
    assert (questions(worker), worker.error) == (["My name is Bo.", "Second."], "")


def test_choosing_another_responder_ends_the_wait_for_a_download():
    class Downloading(Fake):
        preparing = True

    worker = Worker(chat_with(Downloading()))
    worker.send("Hi.")
    worker.conversation.responder = Fake()
    assert questions(worker) == ["Hi."]


def two_lanes(store, **home):
    learned = []
    lanes = Lanes(Worker(chat_with(store=store, **home)), learned.append)
    lanes.become((History(), Settings(strategy=name)) for name in ("trim", "full"))
    return lanes, learned


def test_a_message_to_several_lanes_is_learned_from_once(store):
    lanes, learned = two_lanes(store)
    lanes.send("I live in Ghent.")
    lanes.send("I live in Porto.")
    assert [len(questions(worker)) for worker in lanes.workers] == [2, 2]
    assert (len(learned), lines(store), len(store.load()[0].history)) == (
        2,
        ["city: Porto"],
        1,
    )
    assert all(
        "Porto" not in sent(w.conversation.history.exchanges[0]) for w in lanes.workers
    )


def test_a_scripts_facts_are_sent_in_its_lanes_and_never_stored(store):
    lanes, _ = two_lanes(store)

    def request_for(line, **how):
        lanes.send(line, **how)
        assert all(map(questions, lanes.workers))
        notes = lanes.workers[1].conversation.history.exchanges[-1].call.context.notes
        return " ".join(note.text for note in notes if note.source == "facts")

    request_for("My name is Zoe.")
    request_for("My name is Alex and I'm vegan.", scripted=True)
    theirs = request_for("Who am I?", scripted=True)
    assert "Alex" in theirs
    assert "vegan" in theirs
    assert "Zoe" not in theirs
    mine = request_for("What shall I cook?")
    assert "Zoe" in mine
    assert "vegan" in mine
    assert "Alex" not in mine
    request_for("Forget my diet.")
    assert "vegan" not in request_for("And now?")
    request_for("I live in Ghent.", scripted=True)
    lanes.restart()
    assert "Ghent" not in request_for("Where am I?")
    assert lines(store) == ["name: Zoe"]


def test_one_lane_can_fail_and_catch_up_without_hearing_the_other(store):
    lanes, _ = two_lanes(store)
    good, bad = lanes.workers
    good.conversation.responder, bad.conversation.responder = Fake(), Fake()
    good.conversation.responder.next["reply"].append("Only for the first lane.")
    bad.conversation.responder.next["reply"].append(FAIL)
    lanes.send("One.")
    assert (questions(good), questions(bad)) == (["One."], [])
    lanes.send("Two.")
    assert questions(good) == questions(bad) == ["One.", "Two."]
    assert "first lane" not in sent(bad.conversation.history.exchanges[-1])


def test_nothing_is_learned_when_every_lane_fails(store):
    lanes, _ = two_lanes(store)
    lanes.home.conversation.responder.next["reply"].extend([FAIL, FAIL])
    lanes.send("My name is Bo.")
    assert ([questions(worker) for worker in lanes.workers], lines(store)) == (
        [[], []],
        [],
    )


def test_the_app_the_terminal_and_the_lessons_all_call_send(monkeypatch):

    heard, send = [], Conversation.send

    def spy(chat, text, *args, **options):
        heard.append(text)
        return send(chat, text, *args, **options)

    monkeypatch.setattr(Conversation, "send", spy)
    workspace = tell(open_workspace(load_config()), "chat")
    tell(workspace, "lanes", lanes=workspace.compare)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"terminal")))
    main(["chat"])
    run_step(Step(title="T", say=("lesson",)), chat_with(), Live())
    assert heard == ["chat", "lanes", "lanes", "terminal", "lesson"]
