"""What app.py runs. AppTest needs a script, and cannot run an `st.App`."""

from pages.shell.navigation import run_page

if __name__ == "__main__":
    run_page()
