"""Memory Lab. Start it with `python run.py`, or with `streamlit run app.py`."""

from pages.panels.navigation import navigation

navigation().run()
