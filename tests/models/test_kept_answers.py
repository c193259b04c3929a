"""Answers to the app's own lines are kept on disk. Nothing that a user typed is."""

from dataclasses import replace

import pytest

from memory.activities import rehearsal
from memory.activities.course.loading import find_lesson, load_lessons
from memory.activities.course.running import write_store
from memory.activities.course.workbook import Workbook
from memory.config import load_config
from memory.models.caches import clear_caches
from memory.models.local import kept_answers
from memory.models.local.llama import Llama
from memory.runtime import playing, story
from memory.runtime.script import load_script
from tests.support.workspaces import open_workspace, settled, tell

SCRIPT = load_script("secret_code")
OWN_WORD = "quokka"


@pytest.fixture
def computed(local, monkeypatch):
    """The requests that the model was given. It repeats the user's word, if it has it."""
    prompts = []

    def generate(model, prompt, *_):
        prompts.append(prompt)
        has_it = set(model.split(f" {OWN_WORD}")) <= set(prompt)
        yield f"- The user said {OWN_WORD if has_it else 'so'}."

    monkeypatch.setattr(Llama, "generate", generate)
    monkeypatch.setattr(Llama, "steps_to_read", lambda *_: iter(()))
    clear_caches()
    yield prompts
    clear_caches()


@pytest.fixture
def workspace(computed):
    return open_workspace(load_config({"PROVIDER": "local"}))


def play(workspace, script=SCRIPT, count=4, **settings):
    first = replace(script.pin(workspace.usual_settings), **settings)
    lanes = [replace(first, strategy=name) for name in ("trim", "summarize")]
    playing.play(workspace, script, count, rehearsal.OVERVIEW, lanes)
    assert not settled(workspace).chat.error


def tell_the_story(workspace, between=lambda: None):
    story.start(workspace)
    for _ in story.load().steps[1:]:
        settled(workspace)
        between()
        story.go_on(workspace)
    assert not settled(workspace).chat.error


def run_lesson(workspace, **edits):
    book = Workbook(
        find_lesson(load_lessons(workspace.config.home)[0], "2"), workspace.work
    )
    book.edit(0, **edits)
    for i in (0, 1):
        book.run(i, workspace.responder)
        assert book.worker.wait(20)
    assert book.outcomes.keys() == {0, 1}


def on_disk(tmp_path):
    return {file: file.read_text() for file in (tmp_path / "answers").glob("*")}


def test_after_the_check_a_new_start_computes_nothing_of_the_plan(workspace, computed):
    rehearsal.rehearse(workspace.config, lambda *_: None)
    clear_caches()  # As after a restart.
    computed.clear()

    play(workspace)
    calls = [each.call for lane in workspace.chat.lanes for each in lane.history.calls]
    assert {call.answer.reused for call in calls} == {True}
    tell_the_story(workspace)
    run_lesson(workspace)
    assert computed == []


def test_nothing_that_a_user_typed_reaches_the_cache_folder(
    workspace, tmp_path, computed
):
    line = f"My name is {OWN_WORD}"
    tell(workspace, line)
    play(workspace, SCRIPT.with_phrase(f"a {OWN_WORD}"))
    play(workspace, instructions=line)
    run_lesson(workspace, say=(line,))
    assert (on_disk(tmp_path), bool(computed)) == ({}, True)

    play(workspace, count=1)
    tell(workspace, line)
    play(workspace, count=3)
    tell_the_story(workspace, lambda: tell(workspace, line))
    facts = f'{{"name": "{OWN_WORD}"}}'
    tell_the_story(workspace, lambda: write_store(workspace.chat.conversation, facts))
    assert OWN_WORD in workspace.chat.history.transcript[-1].reply
    assert len(on_disk(tmp_path)) == 1  # The script's first line.
    assert OWN_WORD not in str(on_disk(tmp_path).values())


def test_a_damaged_answer_is_computed_again(workspace, tmp_path, computed):
    play(workspace, count=1)
    ((file, text),) = on_disk(tmp_path).items()
    file.write_text(text[:5])
    clear_caches()
    play(open_workspace(workspace.config, "another"), count=1)
    assert (len(computed), on_disk(tmp_path)) == (2, {file: text})


def test_answers_belong_to_a_model_file_and_to_its_copies(tmp_path):
    for name, data in (
        ("one", b"weights"),
        ("copy", b"weights"),
        ("other", b"Weights"),
    ):
        (tmp_path / name).write_bytes(data)
    kept_answers.KeptAnswers(tmp_path / "one").keep("request", ["Hi"])
    kept_answers.pack(tmp_path / "stick")
    found = [
        kept_answers.KeptAnswers(tmp_path / x).get("request") for x in ("copy", "other")
    ]
    assert found == [["Hi"], None]
    assert list(on_disk(tmp_path / "stick").values()) == ['["Hi"]']
