"""Messages on their way: their order, a failure, and the one outbox."""

import io
import threading
import time

import pytest

from memory.activities.course import results
from memory.activities.course.cells import Step
from memory.cli.main import main
from memory.config import load_config
from memory.conversation import Conversation
from memory.runtime.workspace import Workspace
from memory.settings import Settings
from tests.support.fakes import FAIL, Fake, lines, sent, tagged
from tests.support.workspaces import open_workspace, said, settled, tell, unsent


@pytest.fixture
def workspace(store):
    fake = Fake()
    return Workspace(load_config(), store, lambda _: fake)


def held_half_way(workspace, *later):
    fake = workspace.responder
    fake.may_finish.clear()
    for text in ("My name is Bo.", *later):
        workspace.say(text)
    assert fake.started.wait(10)
    return fake


def questions(lanes):
    return [[turn.question for turn in w.history.transcript] for w in lanes.workers]


def test_messages_are_answered_in_order(workspace):
    for line in tagged(20):
        workspace.say(line)
    assert said(settled(workspace)) == tagged(20)


def test_a_switch_during_a_reply_leaves_one_whole_turn(workspace):
    fake = held_half_way(workspace)
    workspace.chat.change(Settings(strategy="summarize", max_turns=0))
    fake.may_finish.set()
    (exchange,) = settled(workspace).chat.history.exchanges
    assert (exchange.settings.strategy, len(fake.calls("summary"))) == ("trim", 1)


def test_a_switch_to_summarize_starts_a_job_only_if_a_turn_is_waiting(
    workspace, monkeypatch
):
    worker, jobs = tell(workspace, "Hello.").chat, []
    monkeypatch.setattr(worker, "submit", jobs.append)
    for max_turns, expected in ((1, 0), (0, 1)):
        worker.change(Settings(strategy="trim"))
        worker.change(Settings(strategy="summarize", max_turns=max_turns))
        assert len(jobs) == expected


def test_clearing_the_chat_stops_the_reply_and_keeps_what_was_not_sent(workspace):
    fake = held_half_way(workspace, "Queued.", "/reset")
    fake.may_finish.set()
    tell(workspace, "Fresh.")
    assert (said(workspace), lines(workspace.store)) == (["Fresh."], [])
    assert unsent(workspace.single) == ["My name is Bo.", "Queued."]


def test_a_failure_keeps_the_text_and_those_behind_it(workspace):
    fake = held_half_way(workspace, "Second.", "/undo")
    fake.next["reply"].append(FAIL)
    fake.may_finish.set()
    assert settled(workspace).chat.error == "It timed out."
    assert unsent(workspace.single) == ["My name is Bo.", "Second."]
    workspace.single.send_again(workspace.single.unsent)
    assert said(settled(workspace)) == ["My name is Bo.", "Second."]
    assert (workspace.chat.error, workspace.single.unsent) == ("", [])


@pytest.mark.parametrize("count", [1, 3])
def test_discard_removes_what_it_names_and_sends_nothing(workspace, count):
    fake = held_half_way(workspace, "Two.", "Three.")
    workspace.single.stop()
    fake.may_finish.set()
    workspace.single.discard(workspace.single.unsent[:count])
    assert said(settled(workspace)) == lines(workspace.store) == []
    assert unsent(workspace.single) == ["Two.", "Three."][count - 1 :]


@pytest.mark.parametrize(("command", "turns"), [("/undo", 1), ("/again", 2)])
def test_after_a_failure_both_buttons_are_about_the_failed_message(
    workspace, command, turns
):
    tell(workspace, "One.").responder.next["reply"].append(FAIL)
    tell(workspace, "Two.", command)
    assert said(workspace) == ["One.", "Two."][:turns]
    assert (workspace.single.unsent, workspace.chat.error) == ([], "")


def test_clearing_the_chat_just_after_a_reply_waits_for_its_facts(
    workspace, monkeypatch
):
    update, is_storing = workspace.store.update, threading.Event()

    def slowly(*args, **options):
        is_storing.set()
        time.sleep(0.05)
        return update(*args, **options)

    monkeypatch.setattr(workspace.store, "update", slowly)
    workspace.say("My name is Bo.")
    assert is_storing.wait(10)
    workspace.single.restart()
    assert (said(workspace), lines(workspace.store)) == ([], ["name: Bo"])


def test_choosing_another_responder_ends_the_wait_for_a_download(workspace):
    class Downloading(Fake):
        preparing = True

    workspace.chat.conversation.use(Downloading())
    workspace.say("Hi.")
    workspace.chat.conversation.use(Fake())
    assert said(settled(workspace)) == ["Hi."]


def test_a_message_to_several_lanes_is_learned_from_once(workspace):
    lanes = workspace.compare
    for text in ("I live in Ghent.", "I live in Porto."):
        lanes.send(text)
    (fact,) = settled(workspace).store.load()
    assert (fact.value, len(fact.history)) == ("Porto", 1)
    first, second = (worker.history.exchanges for worker in lanes.workers)
    assert [e.selection for e in first] == [e.selection for e in second]
    assert [e.learned for e in first] == [e.learned for e in second]


def test_one_lane_can_fail_and_catch_up_without_the_others_replies(workspace):
    lanes = workspace.compare
    good, bad = (worker.conversation for worker in lanes.workers)
    good.use(Fake()), bad.use(Fake())
    good.responder.next["reply"].append("Only for the first lane.")
    bad.responder.next["reply"] += [FAIL, FAIL]
    tell(workspace, "One.", "Two.", "/undo", lanes=lanes)
    assert (questions(lanes), lanes.unsent) == ([["One."], []], [])
    tell(workspace, "Three.", lanes=lanes)
    assert questions(lanes) == [["One.", "Three."]] * 2
    assert "first lane" not in sent(bad.history.exchanges[-1])


def test_a_message_that_fails_in_every_lane_teaches_nothing_and_blocks_nothing(
    workspace,
):
    workspace.responder.next["reply"] += [FAIL, FAIL]
    tell(workspace, "My name is Bo.", "Hello.", lanes=workspace.compare)
    assert (questions(workspace.compare), lines(workspace.store)) == (
        [["Hello."]] * 2,
        [],
    )
    assert unsent(workspace.compare) == ["My name is Bo."]


def test_the_app_the_terminal_and_the_lessons_all_call_send(monkeypatch):
    texts, send = [], Conversation.send

    def spy(chat, text, *args, **options):
        texts.append(text)
        return send(chat, text, *args, **options)

    monkeypatch.setattr(Conversation, "send", spy)
    workspace = tell(open_workspace(load_config()), "chat")
    tell(workspace, "lanes", lanes=workspace.compare)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"terminal")))
    main(["chat"])
    results.run(Step(title="T", say=("lesson",)))
    assert texts == ["chat", "lanes", "lanes", "terminal", "lesson"]
