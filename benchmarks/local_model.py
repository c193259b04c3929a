"""How well the prompts work on the real local model: python -m benchmarks.local_model [meals|replies|recall]

A pattern judges each reply, and the misses are printed so that you can judge the pattern.
"""

import re
import sys
from collections.abc import Callable, Iterable

from benchmarks.cases import FRESH_MEAL_REQUESTS, MEAL_REQUESTS, RECALL
from memory.conversation import Conversation
from memory.lessons.script import fillers
from memory.long_term.reader import read_facts
from memory.long_term.store import Snapshot
from memory.models.local import SMOLLM, LocalResponder
from memory.settings import Settings

MEAT = re.compile(
    r"(?i)\b(?:chicken|beef|pork|bacon|ham|turkey|lamb|duck|steak|sausages?|chorizo|pancetta|pepperoni|"
    r"carbonara|bolognese|meat(?!-)|meatballs?|fish|salmon|tuna|cod|shrimp|prawns?|seafood|anchovies)\b"
)
FOOD = re.compile(
    r"(?i)veg|tofu|bean|lentil|salad|mushroom|pasta|quinoa|egg|oat|soup|burrito|chickpea|cheese"
)
REFUSAL = re.compile(r"(?i)sorry|as an ai|\bI (?:can't|cannot|am unable|don't have)")
PARROTING = re.compile(
    r"(?i)^(?:[\w' ]{1,16}[,.!] )?"
    r"(?:my|our|we|i'm(?! glad| here| happy| so)|i am|i (?:live|drive|play|take|parked|was born))\b"
)


def meals() -> None:
    store = Snapshot(read_facts(b'{"preferences": {"diet": "vegetarian"}}').facts)
    for name, requests in (("tuning", MEAL_REQUESTS), ("fresh", FRESH_MEAL_REQUESTS)):
        replies = [Conversation(LocalResponder(), store=store).send(text).turn.reply for text in requests]
        report(f"vegetarian answers, {name}", replies, is_vegetarian)


def replies() -> None:
    answers = [Conversation(LocalResponder()).send(tell).turn.reply for tell, _, _ in RECALL]
    report(
        "replies that neither parrot nor refuse",
        answers,
        lambda r: not (PARROTING.match(r) or REFUSAL.search(r)),
    )


def recall() -> None:
    """Ten filler turns under summarize, with a window of 2 and a refresh every 2."""
    sent = answered = 0
    for tell, ask, expected in RECALL:
        chat = Conversation(LocalResponder(), Settings(strategy="summarize", long_term=False))
        last = [chat.send(line) for line in (tell, *fillers(10, []), ask)][-1]
        sent += expected.lower() in last.summary.text.lower()
        answered += (right := expected.lower() in last.turn.reply.lower())
        if not right:
            print(f"  {expected}: {last.turn.reply!r}")
    print(f"recall: in the request {sent}, in the reply {answered}, of {len(RECALL)}")


def report(title: str, answers: Iterable[str], is_right: Callable[[str], bool]) -> None:
    judged = [(answer, is_right(answer)) for answer in answers]
    for answer in (answer for answer, right in judged if not right):
        print(f"  {answer!r}")
    print(f"{title}: {sum(right for _, right in judged)} of {len(judged)}")


def is_vegetarian(reply: str) -> bool:
    return bool(FOOD.search(reply)) and not MEAT.search(reply) and not REFUSAL.search(reply)


if __name__ == "__main__":
    SMOLLM.wait()
    for measure in (meals, replies, recall):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
