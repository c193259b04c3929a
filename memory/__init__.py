"""The engine of Memory Lab. A model remembers nothing; this chooses what to send it.

These names are the library, which docs/library.md describes. To read the source, start
at `transcript.py`, then `short_term/strategies.py`, then `conversation.py`.
"""

from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.file.fact_file import FactFile
from memory.models.providers import load_responder
from memory.settings import Settings

__all__ = [
    "Context",
    "Conversation",
    "FactFile",
    "LabError",
    "Settings",
    "load_responder",
]
