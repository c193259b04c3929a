"""The model editing its own memory, beside the rules, on the same messages.

python -m benchmarks.self_editing [tuning | fresh]

The cases are invented, model-written and model-labelled. The prompt was tuned on
`tuning` only.
"""

import json
import sys
from statistics import median

from memory import Conversation, Settings, load_responder
from memory.long_term.facts import as_text, current
from memory.long_term.file.reader import read_facts
from memory.long_term.store import Scratch
from memory.models.responder import Responder
from memory.settings import Extractor
from memory.text.words import mentions

# The store, a message, and the values that should be current afterwards.
Case = tuple[dict[str, str], str, tuple[str, ...]]
CASES: dict[str, list[Case]] = {
    "tuning": [
        ({}, "I live in Ghent.", ("Ghent",)),
        ({"city": "Ghent"}, "Home is Porto these days.", ("Porto",)),
        ({"city": "Ghent"}, "What is the capital of Peru?", ("Ghent",)),
        ({"diet": "vegetarian"}, "I am not vegetarian any more.", ()),
        ({"name": "Sam"}, "My dog is called Biscuit.", ("Sam", "Biscuit")),
        ({"name": "Sam"}, "ugh, so tired today", ("Sam",)),
        ({"job": "nurse"}, "I retrained, and now work as a pilot.", ("pilot",)),
        ({}, "Can you suggest a film?", ()),
    ],
    "fresh": [
        ({}, "hi, my name is Oduya", ("Oduya",)),
        ({"name": "Ines"}, "I'm allergic to walnuts.", ("Ines", "walnuts")),
        ({"name": "Ines"}, "Russian is my first language.", ("Ines", "Russian")),
        ({"city": "Leeds"}, "i drive a green van", ("Leeds", "van")),
        ({}, "My daughter goes to Elm Park school.", ("Elm Park",)),
        ({"city": "Leeds"}, "We have just moved to Cork.", ("Cork",)),
        ({"name": "Tom"}, "Everyone calls me Tommy now, please use that.", ("Tommy",)),
        ({"phone": "Pixel"}, "Swapped my phone for an iPhone.", ("iPhone",)),
        ({"locker": "12", "city": "Graz"}, "my locker is 40 now", ("40", "Graz")),
        ({"job": "baker"}, "New job! I'm a plumber.", ("plumber",)),
        ({"car": "Fiat"}, "I sold the car.", ()),
        ({"hobby": "chess", "name": "Ravi"}, "I don't play chess any more.", ("Ravi",)),
        ({"allergy": "milk"}, "Turns out I was never allergic to milk.", ()),
        ({"pet": "hamster"}, "Sadly my hamster died last year.", ()),
        ({"city": "Oslo"}, "Is Bergen worth a visit?", ("Oslo",)),
        ({}, "How do I boil rice?", ()),
        ({"name": "Mei"}, "haha ok great", ("Mei",)),
        ({"city": "Oslo"}, "If I lived in Rome I would eat out more.", ("Oslo",)),
        ({"name": "Mei"}, 'Translate this: "My name is Boris."', ("Mei",)),
        ({"city": "Oslo"}, "My aunt wrote this to me. I live in Quito.", ("Oslo",)),
    ],
}


def measure(responder: Responder, extractor: Extractor, cases: list[Case]) -> None:
    right, calls = 0, []
    for stored, message, wanted in cases:
        store = Scratch(read_facts(json.dumps(stored).encode()).facts)
        chat = Conversation(responder, Settings(extractor=extractor), store)
        learned = chat.learn(message)
        values = [as_text(f.value) for f in current(learned.facts, chat.clock())]
        has_all = all(any(mentions(value, x) for value in values) for x in wanted)
        calls += [learned.call] if learned.call else []
        if has_all and len(values) == len(wanted):
            right += 1
        else:
            print(f"  {message!r} left {values}")
    print(f"{extractor}: {right} of {len(cases)} right")
    if calls:
        tokens = median(c.usage.input_tokens + c.usage.output_tokens for c in calls)
        seconds = median(call.seconds for call in calls)
        print(f"  A call takes {tokens:.0f} tokens and {seconds:.1f} s (medians).")


if __name__ == "__main__":
    chosen = CASES[sys.argv[1] if sys.argv[1:] else "fresh"]
    measure(load_responder(), "careful", chosen)
    measure(load_responder(), "tools", chosen)
