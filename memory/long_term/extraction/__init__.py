"""Finding what might become a fact in a user's message."""
