"""The docs' links, commands and examples are real."""

import re
import shlex
import subprocess
import sys
from dataclasses import fields

import pytest

from memory.activities.course import results
from memory.activities.course.loading import read_lesson
from memory.cli.main import _parser, main
from memory.config import Config
from memory.labs.replay.loading import conversations_in
from memory.runtime import commands
from memory.settings import Settings
from tests.support import ROOT

DOCS = {
    path: path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
ALL = "\n".join(DOCS.values())


def example(name, language):
    return re.search(
        rf"```{language}\n(.*?)```", DOCS[ROOT / "docs" / name], re.DOTALL
    )[1]


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_and_file_names_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", DOCS[path]):
        target = (path.parent / (file or path.name)).resolve()
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", DOCS.get(target, ""))
        assert anchor in (
            "",
            *(re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings),
        )
    for name in re.findall(r"`([\w/]+\.py)`", DOCS[path]):
        assert (ROOT / name).exists() or (ROOT / "memory" / name).exists(), name
    for name in re.findall(r"python -m benchmarks\.(\w+)", DOCS[path]):
        assert (ROOT / "benchmarks" / f"{name}.py").exists()


def test_every_command_that_is_shown_whole_is_accepted_and_the_replay_one_runs(
    monkeypatch, capsys
):
    shown = [
        line
        for line in re.findall(r"python -m memory ([^`\n]+)", ALL)
        if not re.search(r"[A-Z]{4}|  ", line)
    ]
    assert [_parser("").parse_args(shlex.split(line)).command for line in shown].count(
        "class"
    ) >= 3
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("memory.models.embeddings.MINILM.start", lambda: None)
    assert (
        main(shlex.split(next(line for line in shown if line.startswith("replay"))))
        == 0
    )
    assert "of 12 questions" in capsys.readouterr().err


def test_every_setting_and_chat_command_is_documented():
    variables = [x.validation_alias for x in Config.__pydantic_fields__.values()]
    names = [
        *variables,
        *(each.name for each in fields(Settings)),
        *re.findall(r"(?m)^/\w+", commands.HELP),
    ]
    assert [name for name in names if f"`{name}" not in ALL] == []


def test_the_example_lesson_comes_out_as_it_says():
    step = read_lesson("mine", example("writing-lessons.md", "toml").encode()).cells[0]
    assert results.run(step).holds == step.expect


def test_the_example_conversation_opens():
    assert conversations_in(example("replay.md", "json").encode())[0].read().questions[
        0
    ].evidence == ("12C",)


def test_the_library_example_runs_with_no_streamlit(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    code = (
        example("library.md", "python")
        + "import sys; print('streamlit' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    trim, full, request, has_streamlit = printed.splitlines()
    assert ("4471" in trim, "4471" in full, has_streamlit) == (False, True, "False")
    assert request.count("'role'") == 2
