"""Unrehearsed chats on the local model, with the full history.

python -m benchmarks.improvised [tuning] [indirect] [fresh]

A pattern judges each answer, and every reply is printed so that you can judge the
pattern.
"""

import re
import sys
from collections import Counter
from difflib import SequenceMatcher

from benchmarks.cases import chats
from benchmarks.local_model import loaded
from memory.conversation import Conversation
from memory.long_term.store import Scratch
from memory.settings import Settings


def play(lines: list[str], chat: Conversation) -> Counter[str]:
    tally, source = Counter[str](), "chat"
    for line in lines:
        if line == "/reset":
            chat.clear()
            source = "store"
            continue
        message, _, expected = line.partition(" => ")
        earlier = [turn.reply for turn in chat.history.transcript]
        reply = chat.send(message).turn.reply
        copied = any(
            SequenceMatcher(None, reply, other).ratio() > 0.9 for other in earlier
        )
        missed = not re.search(expected, reply, re.IGNORECASE)
        tally.update(replies=1, copies=copied)
        if expected:
            tally.update({source: 1, f"{source} right": not missed})
        print(f"{'✗' if missed or copied else ' '} {message} → {reply!r}", flush=True)
    return tally


if __name__ == "__main__":
    responder = loaded()
    for part in sys.argv[1:] or ["tuning", "fresh"]:
        total = Counter[str]()
        for lines in chats(part):
            total += play(
                lines, Conversation(responder, Settings(strategy="full"), Scratch())
            )
        print(
            f"{responder.name}, {part}: from the chat {total['chat right']} of "
            f"{total['chat']}, from the store {total['store right']} of "
            f"{total['store']}, {total['copies']} of {total['replies']} replies copied"
        )
