import ast
from pathlib import Path

import pytest

ENGINE = Path(__file__).parent.parent / "memory"
LAYERS = [  # Each may import from its own line and from the lines below it.
    ["__main__", "__init__", "cli"],
    ["workbench"],
    ["classroom"],
    ["lessons", "agents_sdk"],
    ["casework", "replay", "insight", "commands"],
    ["sessions"],
    ["worker"],
    ["erasing", "redo"],
    ["conversation"],
    ["history", "limits", "overrides"],
    ["short_term", "long_term"],
    ["retrieval"],
    ["relevance"],
    ["models", "storage"],
    ["context", "settings", "config"],
    ["items"],
    ["transcript", "log", "errors", "prompts", "words", "text_files"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", sorted(ENGINE.rglob("*.py")), ids=lambda path: str(path.relative_to(ENGINE)))
def test_the_engine_has_no_streamlit_and_imports_only_downwards(path):
    own = path.relative_to(ENGINE).parts[0].removesuffix(".py")
    for name in imports(path):
        assert name[0] not in ("streamlit", "pages")
        assert name[0] != "memory" or DEPTH[name[1]] >= DEPTH[own], f"{own} imports {name[1]}"


def test_the_docs_map_every_part_of_the_engine():
    table = (ENGINE.parent / "docs" / "how-it-works.md").read_text("utf-8").split("## ")[2]
    assert [name for name in DEPTH if not name.startswith("__") and f"`{name}" not in table] == []


def test_only_a_conversation_changes_its_own_state():
    state = {"history", "settings", "store", "responder", "asking", "conversation"}
    owners = {"self", "player", "desk"}  # The last two have settings and a responder of their own.
    found = [
        f"{path.name}:{node.lineno}"
        for path in (*ENGINE.rglob("*.py"), *(ENGINE.parent / "pages").rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr in state and ast.unparse(node.value) not in owners
    ]
    assert found == []
