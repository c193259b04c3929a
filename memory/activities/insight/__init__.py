"""Explaining a conversation afterwards: where a fact went, what if, and the cost."""
