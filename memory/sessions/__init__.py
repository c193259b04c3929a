"""A session's life: saved, resumed, left idle, closed, and deleted."""
