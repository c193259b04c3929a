"""An action removes what it names, and a report says what happened."""

import json
import threading
import time
from dataclasses import replace
from datetime import timedelta

import nbformat
import pytest

from memory.activities.course.cells import Lesson, Question
from memory.activities.course.jupyter import notebook_of
from memory.activities.insight import cost
from memory.cli.main import main
from memory.config import load_config
from memory.errors import LabError
from memory.long_term.facts import utc_now
from memory.models import reuse
from memory.models.responder import Answer
from memory.runtime import commands, following, links, playing, privacy, saying
from memory.runtime.jobs import ALL_LANES, FIRST_LANE
from memory.runtime.script import load_script
from memory.runtime.workspace import Workspace
from memory.saving import handoff, session_store
from memory.saving.session_store import lifetime_of, sweep
from memory.saving.storage.choice import storage_for
from memory.settings import Settings
from pages.panels import in_flight
from tests.support.fakes import Fake, lines
from tests.support.workspaces import everything_in, open_workspace, said, settled, tell


def sweep_after(days):
    config = load_config()
    later = utc_now() + timedelta(days)
    sweep(storage_for(config), lifetime_of(config), lambda: later)


def titles(workspace):
    return sorted(info.title for info in workspace.saving.session_store.infos())


def test_a_session_keeps_the_retention_that_it_was_saved_under():
    workspace = tell(open_workspace(load_config({"RETENTION_HOURS": 8760})), "Hello.")
    workspace.work.put("code word", "quince")
    tell(open_workspace(load_config()), "From a folder with no .env.")
    sweep_after(40)
    assert (titles(workspace), workspace.work.get("code word")) == (
        ["Hello."],
        "quince",
    )
    sweep_after(366)
    assert (titles(workspace), workspace.work.get("code word")) == ([], None)
    assert "within its retention" in open_workspace(load_config()).saving.gone


def test_opening_a_session_renews_it_and_its_checkpoints():
    workspace = tell(open_workspace(load_config()), "Hello.")
    workspace.saving.checkpoint()
    saving, later = workspace.saving, utc_now() + timedelta(20)
    saving.session_store = replace(saving.session_store, clock=lambda: later)
    saving.resume(saving.session.info.id)
    sweep_after(40)
    assert titles(workspace) == ["Checkpoint at turn 1", "Hello."]


def test_resuming_a_deleted_id_says_so(monkeypatch, capsys):
    monkeypatch.setattr("memory.cli.chat.lines", lambda: ["Hello."])
    main(["chat", "--session-id", "desk"])
    sweep_after(31)
    for times_said in (1, 0):
        main(["chat", "--session-id", "desk"])
        assert capsys.readouterr().err.count("desk was deleted on") == times_said


def test_a_jump_ahead_ages_only_the_session_that_is_shown():
    workspace = tell(open_workspace(load_config()), "First.")
    workspace.saving.new_session()
    tell(workspace, "Second.").saving.skip(timedelta(hours=1))
    store = workspace.saving.session_store
    assert [info.title for info in store.infos() if store.has_ended(info)] == [
        "Second."
    ]


def test_no_new_session_passes_the_limit(monkeypatch):
    monkeypatch.setattr(session_store, "MAX_SESSIONS", 2)
    workspace = tell(open_workspace(load_config()), "Hello.")
    checkpoint = workspace.saving.checkpoint()
    for action in (
        workspace.saving.new_session,
        lambda: workspace.saving.resume(checkpoint.id),
    ):
        with pytest.raises(LabError, match="which is the limit"):
            action()
    workspace.saving.skip(timedelta(hours=2))
    assert (len(said(tell(workspace, "Still here."))), len(titles(workspace))) == (2, 2)


def test_a_pause_in_redis_delays_a_save_and_loses_nothing(redis_server):
    config = load_config({"REDIS_URL": redis_server.url})
    workspace = tell(open_workspace(config), "Hello.")
    id, before = workspace.saving.session.info.id, workspace.saving.session.info
    commands.run(commands.parse("/note Ask for photos"), workspace.chat.conversation)
    redis_server.client.execute_command("CLIENT", "PAUSE", 3500, "WRITE")
    workspace.saving.save()
    assert "cannot be reached" in workspace.saving.problem
    while workspace.saving.problem:
        time.sleep(0.1)
        workspace.saving.catch_up()
    # The worst case: a write went through, and its answer never came.
    workspace.saving.session.info = before
    again = open_workspace(tell(workspace, "And this.").config)
    assert (again.saving.session.info.id, len(titles(again))) == (id, 1)
    assert again.chat.history.task.scratchpad == ("Ask for photos",)
    assert said(again) == ["Hello.", "And this."]


def close_without(workspace, words, outcome):
    chat = tell(workspace, "/close").chat.conversation
    handoff.amend(chat, len(offered := chat.history.handoff) - 1, line=outcome)
    last = len(offered) - 1
    kept = [i for i in range(last) if words not in offered[i].edit.fact.line]
    workspace.close([*kept, last])
    return lines(workspace.store)


@pytest.mark.parametrize("when", ["message", "close"])
def test_unticking_a_correction_brings_back_the_earlier_value(when):
    workspace = open_workspace(load_config())
    tell(workspace, "I live in Leeds.", "/close", "/keep 1")
    tell(workspace, f"/use learn_when={when}", "I live in Hull.", "I live in York.")
    assert close_without(workspace, "York", "") == ["city: Leeds"]


def test_an_unticked_number_is_gone_from_the_outcome_too():
    workspace = open_workspace(load_config())
    tell(workspace, "Remember that my policy number is HX-2291.")
    kept = close_without(workspace, "HX-2291", "Opened a claim on HX-2291.")
    assert kept == ["session outcome: Opened a claim on [erased]."]
    assert "HX-2291" not in everything_in(load_config())


def test_closing_leaves_the_facts_that_wait_from_another_session():
    workspace = tell(
        open_workspace(load_config()), "/use review=true", "I live in Oslo."
    )
    workspace.saving.new_session()
    tell(workspace, "Hello.", "/close", "/keep none")
    assert [edit.fact.line for edit in workspace.fact_review.held] == ["city: Oslo"]


def test_a_link_keeps_lanes_and_typed_text_and_can_be_undone():
    workspace = tell(open_workspace(load_config()), "/use instructions=Be+a+pirate.")
    own = workspace.chat.settings
    for strategy in ("full", "none"):
        workspace.chat.add_lane(Settings(strategy=strategy))
    tell(workspace, "Hi, lanes.", view=ALL_LANES)
    theirs = Settings(strategy="retrieve", facts_on_short_term=False)
    query = {
        k: v for p in ("", "a.", "b.") for k, v in links.to_query(theirs, p).items()
    }
    following.follow(workspace, query)
    lanes = workspace.chat.lanes
    assert [x.settings.strategy for x in lanes] == [*["retrieve"] * 2, "full", "none"]
    assert all(lane.history.transcript for lane in lanes)
    assert workspace.chat.settings == replace(own, strategy="retrieve")

    following.follow(workspace, {"instructions": "Be brief."}, "second")
    assert workspace.chat.settings.instructions == "Be brief."
    tell(workspace, "/use max_messages=6")
    again = open_workspace(workspace.config)
    assert following.followed(again) == "second"
    following.go_back(again)
    assert again.chat.settings == replace(own, max_turns=None, max_messages=6)
    assert again.chat.lanes[1].settings.strategy == "summarize"


@pytest.mark.parametrize("as_profile", [False, True])
def test_whatever_opens_can_be_shrunk(store, as_profile):
    profile = {f"k{n}": "v" * (470 if as_profile else 400) for n in range(10_000)}
    records = [{"key": key, "value": value} for key, value in profile.items()]
    store.place.path.parent.mkdir()
    store.place.path.write_text(json.dumps(profile if as_profile else records), "utf-8")
    privacy.forget_now(store, "k5")
    assert len(type(store)(store.place.path).load()) == 9_999
    with pytest.raises(LabError, match="limit of 5 MB"):
        store.update(lambda facts: (*facts, replace(facts[0], value="v" * 10**6)))


class Stalling(Fake):
    """Once `stalls_on` is set, it writes one word and then goes quiet."""

    stalls_on = ""

    def answer(self, context, on_text, caller=None):
        if context.purpose != self.stalls_on:
            return super().answer(context, on_text)
        self.seen.append(context)
        on_text("Well")
        self.has_stalled.set()
        self.carry_on.wait(10)
        return Answer("Well")


@pytest.mark.parametrize("purpose", ["reply", "summary"])
def test_a_stalled_call_has_a_timer_and_every_call_is_counted(
    store, purpose, monkeypatch
):
    model = Stalling()
    model.has_stalled, model.carry_on = threading.Event(), threading.Event()
    workspace = Workspace(load_config(), store, lambda _: model)
    tell(workspace, "/use strategy=summarize&max_turns=0&refresh_every=1")
    tell(workspace, "Hello.", "About Brindle.", "/undo")
    assert "Brindle" not in repr(workspace.chat.history)
    model.stalls_on = purpose
    saying.say(workspace, "And now?")
    assert model.has_stalled.wait(10)
    monkeypatch.setattr(in_flight, "PATIENCE_SECONDS", 0)
    drawn = in_flight.progress(workspace.chat.live)
    assert "Waiting for the next word: 0 s" in drawn
    workspace.chat.stop()
    model.carry_on.set()
    table = cost.calls_table({"chat": workspace.chat.history}, {})
    assert list(table["input_tokens"]) == [context.tokens for context in model.seen]


def test_only_our_own_lines_are_shared_between_students(store):
    answers = reuse.SharedAnswers()

    class Shared(Fake):
        def answer(self, context, on_text, caller=None):
            caller = replace(caller, user=self.user)
            key = str(context.as_json())
            pieces, reused = answers.read(
                key, lambda: (x for x in ["Hi."]), on_text, caller
            )
            return Answer("".join(pieces), reused=reused)

    def reused_for(user):
        (model := Shared()).user = user
        workspace = Workspace(load_config(), store, lambda _: model)
        for script in (ours := load_script("secret_code"), ours.with_phrase("Kumquat")):
            playing.play(workspace, script, 1, FIRST_LANE, [Settings()])
            yield settled(workspace).chat.history.exchanges[-1].call.answer.reused
        tell(workspace, "/reset", "Am I the only one?")
        yield workspace.chat.history.exchanges[-1].call.answer.reused

    assert list(reused_for("ana")) == [False, False, False]
    assert list(reused_for("bo")) == [True, False, False]
    assert list(reused_for("bo")) == [True, True, True]


def test_a_lessons_text_stays_text_in_its_notebook():
    live = "<img src=x onerror=go()> `<img>` ``<img>` \n```\n<img>\n```"
    cell = Question(title=live, read=live, answer=live, checklist=(live,))
    notebook = nbformat.reads(notebook_of(Lesson("x", live, (cell,))), 4)
    text = "".join(each.source for each in notebook.cells)
    assert "<img" not in text
    assert "&lt;img src=x" in text
