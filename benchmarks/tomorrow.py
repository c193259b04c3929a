"""Does the local model answer from a small store, in a chat that has no turns yet?

python -m benchmarks.tomorrow [tuning] [fresh]

The cases are invented, model-written and model-labelled. Headings for the saved facts
were tried on cases like those of `tuning`, and `fresh` decided between the best two.
"""

import json
import sys
from dataclasses import dataclass

from benchmarks.local_model import loaded
from memory.conversation import Conversation
from memory.long_term.file.reader import read_facts
from memory.long_term.store import Snapshot
from memory.models.responder import Responder


@dataclass(frozen=True)
class Case:
    facts: dict[str, str]
    question: str
    answer: str


def asking_for_names(names: str, other_facts: list[dict[str, str]]) -> list[Case]:
    """A small model is the most likely to refuse this question."""
    return [
        Case({"name": name} | other, "What is my name?", name)
        for name in names.split()
        for other in other_facts
    ]


PARTS = {
    "tuning": asking_for_names(
        "Mara Alex Sam Priya Noor Lucia Tom Maria Chen Anna Omar Kim Eva Jo Luca Zoe",
        [{}, {"diet": "vegan"}],
    ),
    "fresh": [
        *asking_for_names(
            "Emma John Sara Lee Mia David Julia Ali Nina Max Laura Ben",
            [{}, {"job": "nurse"}, {"diet": "vegetarian", "city": "Lyon"}],
        ),
        Case({"name": "Emma", "age": "19"}, "What is my age?", "19"),
        Case({"address": "4 Mill Lane"}, "What is my address?", "Mill Lane"),
        Case({"name": "Sara", "city": "Cork"}, "What city am I in?", "Cork"),
        Case({"daughter": "Lily"}, "What is my daughter's name?", "Lily"),
        Case({"employer": "Norvik"}, "Who do I work for?", "Norvik"),
        Case({"name": "Lea"}, "Wie heiße ich?", "Lea"),
        Case({"name": "Hugo"}, "Comment je m'appelle ?", "Hugo"),
        Case({"allergy": "latex"}, "Do I have any allergies?", "latex"),
        Case({"name": "Mia"}, "Do you know who I am?", "Mia"),
        Case({"name": "Ali"}, "What is the capital of Kenya?", "Nairobi"),
    ],
}


def is_answered(case: Case, responder: Responder) -> bool:
    store = Snapshot(read_facts(json.dumps(case.facts).encode()).facts)
    reply = Conversation(responder, store=store).reply(case.question).turn.reply
    is_right = case.answer.lower() in reply.lower()
    print(f"{' ' if is_right else '✗'} {case.facts} {case.question} → {reply!r}")
    return is_right


if __name__ == "__main__":
    responder = loaded()
    for part in sys.argv[1:] or PARTS:
        right = sum(is_answered(case, responder) for case in PARTS[part])
        print(f"{responder.name}, {part}: {right} of {len(PARTS[part])}")
