"""formats/released/home.zip is a MEMORY_HOME that commit 43fe3db wrote, with one of
everything that it stores. It must always open whole.
"""

import zipfile
from dataclasses import replace

import pytest

from memory.activities.course.loading import load_lessons, read_lesson
from memory.activities.course.workbook import Workbook
from memory.activities.room.board import Board
from memory.activities.room.standings import Standings
from memory.config import load_config
from memory.labs.case_review import keeping as case_keeping
from memory.labs.case_review.case import load_cases
from memory.labs.case_review.runner import Plan, ReviewRunner
from memory.labs.replay import keeping as replay_keeping
from memory.labs.replay.player import Player
from memory.runtime import demos, own_code
from memory.runtime.classroom.roll import Roll
from memory.runtime.worker import Worker
from memory.saving.storage.choice import storage_for
from memory.saving.work import Work
from tests.support import FORMATS
from tests.support.fakes import chat_with, lines
from tests.support.workspaces import open_workspace, said, tell, unsent


@pytest.fixture
def config():
    config = replace(load_config(), retention_hours=10**7, idle_minutes=10**9)
    with zipfile.ZipFile(FORMATS / "released" / "home.zip") as archive:
        archive.extractall(config.home)
    return config


def test_the_session_and_the_work_in_hand(config):
    workspace = open_workspace(config)
    learned = [exchange.learned for exchange in workspace.chat.history.exchanges]
    assert [each.words for each in learned[1].declined] == ["I'm tired"]
    assert (learned[2].edits[0].before.value, learned[4].erased) == (
        "Ghent",
        ("vegan",),
    )
    assert [fact.key for fact in workspace.store.load()] == ["city", "locker", "seat"]
    sessions = workspace.saving.session_store.infos()
    assert "My seat is 12C." in [info.opening for info in sessions]
    assert unsent(workspace) == [
        "Not sent yet.",
        "Nor this.",
    ]
    assert [edit.fact.line for edit in workspace.fact_review.held] == ["name: Wren"]
    assert workspace.work.get("code word") == "green-kite"
    assert (len(said(tell(workspace, "More."))), workspace.saving.problem) == (8, "")


def test_the_code_the_demo_and_its_file(config):
    work = open_workspace(config).work
    assert [code[-6:].strip() for code in own_code.versions(work)] == ["[-3:]", "s[:1]"]
    (demo,) = demos.saved(work).values()
    assert demo == demos.from_file((config.home / "demo.toml").read_bytes())
    assert (demo.title, len(demo.lines), work.get("name")) == ("The locker", 7, "Wren")


def test_the_lessons_and_the_work_on_them(config):
    for path in (config.home / "course").glob("*.toml"):
        cells = read_lesson(path.stem, path.read_bytes()).cells
        assert len(cells) == path.read_text("utf-8").count("[[cell]]\n")
    work, (lessons, _) = open_workspace(config).work, load_lessons(config.home)
    window, patterns, cost = (
        Workbook(lessons[name], work)
        for name in ("02-window", "06-patterns", "09-cost")
    )
    assert str(window.cells[0].result).startswith("You predicted No. Result: Yes.")
    assert window.cell(1).settings == {"max_turns": 5}
    assert (len(patterns.cells[6].answers), patterns.cells[6].revealed) == (6, True)
    assert cost.cells[0].result.answer == "summarize"
    assert len(Work(storage_for(config), "wren").done()) == 3


def test_the_replay_and_the_case_review(config):
    workspace, player = open_workspace(config), Player(Worker(chat_with()))
    replay_keeping.restore(player, workspace.work)
    assert player.recording.transcript[0].question == "My gate is B12."
    plan = Plan(*load_cases(config.home)[0].values())
    runner = ReviewRunner(plan, workspace.responder, workspace.work)
    case_keeping.restore(runner)
    assert (runner.review.ending, runner.is_approved) == ("finished", True)


def test_the_room(config):
    storage = storage_for(config)
    board, standings = Board(storage), Standings(storage)
    poll, invitation = board.news()
    assert (poll.answer, board.result().answer) == ("Yes", "Yes")
    assert (board.tally(), invitation.query) == ({"Yes": 1}, {"strategy": "full"})
    assert Roll(storage).students()["wren"].name == "Wren"
    assert sorted(each.guess for each in standings.mistakes()) == ["No", "trim"]
    assert standings.leaders("code")["wren"].tokens == 122
    assert "turns[-3:]" in standings.offers()["wren"]


def test_the_mem0_store(config):
    store = open_workspace(replace(config, store="mem0"), "mem").store
    assert lines(store) == ["city: Cusco", "allergy: kiwi"]
    assert store.load()[0].history[0].value == "Lima"
