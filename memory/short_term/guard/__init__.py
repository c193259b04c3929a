"""Checking a summary against what the user really said."""
