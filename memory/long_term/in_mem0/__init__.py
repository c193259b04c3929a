"""Mem0 on Qdrant, as a store and as an extractor. It is an optional extra."""
