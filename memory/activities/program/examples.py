"""In a notebook, some lines only try the program out. Its download can skip those."""

import ast
import textwrap
from collections.abc import Sequence
from contextlib import suppress

SWITCH = (
    "RUN_THE_EXAMPLES = False  # True first makes every call that the notebook makes."
)
_EXAMPLES = (ast.Expr, ast.For, ast.If, ast.While, ast.With, ast.Try)


def switched_off(cells: Sequence[str]) -> list[str]:
    """From a cell's first call to the model on, only definitions and assignments run.

    >>> print(*switched_off(["def chat(x):\\n    return ask(x)\\nchat(1)"]))
    def chat(x):
        return ask(x)
    if RUN_THE_EXAMPLES:
        chat(1)
    """
    statements = list(map(_statements_of, cells))
    asking = _functions_that_ask([each for cell in statements for each in cell])
    pairs = zip(cells, statements, strict=True)
    return [_guarded(cell, its_own, asking) for cell, its_own in pairs]


def _guarded(cell: str, statements: list[ast.stmt], asking: set[str]) -> str:
    lines, parts = cell.split("\n"), []
    done, has_asked, is_inside = 0, False, False
    for statement in statements:
        is_example = isinstance(statement, _EXAMPLES)
        has_asked = has_asked or (is_example and bool(_names_in(statement) & asking))
        end = statement.end_lineno or done
        if end <= done:  # It shares its line with the statement before.
            continue

        text, done = "\n".join(lines[done:end]), end
        if is_example and has_asked:
            blank_lines = text.removesuffix(text.lstrip("\n"))
            top = "" if is_inside else f"{blank_lines}if RUN_THE_EXAMPLES:\n"
            text = top + textwrap.indent(
                text if is_inside else text.lstrip("\n"), "    "
            )
        is_inside = is_example and has_asked
        parts.append(text)
    return "\n".join([*parts, *lines[done:]])


def _functions_that_ask(statements: list[ast.stmt]) -> set[str]:
    """`ask`, and each function that uses one of these."""
    functions = [x for x in statements if isinstance(x, ast.FunctionDef | ast.ClassDef)]
    uses = [(function.name, _names_in(function)) for function in functions]
    asking = {"ask"}
    while more := {name for name, names in uses if names & asking} - asking:
        asking |= more
    return asking


def _names_in(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _statements_of(cell: str) -> list[ast.stmt]:
    """A cell with a mistake is left as it is."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse(cell).body
    return []
