"""Memory Lab. Start it with `python run.py`, or with `streamlit run app.py`."""

from pages.shell.navigation import navigation

navigation().run()
