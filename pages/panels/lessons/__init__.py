"""A lesson's cells."""
