"""Messages on their way: their order, a failure, and the one outbox."""

import threading
import time

import pytest

from memory.config import load_config
from memory.runtime import saying, turns
from memory.runtime.jobs import FIRST_LANE
from memory.runtime.workspace import Workspace
from memory.settings import Settings
from tests.support.fakes import FAIL, Fake, lines, tagged
from tests.support.workspaces import said, settled, tell, unsent


@pytest.fixture
def workspace(store):
    fake = Fake()
    return Workspace(load_config(), store, lambda _: fake)


def held_half_way(workspace, *later):
    fake = workspace.responder
    fake.may_finish.clear()
    for text in ("My name is Bo.", *later):
        saying.say(workspace, text)
    assert fake.started.wait(10)
    return fake


def test_messages_are_answered_in_order(workspace):
    for line in tagged(20):
        saying.say(workspace, line)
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
    assert unsent(workspace) == ["My name is Bo.", "Queued."]


def test_a_failure_keeps_the_text_and_those_behind_it(workspace):
    fake = held_half_way(workspace, "Second.", "/undo")
    fake.next["reply"].append(FAIL)
    fake.may_finish.set()
    assert settled(workspace).chat.error == "It timed out."
    assert unsent(workspace) == ["My name is Bo.", "Second."]
    turns.send_again(workspace.chat, workspace.chat.unsent, FIRST_LANE)
    assert said(settled(workspace)) == ["My name is Bo.", "Second."]
    assert (workspace.chat.error, workspace.chat.unsent) == ("", [])


@pytest.mark.parametrize("count", [1, 3])
def test_discard_removes_what_it_names_and_sends_nothing(workspace, count):
    fake = held_half_way(workspace, "Two.", "Three.")
    workspace.chat.stop()
    fake.may_finish.set()
    workspace.chat.discard(workspace.chat.unsent[:count])
    assert said(settled(workspace)) == lines(workspace.store) == []
    assert unsent(workspace) == ["Two.", "Three."][count - 1 :]


@pytest.mark.parametrize(("command", "turns"), [("/undo", 1), ("/again", 2)])
def test_after_a_failure_both_buttons_are_about_the_failed_message(
    workspace, command, turns
):
    tell(workspace, "One.").responder.next["reply"].append(FAIL)
    tell(workspace, "Two.", command)
    assert said(workspace) == ["One.", "Two."][:turns]
    assert (workspace.chat.unsent, workspace.chat.error) == ([], "")


def test_clearing_the_chat_just_after_a_reply_waits_for_its_facts(
    workspace, monkeypatch
):
    update, is_storing = workspace.store.update, threading.Event()

    def slowly(*args, **options):
        is_storing.set()
        time.sleep(0.05)
        return update(*args, **options)

    monkeypatch.setattr(workspace.store, "update", slowly)
    saying.say(workspace, "My name is Bo.")
    assert is_storing.wait(10)
    workspace.clear_chat()
    assert (said(workspace), lines(workspace.store)) == ([], ["name: Bo"])


def test_choosing_another_responder_ends_the_wait_for_a_download(workspace):
    class Downloading(Fake):
        preparing = True

    workspace.chat.use(Downloading())
    saying.say(workspace, "Hi.")
    workspace.chat.use(Fake())
    assert said(settled(workspace)) == ["Hi."]
