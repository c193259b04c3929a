"""In Jupyter, a student's functions are their own code on their own computer.

So they run as they are, with no sandbox. Only the library can put a function here: the
app's pages cannot, and whatever is typed there stays in the sandbox.
"""

from collections.abc import Callable
from typing import Any

_FUNCTIONS: dict[str, dict[str, Callable[..., object]]] = {}
_HELPERS = ("count_tokens", "score")


def stand_in_for(*functions: Callable[..., object]) -> str:
    """A text that can go wherever the source of these functions could."""
    names = ", ".join(function.__name__ for function in functions)
    code = (
        f"# {names}, number {len(_FUNCTIONS) + 1}. It may use count_tokens and score."
    )
    _FUNCTIONS[code] = {function.__name__: function for function in functions}
    return code


def has(code: str) -> bool:
    return code in _FUNCTIONS


def evaluate(code: str, before: str, names: dict[str, Any], expression: str) -> Any:
    """`before` and `expression` are the app's own code, as for the sandbox."""
    names = {"__name__": __name__} | names
    exec(before, names)
    for function in _FUNCTIONS[code].values():
        function.__globals__.update({x: names[x] for x in _HELPERS if x in names})
    names |= _FUNCTIONS[code]
    return eval(expression, names)
