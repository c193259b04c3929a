"""What was typed stays, state goes with its source, and one bad item spoils no
other.
"""

import io
import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.activities.course.loading import load_lessons
from memory.activities.insight import cost
from memory.activities.insight.tracer import verdict
from memory.cli.main import main
from memory.config import load_config
from memory.errors import LabError, Unavailable
from memory.labs.case_review import keeping
from memory.labs.case_review.case import load_cases
from memory.labs.case_review.runner import Plan, ReviewRunner
from memory.labs.replay import keeping as replay_keeping
from memory.labs.replay.player import Player
from memory.long_term.file.reader import read_facts
from memory.models.quote import QuoteResponder
from memory.runtime import commands, links
from memory.runtime.classroom import host
from memory.runtime.drafts import merge_lines
from memory.runtime.worker import Worker
from memory.saving.storage.choice import storage_for
from memory.saving.storage.in_sqlite import SqliteStorage
from memory.settings import Settings
from memory.short_term.chosen import ALL_STRATEGIES
from memory.short_term.summarizer import edited
from tests.support.fakes import FAIL, Fake, chat_with, facts_of, say, tagged, text_of
from tests.support.workspaces import everything_in, open_workspace, tell, unsent, use

lines = st.lists(st.sampled_from("abcdefg"), unique=True)


@given(lines, lines, lines)
def test_a_merge_keeps_every_line_that_either_side_added(base, mine, theirs):
    merged, _ = merge_lines(base, mine, theirs)
    assert (set(mine) | set(theirs)) - set(base) <= set(merged)
    assert not (set(base) - set(mine)) & set(merged)


def test_a_value_added_to_the_summary_by_hand_is_guarded():
    chat = chat_with(strategy="summarize")
    say(chat, *tagged(3))
    new = edited(
        chat.history.summary, "The locker is K49.", chat.settings, chat.responder
    )
    chat.restore(chat.history.with_summary(new))
    say(chat, *tagged(2, start=4))
    assert (chat.history.summary.covers, "K49" in chat.history.summary.text) == (
        3,
        True,
    )


def failing_workspace():
    return use(open_workspace(load_config()), Fake())


def test_a_failed_message_outlasts_another_a_new_session_and_a_restart():
    workspace = failing_workspace()
    for text in ("First try.", "Second try."):
        workspace.chat.conversation.responder.next["reply"].append(FAIL)
        tell(workspace, text)
    assert unsent(open_workspace(load_config())) == [
        "First try.",
        "Second try.",
    ]
    workspace.saving.new_session()
    tell(workspace, "Hello.", "/erase Second")
    assert unsent(open_workspace(load_config())) == [
        "First try.",
        "[erased] try.",
    ]
    assert "Second" not in everything_in(load_config())


def test_held_facts_the_case_run_and_the_replay_file_come_back(backend):
    workspace = open_workspace(backend)
    workspace.chat.change(Settings(review=True))
    tell(workspace, "I live in Oslo.")
    plan = Plan(next(iter(load_cases(backend.home)[0].values())))
    runner = ReviewRunner(plan, QuoteResponder(), workspace.work)
    runner.run()
    runner.worker.wait()
    runner.approved = runner.memo
    keeping.keep(runner)
    player = Player(Worker(chat_with()))
    replay_keeping.open_file(
        player, workspace.work, b"Mine\nUser: Hi\nAssistant: Hello", 10**6
    )
    replay_keeping.add_question(player, workspace.work, "What? => Hello")

    again = open_workspace(backend)
    assert [edit.fact.line for edit in again.fact_review.held] == ["city: Oslo"]
    keeping.restore(back := ReviewRunner(plan, QuoteResponder(), again.work))
    assert (back.review.events, back.review.history) == (
        runner.review.events,
        runner.review.history,
    )
    assert (back.is_approved, back.plan) == (True, plan)
    replay_keeping.restore(player := Player(Worker(chat_with())), again.work)
    assert (player.recording.title, player.asked.text) == ("Mine", "What?")


def test_an_audit_is_dropped_when_its_fact_is_put_back():
    workspace = tell(open_workspace(load_config()), "I live in Oslo.", "/forget city")
    assert workspace.fact_review.forgotten == ("Oslo",)
    workspace.store.update(lambda facts: facts_of({"city": "Oslo"}))
    assert workspace.fact_review.forgotten == ()


def test_a_link_gives_the_same_settings_in_a_used_browser():
    used = Settings(instructions="Mine.", max_tokens=90, max_turns=None)
    assert links.from_query(links.to_query(Settings()), used) == Settings()


@pytest.mark.parametrize("strategy", ALL_STRATEGIES)
def test_each_total_is_a_sum_over_the_recorded_calls(strategy):
    def spent(name):
        chat = chat_with(strategy=name)
        say(chat, *tagged(7))
        replies = [
            each.call
            for each in chat.history.calls
            if each.call.context.purpose == "reply"
        ]
        total = sum(
            c.call.usage.input_tokens + c.call.usage.output_tokens
            for c in chat.history.calls
        )
        assert cost.grand_total(cost.calls_table({name: chat.history}, {})) == (
            len(chat.history.calls),
            total,
        )
        return chat.history, total - sum(call.usage.output_tokens for call in replies)

    history, tokens = spent(strategy)
    assert cost.savings(history)[-1] == spent("full")[1] - tokens


def test_none_has_no_window_to_drop_from():
    chat = chat_with(strategy="none")
    say(chat, "The code is 4471.", "What is the code?")
    assert (
        verdict(chat.history, 2, "4471").reason
        == "left out, as None sends no past turns"
    )


def test_class_usage_counts_closed_sessions_and_names_a_damaged_one(backend, storage):
    workspace = tell(
        open_workspace(backend), "One.", "Two.", "/close", "/keep none", "Three."
    )
    assert host.usage(backend, storage).split("\n")[1].split()[:3] == ["wren", "2", "3"]
    damaged = workspace.saving.session.info.id
    storage.write({f"session:{damaged}": {"head": "{"}})
    again = open_workspace(backend)
    assert damaged in again.chat.error
    assert [
        info.opening for info in tell(again, "Four.").saving.session_store.infos()
    ] == ["Four."]
    assert f"{damaged} is damaged" in host.usage(backend, storage)
    assert storage.get(f"session:{damaged}", "head") == "{"


def test_the_terminal_reports_a_failed_save_and_finishes_it_at_the_end(
    monkeypatch, capsys
):
    write = SqliteStorage.write

    def full(*args, **options):
        raise Unavailable("The disk is full.")

    def typed():
        yield "The code is Brindle."
        monkeypatch.setattr(SqliteStorage, "write", full)
        yield "/erase Brindle"
        yield "One more."
        monkeypatch.setattr(SqliteStorage, "write", write)
        yield "/exit"

    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setattr("memory.cli.chat.lines", typed)
    main(["chat", "--json", "--session-id", "mine"])
    _, erase, turn = map(json.loads, capsys.readouterr().out.splitlines())
    assert "not yet from its saved copies" in erase["message"]
    assert erase["error"] == turn["error"] == "Not saved. The disk is full."
    saved = everything_in(load_config())
    assert ("One more." in saved, "Brindle" in saved) == (True, False)


def test_an_erase_says_so_until_the_databases_log_is_empty():
    config = load_config()
    workspace = tell(open_workspace(config), "The code is Brindle.")
    reader = sqlite3.connect(storage_for(config).path, isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM fields").fetchall()
    tell(workspace, "/erase Brindle")
    assert "not yet from the saved copies" in workspace.chat.notice
    reader.close()
    workspace.saving.catch_up()
    assert (workspace.saving.problem, "Brindle" in everything_in(config)) == ("", False)


@pytest.mark.parametrize(
    ("name", "text", "mistake"),
    [
        ("a.toml", 'title = "T"\ncell = 3', "Line 2: write each cell"),
        (
            "a.toml",
            'title = "T"\n[[cell]]\ntitle = "C"\ntrace = "x"\nsays = ["x"]',
            "Line 5: “says”",
        ),
        ("lesson.toml.txt", "", "lesson.toml.txt was not read"),
    ],
)
def test_a_bad_lesson_is_named_and_the_course_loads(tmp_path, name, text, mistake):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons" / name).write_text(text, "utf-8")
    lessons, (found,) = load_lessons(tmp_path)
    assert (mistake in found, len(lessons) > 12) == (True, True)


def test_a_memory_file_blames_the_right_line_and_is_not_a_session():
    with pytest.raises(LabError, match=r"Line 3.*expires"):
        read_facts(b'[{"key": "a",\n"value": 1,\n"expires": "soon"}]')
    workspace = tell(open_workspace(load_config()), "Hello.")
    with pytest.raises(LabError, match="exported session"):
        read_facts(workspace.saving.export(workspace.saving.session.info.id))


def test_notes_have_a_limit_and_errors_pass_on_no_escape_code(capsys):
    chat = chat_with()
    with pytest.raises(LabError, match="up to 5,000"):
        commands.run(commands.parse("/note " + "x" * 5001), chat)
    note = commands.parse("/note " + "x" * 4500)
    for _ in range(4):
        commands.run(note, chat)
    with pytest.raises(LabError, match="limit is 20,000"):
        commands.run(note, chat)
    assert text_of(chat.build_context()).count("x" * 4500) == 4
    assert main(["facts", "\x1b[2J.json"]) == 1
    assert "\x1b" not in capsys.readouterr().err
