"""In most chat apps a conversation is a tree, because each edit or retry starts a branch.

Only one branch was on screen, and only that one was sent to the model.
"""

from dataclasses import dataclass
from typing import Any

from memory.errors import LabError


@dataclass(frozen=True, slots=True)
class Node:
    parent: str
    made: Any = None  # When, as a number or as an ISO date.


Tree = dict[str, Node]  # By id.


def live_branch(nodes: Tree, last: object) -> list[str]:
    """The ids from the root to `last`, or to the newest leaf if that is not there.

    >>> live_branch({"a": Node(""), "b": Node("a", 2), "c": Node("a", 1)}, None)
    ['a', 'b']
    """
    id = str(last)
    if id not in nodes:
        parents = {node.parent for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents]
        id = max(leaves, key=lambda id: _age(nodes[id]), default=next(iter(nodes), ""))
    path: dict[str, None] = {}
    while id in nodes:
        if id in path:
            raise LabError(f"The node “{id[:60]}” is its own ancestor.")
        path[id] = None
        id = nodes[id].parent
    return list(reversed(path))


def other_branches(nodes: Tree, last: object) -> str:
    """What to call the messages that are left out."""
    guessed = "" if str(last) in nodes else " (none was marked, so the newest is read)"
    return f"messages on other branches{guessed}"


def _age(node: Node) -> tuple[float, str]:
    if isinstance(node.made, int | float):
        return node.made, ""
    return 0, str(node.made or "")
