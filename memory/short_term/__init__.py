"""Short-term memory: which of this session's turns reach the model, and how."""
