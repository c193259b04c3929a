"""Finding the older messages that bear on a question."""
