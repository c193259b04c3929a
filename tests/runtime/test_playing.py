"""One player for scripts and demos. Its place is worked out from the chat."""

from dataclasses import replace

import pytest

from memory.config import load_config
from memory.runtime import demos, playing
from memory.runtime.script import Script, load_script
from memory.settings import Settings
from tests.support.fakes import lines, sent
from tests.support.workspaces import open_workspace, settled, tell

SECRET_CODE = load_script("secret_code")


def script_of(*said, **pinned):
    return Script("Mine", "", said, pinned)


def clicks(workspace, script, count, lanes=None):
    for _ in range(count):
        playing.play_line(lanes or workspace.single, script)
        settled(workspace)
    return workspace


def played(demo):
    guest = open_workspace(load_config(), "guest")
    guest.chat.change(demo.pin(Settings()))
    return clicks(guest, demo, len(demo.lines))


def requests(workspace):
    calls = (logged.call.context for logged in workspace.chat.history.calls)
    return [context.request() for context in calls]


@pytest.fixture
def workspace():
    return open_workspace(load_config())


def test_a_demo_does_all_that_the_user_did(workspace):
    workspace.chat.change(
        Settings(max_turns=None, max_tokens=150, instructions='A "b"')
    )
    workspace.use_code("def choose(turns, question):\n    return turns[:1]\n")
    tell(workspace, "I live in Ghent.\nZoë", "Hi.", "/strategy mine", "Where?")
    workspace.chat.change(
        replace(workspace.chat.settings, strategy="trim", max_turns=0, max_tokens=None)
    )
    tell(workspace, "/again", "/strategy full")
    demo = demos.record(workspace.chat.history, workspace.chat.settings, "", "Ghent")
    guest = played(demos.from_file(demos.to_file(demo).encode("utf-16")))
    assert requests(guest) == requests(workspace)
    assert guest.chat.settings == workspace.chat.settings
    assert (playing.place(guest.single, demo), lines(guest.store)) == (
        len(demo.lines),
        [],
    )


def test_a_demo_of_a_script_learns_what_the_script_did(workspace):
    clicks(workspace, SECRET_CODE, 4)
    demo = demos.record(workspace.chat.history, workspace.chat.settings, "", "")
    assert requests(played(demo)) == requests(workspace)


def test_going_back_past_a_switch_skips_no_line(workspace):
    demo = script_of("One.", "Two.", "/strategy none", "Three.")
    tell(clicks(workspace, demo, 4), "/undo", "/undo")
    assert playing.place(workspace.single, demo) == 1
    exchanges = clicks(workspace, demo, 3).chat.history.exchanges
    assert [(each.turn.question, each.settings.strategy) for each in exchanges] == [
        ("One.", "trim"),
        ("Two.", "trim"),
        ("Three.", "none"),
    ]


def test_a_scripts_facts_outlast_its_own_reset_and_never_reach_the_store(workspace):
    tell(workspace, "My name is Zoe.", "/reset")
    script = script_of("I live in Ghent.", "/reset", "Hi.", "Where?")
    workspace.chat.change(script.pin(workspace.chat.settings))  # As Play does.
    clicks(workspace, script, 3)
    request = sent(workspace.chat.history.exchanges[-1])
    assert (workspace.single.said, "Ghent" in request) == (["Hi.", "Where?"], True)
    assert ("Zoe" in request, lines(workspace.store)) == (False, ["name: Zoe"])


def test_the_students_own_line_gets_both_sets_of_facts_and_can_forget_either(workspace):
    lanes = workspace.compare

    def facts_sent(line):
        last = tell(workspace, line, lanes=lanes).compare.leader.history.exchanges[-1]
        return [fact.value for fact in last.selection.sent]

    facts_sent("My name is Zoe.")
    clicks(workspace, script_of("My name is Alex and I'm vegan."), 1, lanes)
    assert facts_sent("Forget my diet.") == ["Zoe", "vegan"]
    assert facts_sent("And now?") == ["Zoe"]


def test_a_script_that_opens_like_the_last_one_plays_from_its_start(workspace):
    for script in (
        script_of("One.", "Two."),
        script_of("One.", "Two.", "Three.", max_turns=0),
    ):
        playing.play(workspace.compare, script, 9)
        settled(workspace)
    exchanges = workspace.compare.leader.history.exchanges
    assert [each.settings.max_turns for each in exchanges] == [0, 0, 0]


def test_after_a_restart_play_keeps_its_place_and_the_lines_that_were_set_aside(
    workspace,
):
    tell(workspace, "Mine.", lanes=workspace.overview)
    playing.play(workspace.overview, SECRET_CODE, 2)
    again = open_workspace(settled(workspace).config)
    assert playing.place(again.overview, SECRET_CODE) == 2
    for _ in range(2):
        playing.play(again.overview, SECRET_CODE, 9)
        settled(again)
    again.overview.bring_back()
    assert again.overview.said == ["Mine."]
