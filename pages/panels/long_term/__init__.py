"""The store's editor."""
