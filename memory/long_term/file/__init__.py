"""The memory file: reading it as people write it, editing it, and writing it safely."""
