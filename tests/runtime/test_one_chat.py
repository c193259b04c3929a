"""One chat with one queue: its lanes, its snapshots, and what outlasts a stop."""

import threading
from dataclasses import replace

import pytest

from memory.activities.insight import cost
from memory.activities.insight.tracer import trace
from memory.config import load_config
from memory.errors import LabError
from memory.runtime import commands, playing, saying
from memory.runtime.jobs import ALL_LANES, View
from memory.runtime.script import load_script
from memory.settings import Settings
from tests.support.fakes import FAIL, Fake, chat_with, lines, say, sent, tagged
from tests.support.workspaces import (
    open_workspace,
    questions,
    said,
    settled,
    tell,
    unsent,
    use,
)

PAIR = [Settings(), Settings(strategy="summarize")]


@pytest.fixture
def workspace():
    return use(open_workspace(load_config()), Fake())


def total_calls(workspace):
    lanes = {str(n): lane.history for n, lane in enumerate(workspace.chat.lanes)}
    return cost.grand_total(cost.calls_table(lanes, {}))[0]


def test_a_lane_that_is_not_shown_calls_no_model_and_borrows_the_replies(workspace):
    tell(workspace, *tagged(5))
    assert len(workspace.responder.seen) == 5
    first, hidden = (lane.history for lane in workspace.chat.lanes)
    assert hidden.transcript == first.transcript
    assert {each.borrowed.strategy for each in hidden.exchanges} == {"trim"}

    tell(workspace, "And now?", view=ALL_LANES)
    last = workspace.chat.lanes[1].history.exchanges[-1]
    assert ("T1X" in sent(last), last.borrowed) == (True, None)


def test_a_new_lane_is_not_blamed_for_what_another_forgot(workspace):
    tell(workspace, *tagged(4))
    workspace.chat.add_lane(Settings(strategy="full"))
    assert set(trace(workspace.chat.lanes[2].history, "T1X", 9).values()) == {"unasked"}
    tell(workspace, "/again", view=ALL_LANES)
    assert trace(workspace.chat.lanes[2].history, "T1X", 1) == {4: "window"}


def test_each_lane_keeps_its_own_replies_over_a_restart(workspace):
    workspace.responder.next["reply"] += ["Red.", "Blue."]
    tell(tell(workspace, "A colour?", view=ALL_LANES), "Which was it?")
    replies = {lane.history.transcript[0].reply for lane in workspace.chat.lanes}
    assert replies == {"Red.", "Blue."}
    assert open_workspace(workspace.config).chats() == workspace.chats()


def test_a_message_to_several_lanes_is_learned_from_once(workspace):
    tell(workspace, "I live in Ghent.", "I live in Porto.", view=ALL_LANES)
    (fact,) = workspace.store.load()
    assert (fact.value, len(fact.history)) == ("Porto", 1)
    first, second = (lane.history.exchanges for lane in workspace.chat.lanes)
    assert [e.selection for e in first] == [e.selection for e in second]
    assert [e.learned for e in first] == [e.learned for e in second]


@pytest.mark.parametrize("failing", [0, 1])
def test_a_lane_that_fails_says_why_and_the_chat_goes_on(workspace, failing):
    workspace.chat.lanes[failing].use(bad := Fake())
    bad.next["reply"].append(FAIL)
    tell(workspace, "I live in Ghent.", "Two.", view=ALL_LANES)
    assert questions(workspace) == [["I live in Ghent.", "Two."]] * 2
    first, second = workspace.chat.lanes[failing].history.exchanges
    assert (first.borrowed.error, second.borrowed) == ("It timed out.", None)
    assert (lines(workspace.store), unsent(workspace)) == (["city: Ghent"], [])


def test_a_message_that_fails_in_every_lane_teaches_nothing(workspace):
    workspace.responder.next["reply"] += [FAIL, FAIL]
    tell(workspace, "My name is Bo.", "Hello.", view=ALL_LANES)
    assert (questions(workspace), lines(workspace.store)) == ([["Hello."]] * 2, [])
    assert unsent(workspace) == ["My name is Bo."]


def test_lanes_go_on_differing_only_where_the_user_chose(workspace):
    chat = workspace.chat
    chat.change(replace(chat.lanes[1].settings, max_turns=9), lane=1)
    tell(workspace, "/use instructions=Be+brief.&max_turns=1", "/strategy full")
    other = chat.lanes[1].settings
    assert (other.instructions, other.max_turns) == ("Be brief.", 9)
    assert other.strategy == "summarize"


def test_a_snapshot_never_changes_and_each_new_one_is_announced(workspace):
    before, heard = workspace.chat.snapshot, []
    with workspace.news.listening(lambda: heard.append(workspace.news.version)):
        after = tell(workspace, "Hello.").chat.snapshot
    assert (before.said, after.said) == ([], ["Hello."])
    assert before.version < after.version == heard[-1]
    assert workspace.chat.snapshot is after


def test_a_shared_call_is_counted_once_after_a_restart_and_a_take_back(server):
    workspace = open_workspace(config := load_config(server.env))
    playing.play(workspace, load_script("secret_code"), 9, ALL_LANES, PAIR)
    made = total_calls(settled(workspace))
    assert made == len(server.bodies)
    assert total_calls(again := open_workspace(config)) == made
    assert total_calls(tell(again, "/undo")) == made


def test_a_message_that_a_browser_sends_twice_arrives_once(workspace):
    for text, id in (("One.", "a"), ("Two.", "b"), ("/undo", "c")):
        saying.say(workspace, text, id=id)
        saying.say(workspace, text, id=id)
        workspace = open_workspace(settled(workspace).config)
        saying.say(workspace, text, id=id)
    assert said(settled(workspace)) == ["One."]


class SlowJudge(Fake):
    """It hangs on its first question about a message."""

    can_judge = can_extract = True

    def __init__(self):
        super().__init__()
        self.is_judging, self.may_judge = threading.Event(), threading.Event()

    def answer(self, context, on_text, caller=None):
        if context.purpose == "reply":
            return super().answer(context, on_text)
        self.is_judging.set()
        self.may_judge.wait(10)
        raise FAIL


@pytest.fixture
def learning(workspace):
    saying.say(use(workspace, judge := SlowJudge()), "I live in Ghent.")
    assert judge.is_judging.wait(10)
    yield workspace
    workspace.stop()
    judge.may_judge.set()


def test_learning_shows_while_it_runs_and_is_finished_after_a_restart(learning):
    assert learning.chat.snapshot.first.live.status.startswith("Looking for facts")
    again = settled(open_workspace(learning.config))
    assert (said(again), lines(again.store)) == (["I live in Ghent."], ["city: Ghent"])
    assert not again.chat.history.is_unlearned


@pytest.mark.parametrize("then", ["Hello.", "/reset", "/close", "/again"])
def test_learning_that_was_stopped_is_finished_before_the_chat_goes_on(learning, then):
    learning.stop()
    assert (learning.chat.history.is_unlearned, lines(learning.store)) == (True, [])
    assert lines(tell(use(learning, Fake()), then).store) == ["city: Ghent"]


def edited_with_no_window(workspace):
    tell(workspace, "/use strategy=summarize&max_turns=0&refresh_every=1", *tagged(2))
    notes = "\n".join([*workspace.chat.history.summary.lines, "The code is 4471."])
    return tell(workspace, f"/summary {notes}")


def test_asking_again_keeps_an_edit_of_the_summary_and_sends_it(workspace):
    history = tell(edited_with_no_window(workspace), "/again").chat.history
    assert "The code is 4471." in history.summary.lines
    assert "The code is 4471." in sent(history.exchanges[-1])
    assert open_workspace(workspace.config).chat.history == history


def test_taking_back_keeps_an_edit_and_nothing_else_of_that_turn(workspace):
    summary = tell(edited_with_no_window(workspace), "/undo").chat.history.summary
    assert summary.lines == ("They mentioned T1X", "The code is 4471.")
    assert "edit of the summary is kept" in workspace.chat.notice
    assert "T2X" not in repr(workspace.chats())


def test_a_fact_file_that_breaks_during_a_reply_is_a_warning(store):
    chat = chat_with(store=store, strategy="summarize", max_turns=0, refresh_every=1)
    say(chat, "I live in Ghent.")
    exchange = chat.send("Two.", lambda _: store.place.path.write_text("{"))
    assert "cannot be read" in exchange.learned.warning
    assert "cannot be read" in chat.history.warning
    with pytest.raises(LabError, match="cannot be read"):
        commands.run(commands.parse("/again"), chat)
    assert len(chat.history.transcript) == 2


def test_a_page_with_the_switch_off_sends_no_facts_and_still_learns(workspace):
    view = View(lanes=2, has_facts_switch=True)
    tell(workspace, "I live in Ghent.", *tagged(3), view=view)
    assert lines(workspace.store) == ["city: Ghent"]
    assert not any(x.selection.sent for x in workspace.chat.history.exchanges)
