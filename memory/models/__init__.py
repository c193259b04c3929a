"""The three responders, token counting and embeddings."""
