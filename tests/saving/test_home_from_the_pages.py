"""formats/released/home-0ec22ae.zip is a MEMORY_HOME that the pages of commit 0ec22ae
wrote, with a session export and a demo file. It must always open whole.
"""

import zipfile
from dataclasses import replace

import pytest

from memory.activities.course.loading import load_lessons
from memory.activities.course.workbook import Workbook
from memory.activities.room.board import Board
from memory.config import load_config
from memory.labs.case_review import keeping as case_keeping
from memory.labs.case_review.case import load_cases
from memory.labs.case_review.runner import Plan, ReviewRunner
from memory.labs.replay import keeping as replay_keeping
from memory.labs.replay.player import Player
from memory.runtime import demos, own_code
from memory.runtime.classroom.roll import Roll
from memory.runtime.worker import Worker
from memory.saving import files, several_chats
from memory.saving.storage.choice import storage_for
from tests.support import FORMATS
from tests.support.fakes import chat_with, lines
from tests.support.workspaces import open_workspace, said, tell, unsent

USER = "be297aae9052c207db8cd264a8911c2c"
TURNS = {
    "chat": 7,
    "overview.0": 4,
    "overview.1": 4,
    "overview.earlier.0": 2,
    "overview.earlier.1": 2,
    "compare.0": 4,
    "compare.1": 4,
    "compare.2": 4,
}


@pytest.fixture
def config():
    # Long after its retention would have ended, nothing in it may be swept away.
    config = replace(load_config(), retention_hours=10**7, idle_minutes=10**9)
    with zipfile.ZipFile(FORMATS / "released" / "home-0ec22ae.zip") as archive:
        archive.extractall(config.home)
    return config


@pytest.fixture
def workspace(config, monkeypatch):
    monkeypatch.setattr(
        "memory.saving.session_store.SessionStore.end_of", lambda *_: float("inf")
    )
    return open_workspace(config, USER)


def turns_in(chats):
    return {name: len(chat.history.transcript) for name, chat in chats.items()}


def test_the_session_its_checkpoint_and_its_export(config, workspace):
    sessions = workspace.saving.session_store
    names = sorted(info.name for info in sessions.infos())
    assert names == [
        "Monday",
        "Monday (Compare)",
        "Monday (Overview)",
        "Monday (Overview, set aside)",
        "Monday at turn 15",
    ]
    assert turns_in(workspace.chats()) == {"chat": 7, "lane.1": 7, "lane.2": 7}
    name, chats = files.read_export((config.home / "session.json").read_bytes())
    assert (name, turns_in(chats)) == ("Monday", TURNS)
    history = workspace.chat.history
    assert history.exchanges[-1].replaced
    assert (history.task.phase, history.task.scratchpad) == (
        "review",
        ("Ask for photos",),
    )
    assert len(said(tell(workspace, "More."))) == 8


def test_each_other_chat_opens_whole_as_a_session_of_its_own(config, workspace):
    _, old = files.read_export((config.home / "session.json").read_bytes())
    assert "now on the Sessions page" in workspace.chat.notice
    infos = open_workspace(config, USER).saving.session_store.infos()
    ids = {info.name: info.id for info in infos}
    assert len(infos) == 5  # Opening it a second time adds no more.
    for group, page in several_chats.TITLES.items():
        if lanes := [old[name] for name in old if name.rpartition(".")[0] == group]:
            workspace.saving.resume(ids[f"Monday ({page})"])
            opened = [lane.history for lane in workspace.chat.lanes]
            assert opened == [lane.history for lane in lanes]
    workspace.saving.resume(ids["Monday (Overview)"])
    assert lines(workspace.store) == ["name: Alex"]


def test_the_facts_and_the_work_in_hand(workspace):
    assert lines(workspace.store) == [
        "locker: 14",
        "city: Porto",
        "name: Wren",
        "note: I am tired.",
        "job: nurse",
    ]
    assert [edit.fact.line for edit in workspace.fact_review.held] == ["diet: vegan"]
    assert unsent(workspace) == ["Not sent yet."]
    assert workspace.work.get("code word") == "green-kite"
    assert own_code.latest(workspace.work).endswith("turns[-3:]")


def test_close_and_take_back_know_what_the_old_session_stored(config, workspace):
    tell(workspace, "More.")
    again = tell(open_workspace(config, USER), "/close", "/keep none")
    assert "city: Ghent" in again.chat.notice
    assert not {"city: Porto", "name: Wren", "job: nurse"} & set(lines(again.store))


def test_the_demo_the_lesson_and_the_labs(config, workspace):
    work = workspace.work
    (demo,) = demos.saved(work).values()
    assert demo == demos.from_file((config.home / "demo.toml").read_bytes())
    lesson = Workbook(load_lessons(config.home)[0]["04-lasting"], work)
    assert str(lesson.cells[0].result).startswith("You predicted Yes.")

    player = Player(Worker(chat_with()))
    replay_keeping.restore(player, work)
    assert player.recording.sides == {"Marta": "assistant", "Tom": "user"}
    assert [each.text for each in player.recording.questions] == ["Which gate?"]

    plan = Plan(*load_cases(config.home)[0].values())
    runner = ReviewRunner(plan, workspace.responder, work)
    case_keeping.restore(runner)
    assert runner.review.ending == "finished"


def test_the_room(config):
    storage = storage_for(config)
    poll, invitation = Board(storage).news()
    assert (poll.question, invitation.page) == ("Will it?", "compare")
    assert Board(storage).tally() == {"No": 1}
    assert Roll(storage).students()["pupil"].name == "Pia"
