"""Does /why name the turn that an answer came from?

python -m benchmarks.why [tuning | fresh]

The cases are model-written and model-labelled. The rule that chooses the word was tried
on `tuning`, and never on `fresh`.
"""

import sys
import time

from memory.conversation import Conversation
from memory.models.local import LocalResponder
from memory.runtime import why
from memory.settings import Settings

# What is said, the question, and the turn that holds its answer. Zero means none.
CASES = {
    "tuning": [
        (
            ["Name a river.", "Our wifi password is otter-sock-9."],
            "What's the wifi password?",
            2,
        ),
        (["I parked on level 6.", "Name a fruit."], "Where is my car?", 1),
        (
            ["Meine Schwester heißt Walburga.", "Name a planet."],
            "Wie heißt meine Schwester?",
            1,
        ),
        (["I love jazz.", "Name a planet."], "How many legs does a spider have?", 0),
        (
            ["My cousin lives in Rome.", "Name a fruit."],
            "What is the capital of Italy?",
            0,
        ),
        (["I grow leeks.", "What do I grow?"], "Remind me what is in my garden.", 1),
        (["I'm tired today.", "Name a river."], "Who painted the Mona Lisa?", 0),
    ],
    "fresh": [
        (
            ["My flight is at 6:40.", "Name a metal.", "Name a tree."],
            "When do I fly?",
            1,
        ),
        (["Name a metal.", "I am allergic to walnuts."], "What must I not eat?", 2),
        (
            ["Name a tree.", "Mon chat s'appelle Biscotte."],
            "Comment s'appelle mon chat ?",
            2,
        ),
        (["我的房间号是312。", "Name a tree."], "我的房间号是多少？", 1),
        (["My boss is Ms Okonkwo.", "My dentist is Dr Lind."], "Who is my dentist?", 2),
        (["I play the cello.", "Name a metal."], "What is 12 times 12?", 0),
        (["Vivo en Quito.", "Name a tree."], "¿Cuál es el océano más grande?", 0),
        (
            ["I had soup for lunch.", "Name a bird."],
            "Why do leaves turn red in autumn?",
            0,
        ),
    ],
}


def main(which: str = "fresh") -> None:
    responder, right, seconds, trials = LocalResponder(), 0, 0.0, 0
    responder.download.wait()
    for said, question, turn in CASES[which]:
        chat = Conversation(responder, Settings(strategy="full", long_term=False))
        for line in (*said, question):
            reply = chat.send(line).turn.reply
        start = time.perf_counter()
        found = why.explain_last(responder, chat.history)
        seconds += time.perf_counter() - start
        trials += len(found.trials)

        is_right = (found.source.turn_ids if found.source else (0,)) == (turn,)
        right += is_right
        print(
            "✓" if is_right else "✗", question, "→", reply, f"\n{found}\n", flush=True
        )
    print(f"{right} of {len(CASES[which])} right, at {seconds / trials:.1f} s a trial")


if __name__ == "__main__":
    main(*sys.argv[1:])
