"""How a beginner's mistakes are explained. Whether each is true and plain is for a
reader to judge, so this prints them all.

python -m benchmarks.mistakes [tuning | fresh]
"""

import sys
import textwrap
from pathlib import Path

from memory.errors import StrategyFailed
from memory.log import Log
from memory.models.estimate import ESTIMATE
from memory.short_term.own import choosing
from memory.transcript import turn_of


def cases(part: str) -> list[tuple[str, int]]:
    """Each one's code, and the line that is at fault."""
    text = Path(__file__).with_suffix(".txt").read_text("utf-8")
    found = []
    for body in text.split(f"\n[{part}]\n")[1].split("\n\n[")[0].strip().split("\n\n"):
        code = "def choose(turns, question):\n" + textwrap.indent(body, "    ")
        found.append(
            (code.replace("  #!", ""), code[: code.index("#!")].count("\n") + 1)
        )
    return found


def mistake_in(code: str) -> StrategyFailed | None:
    turns = Log(turn_of(n, f"The code is {n}.", "OK.") for n in range(1, 5))
    try:
        choosing.run(code, turns, "What is the code?", ESTIMATE)
    except StrategyFailed as failure:
        return failure
    return None


def main(part: str = "fresh") -> None:
    right = 0
    for code, line in cases(part):
        mistake = mistake_in(code)
        right += bool(mistake and mistake.line == line)
        print(f"{code.splitlines()[line - 1].strip()}   (line {line})\n    {mistake}")
    print(f"{right} of {len(cases(part))} name the right line.")


if __name__ == "__main__":
    main(*sys.argv[1:])
