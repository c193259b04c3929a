"""The instructor's live room. All of it is in storage, so it outlasts a restart and is
the same on every replica. Nothing here reads a chat or a fact.
"""
