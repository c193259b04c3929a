"""How much memory the engine needs with a local model, beside what sizes.py allows.

LOCAL_MODEL=1.7B python -m benchmarks.footprint
"""

import psutil

from memory import Conversation, load_responder
from memory.long_term.store import Scratch
from memory.models.local import local_of, sizes

if __name__ == "__main__":
    import pandas  # noqa: F401  (The app has these two loaded.)
    import streamlit  # noqa: F401

    responder = load_responder("local")
    local = local_of(responder)
    assert local
    local.download.wait()
    chat = Conversation(responder, store=Scratch())
    for line in ("I live in Ghent. Say OK.", "I have moved to Porto. Say OK."):
        learned = chat.send(line).learned
        print(learned.warning or [fact.line for fact in chat.store.load()])

    used, size = psutil.Process().memory_info().rss, sizes.SIZES[local.model]
    print(
        f"{size.name}: {used / 1e9:.2f} GB, of {size.needs_bytes() / 1e9:.2f} allowed"
    )
