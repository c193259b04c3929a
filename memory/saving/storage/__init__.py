"""Where saved things go: SQLite on this computer, or Redis for several."""
