"""Long-term memory: facts about the user, kept in a file to outlive the session."""
