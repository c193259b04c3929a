"""A script or a demo plays in a session of its own, on a scratch store."""

from dataclasses import replace

import pytest

from memory.config import load_config
from memory.runtime import demos, playing
from memory.runtime.jobs import ALL_LANES, FIRST_LANE
from memory.runtime.script import Script, load_script
from memory.settings import Settings
from tests.support.fakes import FAIL, Fake, lines, sent, tagged
from tests.support.workspaces import (
    everything_in,
    open_workspace,
    said,
    settled,
    tell,
    unsent,
    use,
)

SECRET_CODE = load_script("secret_code")


def script_of(*said, **pinned):
    return Script("Mine", "", said, pinned)


def clicks(workspace, script, count):
    for _ in range(count):
        playing.play(workspace, script, 1, FIRST_LANE, [script.pin(Settings())])
        settled(workspace)
    return workspace


def played(demo):
    guest = open_workspace(load_config(), "guest")
    playing.play(guest, demo, 200, FIRST_LANE, [demo.pin(Settings())])
    return settled(guest)


def demo_of(workspace):
    demo = demos.record(workspace.chat.states()[0], "", "")
    return demos.from_file(demos.to_file(demo).encode("utf-16"))


def requests(workspace):
    calls = (logged.call.context for logged in workspace.chat.history.calls)
    return [context.request() for context in calls]


def titles(workspace):
    return sorted(info.title for info in workspace.saving.session_store.infos())


@pytest.fixture
def workspace():
    return open_workspace(load_config())


def test_a_demo_does_all_that_the_user_did(workspace):
    chat = workspace.chat
    chat.change(Settings(max_turns=None, max_tokens=150, instructions='A "b"'))
    workspace.use_code("def choose(turns, question):\n    return turns[:1]\n")
    tell(workspace, "I live in Ghent.\nZoë", "Hi.", "/strategy mine", "Where?")
    chat.change(replace(chat.settings, strategy="trim", max_turns=0, max_tokens=None))
    tell(workspace, "/again", "/note Ask twice", "/again", "/use instructions=B+%26+c")
    guest = played(demo := demo_of(tell(workspace, "/strategy full", "Last.")))
    assert requests(guest) == requests(workspace)
    assert guest.chat.settings == chat.settings
    assert playing.place(guest.chat, demo) == len(demo.lines)
    assert lines(guest.own_store) == []


def test_a_demo_keeps_the_order_of_switches_and_an_edit_of_the_summary(workspace):
    tell(workspace, "The code is 4471.", *tagged(2))
    for values in ({"max_turns": 1}, {"max_turns": 0}, {"strategy": "summarize"}):
        workspace.chat.change(replace(workspace.chat.settings, **values))
    tell(settled(workspace), "/summary The code is 9000.", "What is the code?")
    demo = demo_of(open_workspace(workspace.config))
    assert demo.lines[3:6] == (
        "/use max_turns=0",
        "/strategy summarize",
        "/summary The code is 9000.",
    )
    assert requests(played(demo)) == requests(workspace)


def test_a_demo_of_a_chat_with_no_record_finds_its_switches(workspace):
    tell(workspace, "One.", "/strategy none", "Two.", "/strategy full", "/again")
    workspace.chat.actions = ()
    assert requests(played(demo_of(workspace))) == requests(workspace)


def test_going_back_past_a_switch_skips_no_line(workspace):
    demo = script_of("One.", "Two.", "/strategy none", "Three.")
    tell(clicks(workspace, demo, 4), "/undo", "/undo")
    assert playing.place(workspace.chat, demo) == 1
    exchanges = clicks(workspace, demo, 3).chat.history.exchanges
    assert [(each.turn.question, each.settings.strategy) for each in exchanges] == [
        ("One.", "trim"),
        ("Two.", "trim"),
        ("Three.", "none"),
    ]


def test_a_script_sees_none_of_the_users_facts_and_leaves_none(workspace):
    tell(workspace, "My name is Lucia.", "/use max_turns=5")
    script = script_of("I live in Ghent.", "/reset", "Hi.", "Where?")
    request = sent(clicks(workspace, script, 3).chat.history.exchanges[-1])
    assert (said(workspace), "Ghent" in request) == (["Hi.", "Where?"], True)
    assert ("Lucia" in request, lines(workspace.own_store)) == (False, ["name: Lucia"])

    workspace.leave_script()
    assert (said(workspace), workspace.chat.settings.max_turns) == (
        ["My name is Lucia."],
        5,
    )
    assert lines(workspace.store) == ["name: Lucia"]
    assert titles(workspace) == ["My name is Lucia."]


def test_after_a_restart_a_script_keeps_its_place_its_facts_and_the_way_back(workspace):
    clicks(tell(workspace, "Mine."), SECRET_CODE, 2)
    again = open_workspace(workspace.config)
    assert playing.place(again.chat, SECRET_CODE) == 2
    assert lines(again.store) == ["name: Alex"]
    clicks(again, SECRET_CODE, 7).leave_script()
    assert (said(again), titles(again)) == (["Mine."], ["Mine."])


def test_a_scripts_session_is_kept_if_the_user_typed_in_it(workspace):
    tell(clicks(workspace, SECRET_CODE, 1), "I live in Oslo.").leave_script()
    (info,) = workspace.saving.session_store.infos()
    assert lines(workspace.store) == []
    workspace.saving.resume(info.id)
    assert lines(workspace.store) == ["name: Alex", "city: Oslo"]
    assert "Nothing of it can be kept" in tell(workspace, "/close").chat.notice


def test_a_line_that_fails_is_played_by_the_next_click(workspace):
    clicks(use(workspace, Fake()), SECRET_CODE, 1).responder.next["reply"].append(FAIL)
    playing.play(workspace, SECRET_CODE, 9, FIRST_LANE, [])
    assert playing.place(settled(workspace).chat, SECRET_CODE) == 1
    assert said(clicks(workspace, SECRET_CODE, 3)) == list(SECRET_CODE.lines)


@pytest.mark.parametrize("mishap", ["failure", "stop", "take back"])
def test_tomorrow_keeps_the_scripts_facts_whatever_becomes_of_its_reply(
    workspace, mishap
):
    model = clicks(use(workspace, Fake()), SECRET_CODE, 4).responder
    if mishap == "failure":
        model.next["reply"] += [FAIL, FAIL]
    elif mishap == "stop":
        model.may_finish.clear()
    playing.come_back_tomorrow(workspace, ALL_LANES)
    if mishap == "stop":
        workspace.stop()
        model.may_finish.set()
    elif mishap == "take back":
        tell(settled(workspace), "/undo")
    again = open_workspace(settled(workspace).config)
    assert (said(again), lines(again.store)) == ([], ["name: Alex"])
    assert unsent(again) == ([] if mishap == "take back" else ["What is my name?"])
    assert "Alex" in sent(tell(again, "What is my name?").chat.history.exchanges[0])


def test_tomorrow_keeps_the_users_own_chat_as_a_session(workspace):
    playing.come_back_tomorrow(tell(workspace, "My name is Bo."), ALL_LANES)
    assert "Bo" in sent(settled(workspace).chat.history.exchanges[0])
    assert titles(workspace) == ["My name is Bo.", "What is my name?"]


def test_an_erase_reaches_a_scripts_session_and_the_users_own_store(workspace):
    tell(workspace, "I live in Brindle.")
    demo = Script("About Brindle", "", ("My name is Brindle.",), {})
    tell(clicks(workspace, demo, 1), "/use instructions=Say+Brindle", "/erase Brindle")
    assert "Brindle" not in everything_in(workspace.config)
    assert lines(workspace.own_store) == ["city: [erased]"]
