"""Programs and lessons that were written against commit 807b47f still work."""

import doctest
import importlib
import json
import subprocess
import sys

import pytest

from memory.activities.course.sources import source_of
from tests.support import FORMATS, ROOT

RELEASED = json.loads((FORMATS / "released" / "python.json").read_text("utf-8"))
# A lasting statement is now kept, so this example gives one more fact than it did.
CORRECTED = {
    "[('name', 'Priya')]": "[('name', 'Priya'), ('studies', 'I am learning Python')]"
}
PROGRAM = """
from dataclasses import replace
from memory.config import load_config
from memory.history import Charge, History
from memory.sessions import journal, shelf
from memory.settings import STRATEGIES
from memory.workbench.campus import Campus
from memory.workbench.saved_lab import SavedLab

lab = Campus(load_config()).lab("wren")
lab.say("Hello.")
lab.chat.wait()
lab.rename("Mine")
history = lab.threads()["chat"].history
assert isinstance(lab, SavedLab) and isinstance(lab.shelf, shelf.Shelf)
assert isinstance(history.charges[0], Charge) and STRATEGIES[2] == "trim"
assert replace(history, charges=History().charges).charges == History().charges
assert journal.to_fields(threads=lab.threads())
print([head.name for head in lab.shelf.heads()])
"""


@pytest.mark.parametrize("path", RELEASED)
def test_each_module_has_its_names_its_code_and_its_examples(path):
    module, old = importlib.import_module(path), RELEASED[path]
    assert [name for name in old["public"].split() if not hasattr(module, name)] == []
    file = path.removeprefix("memory.").replace(".", "/")
    for name in old["code"].split():
        assert source_of(f"{file}.py:{name}").startswith(("def ", "class "))
    for text in old["examples"]:
        text = "\n".join(CORRECTED.get(line, line) for line in text.split("\n"))
        example = doctest.DocTestParser().get_doctest(text, vars(module), path, None, 0)
        assert doctest.DocTestRunner().run(example).failed == 0


def test_a_program_with_the_old_names_runs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True)
    assert printed == "['Mine']\n"
