"""Which connections are served: at what address, from which page, and for whom."""

from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatch
from urllib.parse import urlsplit

import streamlit as st

from memory.config import Config
from memory.errors import LabError, Unavailable
from memory.runtime.classroom.identity import Passes, join_code
from memory.runtime.classroom.roll import Roll
from memory.runtime.workspaces import Workspaces


def is_our_host(config: Config, host: str) -> bool:
    """A website can point its own name at this computer, and so reach the app from the
    user's browser. So only the names that we expect are served.
    """
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    if allowed := st.get_option("server.allowedHosts"):
        return any(fnmatch(name, each.lower().strip("[]")) for each in allowed)
    if config.class_mode:  # There, the join code is the guard.
        return True
    return name in (
        "127.0.0.1",
        "localhost",
        "::1",
        urlsplit(config.public_url).hostname,
    )


def is_our_origin(config: Config, origin: str, host: str) -> bool:
    """Any page in a browser can open a socket to us, and it carries our cookie."""
    public = urlsplit(config.public_url)
    ours = [f"http://{host}", f"https://{host}", f"{public.scheme}://{public.netloc}"]
    listed = st.get_option("server.corsAllowedOrigins")
    return origin != "://" and origin in (*ours, *listed)


def user_of(
    workspaces: Workspaces, cookies: Mapping[str, str], held: str
) -> str | None:
    """Whose pass this is, if it admits them. `held` counts only if there is no cookie."""
    with suppress(LabError):
        passes = Passes.of(workspaces.storage)
        code = join_code(workspaces.config, workspaces.storage)
        given = cookies.get(passes.cookie_name, held)
        if not (user := passes.user_of(given)) or not code:
            return user
        is_on_the_roll = not is_removed(Roll(workspaces.storage), user)
        return user if passes.has_joined(given, code) and is_on_the_roll else None
    return None


def is_removed(roll: Roll, user: str) -> bool:
    with suppress(Unavailable):
        return not roll.is_instructor(user) and roll.enrol(user).removed
    return False
