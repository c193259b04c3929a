"""The sandbox's Python has no `del`, so we write each one in another way."""

import ast
from collections.abc import Iterator

from memory.short_term.own.mistakes import parsed


def without_del(code: str) -> str:
    """Every line keeps its number, so that a mistake is still named by its line.

    >>> print(without_del('if x: del (d[k[7:]]), turns[:-2]  # Gone.'))
    if x: (d).pop((k[7:])); (turns)[:-2] = []  # Gone.
    """
    if "del" not in code or not (tree := parsed(code)):
        return code
    lines = code.encode().splitlines(keepends=True)  # Columns are counted in bytes.
    deletions = [node for node in ast.walk(tree) if isinstance(node, ast.Delete)]
    deletions.sort(key=lambda node: (node.lineno, node.col_offset), reverse=True)
    for node in deletions:
        steps = [step for target in node.targets for step in _instead_of(target)]
        if not all(steps):
            continue
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before, after = (
            lines[first][: node.col_offset],
            lines[last][node.end_col_offset :],
        )
        joined = before + "; ".join(steps).encode() + after
        lines[first : last + 1] = [joined, *[b"\n"] * (last - first)]
    return b"".join(lines).decode()


def _instead_of(target: ast.expr) -> Iterator[str]:
    """It gives "" for what cannot be written in another way, such as a plain name."""
    match target:
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            for part in parts:
                yield from _instead_of(part)
        case ast.Subscript(value=whole, slice=ast.Slice(step=None) as part):
            yield f"({ast.unparse(whole)})[{ast.unparse(part)}] = []"
        case ast.Subscript(value=whole, slice=key) if not isinstance(key, ast.Slice):
            yield f"({ast.unparse(whole)}).pop(({ast.unparse(key)}))"
        case ast.Attribute():  # If it is not there, this gives Python's own error.
            yield f"{ast.unparse(target)}; raise NotImplementedError('del of an attribute')"
        case _:
            yield ""
