"""The picture on a page: its regions, and what its controls do."""
