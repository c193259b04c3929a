"""A student's open chats, the workers that run them, and class mode."""
