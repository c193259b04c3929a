"""The engine of Memory Lab. A model remembers nothing; this package chooses what to send it.

Start reading at `transcript.py`, then `short_term/strategies.py`, then `conversation.py`.
"""
