"""Who may import what is a contract in pyproject.toml.

These are the other two rules.
"""

import ast
import re

from tests.support import ROOT

ENGINE = ROOT / "memory"


def test_the_docs_map_every_part_of_the_engine():
    docs = (ROOT / "docs" / "how-it-works.md").read_text("utf-8")
    section = docs.split("## The folders")[1].split("\n## ")[0]
    first_column = " ".join(re.findall(r"(?m)^\| (`.*?) \|", section))
    parts = {
        p.name + "/" * p.is_dir() for p in ENGINE.iterdir() if p.name[0] not in "_."
    }
    assert set(re.findall(r"`(.*?)`", first_column)) == parts


def test_only_a_conversation_changes_its_own_state():
    state = {"history", "settings", "store", "responder", "asking", "conversation"}
    # The last two have settings and a responder of their own.
    owners = {"self", "player", "runner"}
    found = [
        f"{path.name}:{node.lineno}"
        for path in (*ENGINE.rglob("*.py"), *(ENGINE.parent / "pages").rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr in state and ast.unparse(node.value) not in owners
    ]
    assert found == []
