"""What only Replay draws."""
