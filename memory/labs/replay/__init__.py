"""Real conversations, read from files and replayed under any strategy."""
