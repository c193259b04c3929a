"""Exercises are marked by what the code does. The solutions are model-written."""

import textwrap

import pytest

from memory.activities.course import results
from memory.activities.course.loading import COURSE, read_lesson
from memory.errors import StrategyFailed

NAME = 'if message.startswith("My name is "):\n    memory["name"] = message[11:]\n'
DIET = 'if "vegetarian" in message:\n    memory["diet"] = "vegetarian"\n'
RECALL = 'return [f"{key}: {memory[key]}" for key in memory]'


def cell(lesson, title):
    cells = read_lesson(lesson, (COURSE / f"{lesson}.toml").read_bytes()).cells
    return next(each for each in cells if each.title == title)


def function(signature, body):
    return f"def {signature}:\n{textwrap.indent(body, '    ')}\n"


def marked(task, body, recall=RECALL):
    """What the student is told."""
    if task == "window":
        step = cell("02-window", "Write the window")
        settings = step.settings | {"code": function("choose(turns, question)", body)}
        exercise, code = step.model_copy(update={"settings": settings}), ""
    else:
        exercise = cell("04-lasting", "Write a long-term memory")
        if task == "forget":
            exercise, body = (
                cell("05-forget", "Teach your memory to forget"),
                DIET + body,
            )
        code = function("remember(message, memory)", NAME + body)
        code += function("recall(memory, question)", recall)
    try:
        return str(results.run(exercise, code=code).result)
    except StrategyFailed as failure:
        return str(failure)


@pytest.mark.parametrize(
    "solution",
    [
        ("window", "return turns[-2:]"),
        ("window", "del turns[:-2]\nreturn turns"),
        ("window", "return turns[max(0, len(turns) - 2):]"),
        ("window", "while len(turns) > 2:\n    del turns[0]\nreturn turns"),
        ("remember", DIET),
        (
            "remember",
            'if "vegetarian" in message.lower():\n    memory["Diet"] = message',
        ),
        ("remember", DIET, "return list(memory.values())"),
        ("forget", 'if message.startswith("forget "):\n    del memory[message[7:]]'),
        ("forget", 'if message == "forget diet":\n    del(memory["diet"])'),
        ("forget", 'if message == "forget diet": memory.pop("diet", None)'),
        (
            "window",
            "recent = []\nfor turn in turns:\n    recent.append(turn)\n"
            "    if len(recent) > 2:\n        recent.pop(0)\nreturn recent",
        ),
        ("window", "return [t for t in turns if t.number > len(turns) - 2]"),
        ("window", "return list(reversed(list(reversed(turns))[:2]))"),
        (
            "window",
            "if len(turns) <= 2:\n    return turns\nelse:\n    return [turns[-2], turns[-1]]",
        ),
        (
            "remember",
            'if message.endswith("vegetarian") or "vegetarian " in message:\n    memory.update({"diet": "vegetarian"})',
        ),
        (
            "remember",
            'elif "vegetarian" in message.split():\n    memory["diet"] = "vegetarian"',
            'lines = []\nfor key, value in memory.items():\n    lines.append(key + " is " + value)\nreturn lines',
        ),
        ("remember", DIET, "return [str(memory)]"),
        (
            "forget",
            "words = message.split()\n"
            'if len(words) == 2 and words[0] == "forget" and words[1] in memory:\n    del memory[words[1]]',
        ),
        (
            "forget",
            'if message.lower().strip() == "forget diet" and "diet" in memory:\n    memory.pop("diet")',
        ),
        (
            "forget",
            'if "forget diet" in message:\n    try:\n        del memory["diet"]\n    except KeyError:\n        pass',
        ),
    ],
)
def test_right_code_is_done(solution):
    assert "Result: Done" in marked(*solution)


@pytest.mark.parametrize(
    ("solution", "words"),
    [
        (("window", "return turns[-2:] + [t.user for t in turns[:-2]]"), "notes too"),
        (("window", "return turns[-2:] if len(turns) < 5 else turns"), "After 5 turns"),
        (("window", "return turns[2:]"), "It should send"),
        (("remember", DIET.replace("diet", "name")), "“Omar” under “name”"),
        (("remember", 'memory["diet"] = "vegetarian"'), "should not have"),
        (("remember", DIET, 'return ["vegetarian"]'), "Read the value from memory"),
        (("remember", DIET, 'return ["vegetarian"] if memory else []'), "marmalade"),
        (("forget", 'else:\n    memory.pop("diet", None)'), "We also tried"),
        (
            ("forget", 'if message == "forget diet":\n    memory.clear()'),
            "under “name”",
        ),
        (
            ("forget", 'if "diet" in message:\n    memory.pop("diet", None)'),
            "What is my diet?",
        ),
    ],
)
def test_wrong_code_is_shown_its_case(solution, words):
    said = marked(*solution)
    assert ("Not yet" in said, words in said) == (True, True), said


@pytest.mark.parametrize(
    "solution",
    [
        ("window", "return turns[-3:]"),
        ("window", "return turns[:2]"),
        ("window", "return [t for t in turns if t.number in (3, 4)]"),
        (
            "window",
            "return [t for t in turns if 'Priya' not in t.user and 'Python' not in t.user]",
        ),
        ("remember", 'if "veg" in message:\n    memory["diet"] = "vegetarian"'),
        (
            "remember",
            'if "vegetarian" in message:\n    memory = {"diet": "vegetarian"}',
        ),
        (
            "remember",
            'memory["diet"] = "vegetarian" if "vegetarian" in message else "unknown"',
        ),
        ("forget", 'if "forget" in message:\n    memory.pop("diet", None)'),
        (
            "forget",
            'if message == "forget diet":\n    memory["old diet"] = memory.pop("diet")',
        ),
        ("forget", 'if message == "forget diet":\n    memory.popitem()'),
    ],
)
def test_code_that_is_nearly_right_is_not_done(solution):
    assert "Result: Not yet" in marked(*solution)


@pytest.mark.parametrize(
    ("solution", "words", "not_words"),
    [
        (("window", "return turns(-2:)"), "square brackets", "missing"),
        (
            ("forget", 'if message == "forget diet":\n    del memory.diet'),
            'memory["name"]',
            "good Python",
        ),
        (("window", "return turns[-2:"), "closing bracket is missing", "square"),
        (("window", "return turns 2"), "Python says: SyntaxError", "missing"),
        (("window", "return recent"), "Nothing is called recent", "quotes"),
    ],
)
def test_a_mistake_gets_only_advice_that_is_true(solution, words, not_words):
    said = marked(*solution)
    assert (words in said, not_words in said) == (True, False), said


def test_an_if_at_the_wrong_depth_is_told_so():
    code = function("remember(message, memory)", NAME) + DIET
    with pytest.raises(StrategyFailed, match=r"line 5\. This line is outside remember"):
        results.run(cell("04-lasting", "Write a long-term memory"), code=code)
