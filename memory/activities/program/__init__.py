"""A student's own program: its notebook in the app, and the server for it on their computer."""
