"""Long-term memory: facts about the user that are kept in a file and outlive the
session.
"""
