"""My program: a notebook, and the app as the server of the student's own program."""
