"""A case review and its memo."""
