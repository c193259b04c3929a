"""Whose browser this is: a random id, kept in a cookie."""

import hashlib
import re
import secrets
from pathlib import Path

import streamlit as st

COOKIE = "memory_lab_user"


def user_id() -> str:
    """The browser's id if it is one that we could have made, and otherwise a new one."""
    sent = st.context.cookies.get(COOKIE)
    return sent if isinstance(sent, str) and re.fullmatch(r"[0-9a-f]{32}", sent) else secrets.token_hex(16)


def facts_path(home: Path, user: str) -> Path:
    """The path is shown on projectors, so it holds a hash of the id and not the id."""
    return home / "facts" / f"{hashlib.sha256(user.encode()).hexdigest()[:32]}.json"


def keep_cookie(user: str) -> None:
    # Streamlit can read cookies but not set them, so the browser is asked to.
    cookie = f"{COOKIE}={user}; Max-Age=31536000; Path=/; SameSite=Lax"
    st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)
