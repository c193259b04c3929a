"""A session's life, on both kinds of storage."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.activities.insight.tracer import verdict
from memory.config import load_config
from memory.errors import LabError
from memory.history import History
from memory.long_term.facts import utc_now
from memory.long_term.store import Scratch
from memory.runtime import commands
from memory.runtime.jobs import ALL_LANES
from memory.runtime.reach import WholeWorkspace
from memory.saving import files
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatState, Journal, from_fields, to_fields
from memory.saving.session_store import lifetime_of, sweep
from memory.settings import Settings
from tests.support import FORMATS, ROOT
from tests.support.fakes import FAIL, chat_with, facts_of, say, tagged
from tests.support.properties import some_open_and_some_are_refused
from tests.support.workspaces import (
    everything_in,
    open_workspace,
    said,
    survivors,
    tell,
)

HOUR = timedelta(hours=1)
SAMPLE = FORMATS / "session-1.json"
STORY = (
    "My name is Wren and the code is ZX-81.",
    "/strategy summarize",
    "/note Be brief",
    *tagged(4),
)


def thread_of(chat):
    return {"chat": ChatState(chat.history, chat.settings)}


def test_a_restart_resumes_everything_exactly_and_calls_no_model(backend, server):
    config = load_config(server.env)
    workspace = tell(open_workspace(config), *STORY)
    tell(workspace, "Only for the lanes.", view=ALL_LANES)
    workspace.chat.add_lane(Settings(strategy="none"))
    workspace.saving.catch_up()
    calls, again = len(server.bodies), open_workspace(config)
    assert again.chats() == workspace.chats()
    assert (
        again.chat.conversation.build_context()
        == workspace.chat.conversation.build_context()
    )
    assert (said(again)[-1], len(server.bodies)) == ("Only for the lanes.", calls)
    assert verdict(again.chat.conversation.history, 5, "Noted").sent


def test_exact_counts_are_still_exact_after_a_restart(local):
    chat = chat_with(local)
    context = say(chat, "Hello there.").call.context
    assert (
        from_fields(to_fields(thread_of(chat)))["chat"]
        .history.exchanges[0]
        .call.context
        == context
    )


ACTIONS = st.sampled_from(
    [
        *(
            "I live in Ghent.",
            "I live in Porto.",
            "Forget my city.",
            "Zoë’s 名前 is T1X",
            "Hello.",
        ),
        *(
            "/strategy summarize",
            "/strategy full",
            "/erase Ghent",
            "/reset",
            "/note T2X",
            "/close",
            "fail",
            "fork",
        ),
    ]
)


@given(st.lists(st.tuples(ACTIONS, st.booleans()), max_size=14))
def test_whatever_happens_the_saved_fields_are_the_conversation(steps):
    chat, journal, disk = chat_with(store=Scratch()), Journal(), {}
    for line, write_works in [*steps, ("Last.", True)]:
        try:
            if line == "fail":
                chat.responder.next["reply"].append(FAIL)
            if line == "fork":
                chat.fork().send("Elsewhere.")
            commands.run(command, chat) if (
                command := commands.parse(line)
            ) else chat.send(line)
        except LabError:
            pass
        journal.record(thread_of(chat))
        if write_works:
            disk = {
                key: text
                for key, text in (disk | journal.unsaved).items()
                if text is not None
            }
            journal.unsaved = {}
            assert from_fields(disk) == thread_of(chat)


@pytest.mark.parametrize("strategy", ["full", "summarize"])
def test_saving_a_late_turn_writes_no_more_than_saving_an_early_one(strategy):
    store = Scratch(facts_of({f"fact {n}": n for n in range(30)}))
    chat, journal, sizes = chat_with(store=store, strategy=strategy), Journal(), []
    for n in range(200):
        chat.send(f"Is this message {n}?")
        journal.record(thread_of(chat))
        sizes.append(sum(map(len, journal.unsaved.values())))
        journal.unsaved = {}
    assert sum(sizes[-10:]) < 1.1 * sum(sizes[10:20])


def test_someone_who_only_looks_leaves_nothing(backend, storage):
    open_workspace(backend).saving.catch_up()
    assert storage.keys_like("") == []


def test_users_cannot_reach_each_others_sessions(backend):
    id = (wren := tell(open_workspace(backend), "Private.")).saving.session.info.id
    ash = open_workspace(backend, "ash")
    for attempt in (ash.saving.resume, ash.saving.export):
        with pytest.raises(LabError, match="no longer there"):
            attempt(id)
    ash.saving.delete(id)
    assert (
        ash.saving.session_store.infos(),
        [info.id for info in wren.saving.session_store.infos()],
    ) == (
        [],
        [id],
    )


def test_a_session_can_be_named_left_resumed_and_deleted(backend):
    workspace = tell(open_workspace(backend), "About Brindle.")
    workspace.saving.rename("  My   cat ")
    first = workspace.saving.session.info.id
    workspace.saving.new_session()
    assert said(open_workspace(backend)) == []
    tell(workspace, "Second.")
    assert [
        (info.name, info.turns) for info in workspace.saving.session_store.infos()
    ] == [
        ("", 1),
        ("My cat", 1),
    ]
    workspace.saving.resume(first)
    assert said(open_workspace(backend)) == ["About Brindle."]
    workspace.saving.delete(first)
    assert (said(workspace), "Brindle" in everything_in(backend)) == ([], False)


def test_a_checkpoint_stays_as_it_was_however_often_it_is_resumed(backend):
    workspace = tell(open_workspace(backend), "One.")
    checkpoint = workspace.saving.checkpoint()
    for line in ("Two.", "Another two."):
        tell(workspace, line)
        workspace.saving.resume(checkpoint.id)
        assert said(workspace) == ["One."]
    assert sorted(info.turns for info in workspace.saving.session_store.infos()) == [
        1,
        1,
        2,
        2,
    ]


def test_an_idle_session_ends_at_the_timeout_and_can_be_resumed(backend):
    workspace = tell(open_workspace(backend), "My name is Wren.")
    workspace.saving.skip(HOUR - timedelta(minutes=1))
    assert (len(said(workspace)), workspace.saving.ended) == (1, None)
    workspace.saving.skip(timedelta(minutes=1))
    assert (said(workspace), len(workspace.store.load())) == ([], 1)
    workspace.saving.resume(workspace.saving.ended.id)
    assert said(open_workspace(backend)) == ["My name is Wren."]


def test_a_message_typed_after_the_timeout_starts_the_new_session(backend):
    workspace = tell(open_workspace(backend), "Before.")
    workspace.saving.session_store.skip(workspace.saving.session.info.id, HOUR)
    assert said(tell(workspace, "After.")) == ["After."]
    assert workspace.saving.ended.turns == 1


def test_retention_deletes_a_session_whose_user_never_comes_back(backend, storage):
    tell(open_workspace(backend), "About Brindle.").saving.checkpoint()
    for days, kept in ((29.9, True), (30, False)):
        sweep(
            storage, lifetime_of(backend), lambda days=days: utc_now() + timedelta(days)
        )
        assert ("Brindle" in everything_in(backend)) == kept


def test_an_erase_reaches_other_sessions_checkpoints_and_names(backend):
    workspace = tell(
        open_workspace(backend),
        "I'm allergic to sesame.",
        "/strategy summarize",
        *tagged(3),
    )
    workspace.saving.rename("Sesame")
    workspace.saving.checkpoint()
    workspace.saving.new_session()
    tell(workspace, "Forget my allergy.")
    assert "the saved session “Sesame at turn 4”" in str(survivors(workspace))
    WholeWorkspace(workspace).erase(Eraser(workspace.fact_review.forgotten))
    assert "sesame" not in everything_in(backend).lower()
    workspace.saving.resume(workspace.saving.session_store.infos()[-1].id)
    assert said(workspace)[0] == "I'm allergic to [erased]."


def test_a_student_moves_between_servers_and_back(backend):
    a = tell(open_workspace(backend), "One.")
    tell(open_workspace(backend), "Two.", "/erase One")
    a.chat.change(Settings(strategy="full"))  # A click in the tab that was left behind.
    assert said(tell(a, "Three.")) == ["[erased].", "Two.", "Three."]
    assert len(a.saving.session_store.infos()) == 1


def test_two_servers_that_answer_at_the_same_moment_lose_neither_turn(backend):
    a, b = tell(open_workspace(backend), "One."), open_workspace(backend)
    for workspace, line in ((a, "From A."), (b, "From B.")):
        workspace.chat.conversation.send(line)
    a.saving.save()
    b.saving.save()
    ends = [
        a.saving.session_store.load(info.id)[1]["chat"].history.transcript[-1].question
        for info in a.saving.session_store.infos()
    ]
    assert sorted(ends) == ["From A.", "From B."]


def test_a_damaged_session_is_reported_and_left_alone(backend, storage):
    key = f"session:{tell(open_workspace(backend), 'One.').saving.session.info.id}"
    storage.write({key: {"chat/exchanges/0": "{"}})
    workspace = open_workspace(backend)
    assert "could not be resumed" in workspace.chat.error
    assert (
        said(tell(workspace, "Two.")),
        "chat/transcript/0" in storage.read(key),
    ) == (["Two."], True)


def test_a_chosen_responder_is_kept_until_the_installation_changes(server):
    config = load_config(server.env)
    open_workspace(config).use_provider("quote")
    assert open_workspace(config).config.provider == "quote"
    other = open_workspace(replace(config, provider="quote"), "ash")
    other.use_provider("quote")
    assert open_workspace(config, "ash").config.provider == "openai"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_opens_as_the_same_session_for_someone_else(encoding):
    wren = tell(open_workspace(config := load_config(), "f00dfeed"), *STORY, "Zoë 名前")
    text = wren.saving.export(wren.saving.session.info.id).decode()
    (ash := open_workspace(config, "ash")).saving.import_file(
        text.replace("\n", "\r\n").encode(encoding)
    )
    assert (ash.chats(), "f00dfeed" in text) == (wren.chats(), False)
    assert ash.store.load() == ()


def test_the_first_format_still_opens():
    name, chats = files.read_export(SAMPLE.read_bytes())
    history = chats["chat"].history
    assert (name, len(history.transcript), history.summary.covers) == ("Sample", 3, 1)
    assert (history.task.scratchpad, history.handoff[0].edit.fact.line) == (
        ("Be brief",),
        "name: Wren",
    )
    assert "ZX-81" in history.exchanges[-1].call.context.as_json()[1]["content"]


def test_a_tampered_export_opens_whole_or_is_refused():
    def opens(data):
        document = place = json.loads(SAMPLE.read_bytes())
        key = "fields"
        while (
            isinstance(place[key], dict | list)
            and place[key]
            and (key == "fields" or data.draw(st.booleans()))
        ):
            place = place[key]
            key = data.draw(
                st.sampled_from(
                    list(place) if isinstance(place, dict) else range(len(place))
                )
            )
        place[key] = data.draw(
            st.sampled_from([None, -1, 99, "x", [], {}, [1, 9], True, {"a": 1}])
        )
        try:
            chats = files.from_document(document)[1]
        except LabError:
            return False
        chat = chat_with(store=Scratch())
        chat.history, chat.settings = chats["chat"].history, chats["chat"].settings
        assert all(
            logged.call.context.blocks() and logged.call.model
            for logged in chat.history.calls
        )
        assert chat.build_context("Next?").request()[-1].text == "Next?"
        assert from_fields(to_fields(chats)) == chats
        return True

    some_open_and_some_are_refused(st.data(), opens)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'{"format": \n', "Line 2"),
        (b'{"name": "Bo"}', "not an exported session"),
        (b'{"format": "memory-lab-session", "version": 2}', "version 2"),
        (b"[" * 100_000, "nests"),
        (
            files.export("", {"head": ChatState(History(), Settings())}),
            "belongs to no chat",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_import_is_refused_by_its_cause_and_changes_nothing(data, cause):
    workspace = tell(open_workspace(load_config()), "Mine.")
    with pytest.raises(LabError, match=cause):
        workspace.saving.import_file(data)
    assert (said(workspace), len(workspace.saving.session_store.infos())) == (
        ["Mine."],
        1,
    )


def terminal(lines, *options):
    command = [sys.executable, "-m", "memory", "chat", "--json", *options]
    environment = {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        command,
        input="\n".join(lines),
        text=True,
        capture_output=True,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_terminal_resumes_a_session_with_its_settings(backend, monkeypatch):
    terminal(tagged(3), "--session-id", "mine", "--strategy", "full")
    monkeypatch.setenv("SESSION_ID", "mine")
    (resumed,) = terminal(["Next?"])
    assert (len(resumed["request"]), resumed["turn"], resumed["session_id"]) == (
        8,
        4,
        "mine",
    )
    assert len(terminal(["Next?"], "--strategy", "none")[0]["request"]) == 2
    assert terminal(["Next?"], "--session-id", "other")[0]["turn"] == 1


def test_the_terminal_carries_on_the_apps_session_and_erases_its_copies(backend):
    workspace = tell(open_workspace(backend), "My cat is Brindle.")
    tell(workspace, "Brindle again.", view=ALL_LANES).saving.checkpoint()
    terminal(
        ["From the terminal.", "/erase Brindle"],
        "--session-id",
        workspace.saving.session.info.id,
    )
    workspace.saving.catch_up()
    assert said(workspace) == [
        "My cat is [erased].",
        "[erased] again.",
        "From the terminal.",
    ]
    assert (
        workspace.chat.conversation.settings.long_term,
        "Brindle" in everything_in(backend),
    ) == (
        True,
        False,
    )


def test_an_erase_in_the_terminal_names_the_other_sessions_that_it_reaches():
    terminal(["My cat is Brindle."], "--session-id", "first")
    message = terminal(["/erase Brindle"], "--session-id", "second")[0]["message"]
    assert message == "Erased from the saved session “My cat is [erased].” (id first)."
    assert "Brindle" not in everything_in(load_config())


def test_closing_in_the_terminal_keeps_the_choice_and_discards_the_session():
    options = ("--session-id", "desk", "--memory", "facts.json")
    terminal(["My name is Dana.", "Is Brindle covered?", "/close", "/keep 1"], *options)
    assert [
        fact["value"]
        for fact in json.loads(Path("facts.json").read_text("utf-8"))["facts"]
    ] == ["Dana"]
    assert "Brindle" not in everything_in(load_config())


def test_without_a_session_id_the_terminal_saves_nothing():
    assert terminal(["Hello."])[0]["session_id"] is None
    assert not load_config().home.exists()


def test_the_terminals_forget_audit_names_other_saved_sessions():
    terminal(["I live in Porto."], "--session-id", "first", "--memory", "facts.json")
    (forgotten,) = terminal(
        ["/forget city"], "--session-id", "second", "--memory", "facts.json"
    )
    assert "(id first)." in forgotten["message"]


def test_putting_off_learning_outlasts_a_timeout_and_a_restart():
    workspace = open_workspace(config := load_config())
    workspace.chat.change(Settings(learn_when="close"))
    tell(workspace, "Hello.").saving.skip(HOUR)
    assert tell(workspace, "My name is Zed.").store.load() == ()
    workspace.saving.new_session()
    assert open_workspace(config).chat.conversation.settings.learn_when == "close"


def test_a_session_with_only_a_scratchpad_is_not_thrown_away():
    workspace = tell(open_workspace(load_config()), "/note Careful notes")
    workspace.saving.new_session()
    assert [info.title for info in workspace.saving.session_store.infos()] == [
        "Careful notes"
    ]


def test_an_erase_says_whether_it_found_anything():
    workspace = tell(open_workspace(load_config()), "About Brindle.")
    assert (
        tell(workspace, "/erase Brindel").chat.notice == "Nothing here had that phrase."
    )
    assert tell(workspace, "/erase Brindle").chat.notice.startswith(
        "Erased from Chat: your message at turn 1"
    )
