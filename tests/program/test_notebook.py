"""My program's cells: how they are kept, and what they can do when they run."""

import json

import pytest

from memory.activities.program import borrowing, examples, exporting
from memory.activities.program.kernel import MAX_CALLS, Kernel
from memory.activities.program.notebook import Cell, Notebook, check_json
from memory.config import load_config
from memory.errors import LabError
from memory.runtime import own_code
from memory.runtime.reach import WholeWorkspace
from memory.runtime.worker import Worker
from memory.saving.erasing import Eraser
from tests.support.fakes import FAIL, Fake, chat_with
from tests.support.workspaces import everything_in, open_workspace

HELLO = '[{"role": "user", "content": "Hello"}]'


@pytest.fixture
def workspace():
    return open_workspace(load_config())


@pytest.fixture
def notebook(workspace):
    return Notebook(workspace.work)


@pytest.fixture
def kernel(notebook, workspace):
    workspace.holders.add(made := Kernel(Worker(chat_with(Fake())), notebook))
    return made


def run(kernel, *sources):
    cells = [Cell(is_python=True, text=source) for source in sources]
    for cell in cells:
        kernel.run([cell])
        assert kernel.worker.wait(20)
    assert not kernel.worker.error
    return kernel.outputs[cells[-1].id]


def model_of(kernel):
    return kernel.worker.conversation.responder


def test_the_opening_cells_build_both_memories_and_a_summary(kernel, notebook):
    kernel.run(notebook.read().cells)
    assert kernel.worker.wait(20)
    assert [output.error for output in kernel.outputs.values()] == [""] * 5
    last = {id: str(output.asked[-1].said) for id, output in kernel.outputs.items()}
    assert ["Sam" in last[id] for id in ("p1", "p2", "p3", "p4")] == [0, 1, 0, 1]
    assert "418" in str(kernel.outputs["p5"].asked[-2].said)
    assert json.loads(notebook.file) == {"name": "Sam"}


def test_the_model_gets_exactly_the_list(kernel):
    roles = ("assistant", "system", "user", "user", "system")
    request = [{"role": role, "content": f"<b>{n}"} for n, role in enumerate(roles)]
    output = run(kernel, f"ask({request})")
    assert (model_of(kernel).seen[0].as_json(), output.printed) == (
        request,
        "'Noted.'\n",
    )


def test_cells_share_their_variables_and_keep_those_made_before_a_mistake(kernel):
    failed = run(kernel, "def half(x):\n    return 1 / x", "a = 4\nhalf(0)")
    assert (failed.line, "in another cell, at: return 1 / x" in failed.error) == (
        2,
        True,
    )
    assert run(kernel, "print(half(a))").printed == "0.25\n"
    assert "run that cell first" in run(kernel, "print(b)").error


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('ask("Hello")', "A request is a list"),
        ("ask([])", "has no message"),
        ('ask([{"role": "bot", "content": "x"}])', "The role of message 1 is 'bot'"),
        ('ask([{"role": "user", "content": 4}])', "must be text"),
        (f"while True:\n    ask({HELLO})", f"{MAX_CALLS} times"),
        ("while True:\n    pass", "stopped after 1 second"),
        ("import openai", "ask(request) calls the model"),
        ('open("other.txt", "w").write("x")', "Only memory.json is kept"),
        ('open("memory.json", "w").write("x" * 200_000)', "OSError"),
        ('open("/etc/passwd").read()', "FileNotFoundError"),
    ],
)
def test_a_mistake_is_explained_and_the_next_cell_still_runs(kernel, source, words):
    assert words in run(kernel, "kept = 1", source).error
    assert run(kernel, "kept").printed == "1\n"


def test_a_failed_call_is_shown_with_its_request(kernel):
    model_of(kernel).next["reply"].append(FAIL)
    output = run(kernel, f"x = 1\nask({HELLO})")
    assert (output.error, output.line, output.asked[0].error) == (
        str(FAIL),
        2,
        str(FAIL),
    )


def test_stop_ends_a_cell_that_swallows_every_error_and_changes_nothing(
    kernel, notebook
):
    run(kernel, "x = 1")
    model_of(kernel).may_finish.clear()
    source = (
        f"x = 2\nopen('memory.json', 'w').write('1')\nfor _ in range(5):\n"
        f"    try:\n        ask({HELLO})\n    except Exception:\n        pass"
    )
    kernel.run([Cell(is_python=True, text=source)])
    assert model_of(kernel).started.wait(10)
    kernel.stop()
    model_of(kernel).may_finish.set()
    assert (run(kernel, "x").printed, notebook.file) == ("1\n", None)
    assert len(model_of(kernel).seen) == 1


def test_cells_are_moved_deleted_and_restored_and_outlast_a_restart(notebook):
    notebook.add(mine := Cell(is_python=True, text="mine"), after="t1")
    notebook.move(mine.id, -1)
    notebook.move(mine.id, -1)
    notebook.delete("p1")
    again = Notebook(open_workspace(load_config()).work)
    assert [cell.id for cell in again.read().cells[:3]] == [mine.id, "t1", "t2"]
    again.restore("p1")
    assert [cell.id for cell in notebook.read().cells[:3]] == [mine.id, "t1", "p1"]


def test_when_two_tabs_write_one_cell_the_other_version_can_be_restored(notebook):
    base = notebook.read().cells[1].text
    notebook.write("p1", "first", base)
    notebook.write("p1", "second", base)
    now = notebook.read()
    assert (now.cells[1].text, now.deleted[0].text) == ("second", "first")
    with pytest.raises(LabError, match="20,000 characters"):
        notebook.write("p1", "x" * 20_001, "second")


def test_an_erase_reaches_the_file_the_results_and_the_variables(kernel, workspace):
    run(kernel, "name = 'Wr' + 'en'\nopen('memory.json', 'w').write(name)")
    assert "My program" in WholeWorkspace(workspace).erase(Eraser(["Wren"]))
    assert "NameError" in run(kernel, "name").error
    assert "Wren" not in everything_in(load_config())


def test_code_from_the_lessons_replaces_the_notebooks_own(kernel, notebook):
    window = "def choose(turns, question):\n    return turns[-1:]"
    edits = {"edits": {"settings": {"strategy": "mine", "code": window}}}
    notebook.work.put("lesson/02-window", {"Write the window": edits})
    rule = 'def remember(message, memory):\n    memory["last"] = message'
    own_code.keep(notebook.work, rule, "forgets")
    for title, code in borrowing.written_in_lessons(notebook.work).items():
        notebook.add(*borrowing.as_cells(title, code))
    kernel.run(notebook.read().cells)
    assert kernel.worker.wait(20)
    assert len(run(kernel, "chat('Bye')").asked[0].said) == 4
    assert json.loads(notebook.file)["last"] == "Bye"


def test_the_download_of_a_chat_skips_the_examples_and_keeps_the_rest():
    sources = [
        "def chat(x):\n    return send(x)\ndef send(x):\n    return ask(x)",
        "turns = []\nturns.append(1)\nfor x in 'ab':\n    reply = chat(x)\nprint(reply)",
        "limit = 2; print(chat('c'))\nturns.append(2)\nsize = 3",
    ]
    for is_on, calls in ((False, ["c"]), (True, ["a", "b", "c"])):
        asked = []
        names = {"ask": asked.append, "RUN_THE_EXAMPLES": is_on}
        exec("\n".join(examples.switched_off(sources)), names)
        assert (asked, names["turns"][0], names["limit"], names["size"]) == (
            calls,
            1,
            2,
            3,
        )


def test_a_file_that_json_could_not_load_is_refused_by_line():
    with pytest.raises(LabError, match=r"Line 2 is not valid JSON.*double quotes"):
        check_json("{\n'name': 1}")


def test_a_text_cell_cannot_become_code_in_the_download():
    text = 'A """ quote\rraise SystemExit\x0cx\n<img src=x>'
    cells = [Cell(is_python=False, text=text)]
    after_ours = exporting.as_python(cells).partition(exporting.ASK)[2]
    assert all(line.startswith("#") for line in after_ours.strip().splitlines())
    assert "<img" not in exporting.as_jupyter(cells)
