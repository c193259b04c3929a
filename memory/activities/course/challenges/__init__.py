"""Challenges for a student's own strategy: evidence sent, against tokens."""
