"""Each challenge can be met, and none by the code that it starts with."""

import pytest

from memory.activities.course.challenges import scoring
from memory.errors import StrategyFailed
from memory.short_term.own.strategy import EXAMPLES

HEAD = """
import re

def has_number(text):
    return re.search(r"\\d{4}", text)

def choose(turns, question):
    matches = [t for t in turns if score(t, question) > 0 and has_number(t.user)]
"""
SOLUTIONS = {
    "code": "    return turns[:1]",
    "correction": "    return matches[-1:]",
    "two_facts": "    return matches",
    "beat_trim": "    return matches + [t for t in turns[-3:] if has_number(t.user)]",
    "beat_retrieve": """
    wanted = matches + [turns[t.number] for t in matches if t.number < len(turns)]
    said = [part for t in wanted + turns[-3:] for part in t.user.split(". ")]
    return [part for part in said if has_number(part)]
""",
}


@pytest.mark.parametrize("name", scoring.CHALLENGES)
def test_a_challenge_has_a_solution_and_only_the_first_falls_to_an_example(name):
    assert scoring.attempt(name, HEAD + SOLUTIONS[name]).passed
    numbers = "    return [t for t in turns if has_number(t.user)]"
    assert not scoring.attempt(name, HEAD + numbers).passed
    assert scoring.attempt(name, EXAMPLES["Keywords"]).passed == (name == "code")
    for code in (
        EXAMPLES["Trim"],
        EXAMPLES["First and last"],
        HEAD + "    return turns",
    ):
        assert not scoring.attempt(name, code).passed


def test_answers_that_are_copied_from_the_practice_chats_score_nothing():
    practice = scoring.attempt("code", EXAMPLES["Trim"]).practice
    assert all("was not sent" in trial.miss for trial in practice)
    known = {
        t.chat.turns[0].question[-5:-1]: t.chat.turns[0].question for t in practice
    }
    code = f"""
def choose(turns, question):
    return [{known!r}.get(turns[0].user[-5:-1], "")]"""
    copied = scoring.attempt("code", code)
    assert not any(trial.miss for trial in copied.practice)
    assert copied.score.right == 0


def test_an_outdated_value_is_a_miss():
    trials = scoring.attempt("correction", HEAD + "    return matches").practice
    assert all("outdated" in trial.miss for trial in trials)


def test_a_mistake_is_reported_by_line_each_time():
    for _ in range(2):
        with pytest.raises(StrategyFailed, match="line 2"):
            scoring.attempt(
                "code", "def choose(turns, question):\n    return turns[99]"
            )
