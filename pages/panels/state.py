"""The one file that owns session state: the student's lab, and what the widgets hold."""

import itertools
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import streamlit as st

from memory.config import load_config
from memory.conversation import Conversation
from memory.lessons.progress import Progress
from memory.long_term.fact_file import FactFile
from memory.workbench.campus import Campus, campus_for
from memory.workbench.lab import Lab, Unsaved
from memory.worker import Worker

T = TypeVar("T")
U = TypeVar("U", bound=Unsaved)
_serials = itertools.count()
_per_user: WeakKeyDictionary[Lab, tuple[int, dict[str, Any]]] = WeakKeyDictionary()


def campus() -> Campus:
    return _kept("campus", lambda: campus_for(load_config()))


def held_pass() -> str:
    return str(st.session_state.get("pass", ""))


def hold_pass(issued: str) -> None:
    st.session_state["pass"] = issued


def enter(user: str) -> Lab:
    """Open this user's lab. Their other tabs on this server have the very same one."""
    own = st.session_state["lab"] = campus().lab(user)
    return own


def own_lab() -> Lab:
    return cast(Lab, st.session_state["lab"])


def lab() -> Lab:
    return cast(Lab, st.session_state.get("visit", ("", None))[1] or own_lab())


def visit(title: str, page: str) -> Lab:
    """Set the student's own lab aside, and open one with a store that is thrown away afterwards."""
    folder = TemporaryDirectory(prefix="memory-lab-")
    guest = Lab(lab().config, FactFile(Path(folder.name, "lesson-memory.json")), lab().responders)
    st.session_state["visit"] = (title, guest, folder)  # The folder goes when this does.
    go_to(page)
    return guest


def go_to(page: str) -> None:
    st.session_state["going_to"] = page  # A callback cannot change page, so `arrive` does.


def visiting() -> str:
    return str(st.session_state.get("visit", ("",))[0])


def leave(page: str = "") -> None:
    go_to(page)
    for worker in lab().workers if visiting() else ():
        worker.interrupt()
    st.session_state.pop("visit", None)


def notebooks() -> dict[str, Any]:
    return _kept("notebooks", dict)


def progress() -> Progress:
    return Progress(campus().storage, own_lab().saving.shelf.user)


def lesson() -> str:
    return str(st.session_state.get("lesson", ""))


def choose_lesson(name: str) -> None:
    st.session_state["lesson"] = name


def new_helper(lab: Lab) -> Worker:
    """A worker that has nothing of the student's: no turn, and no fact."""
    chat = lab.chat.conversation
    return Worker(Conversation(chat.responder, find_embed=chat.find_embed))


def helper(name: str, lab: Lab) -> Worker:
    return _kept(f"helper_{name}", lambda: new_helper(lab))


def preference(name: str) -> bool:
    return bool(st.session_state.get(f"prefers_{name}"))


def prefer(name: str, on: bool) -> None:
    st.session_state[f"prefers_{name}"] = on


def first_time(name: str) -> bool:
    seen: set[str] = _kept("seen", set)
    is_new = name not in seen
    seen.add(name)
    return is_new


def scratch(name: str, make: Callable[[], T]) -> T:
    """Something that a page keeps between runs, such as a choice. An erase or a new session drops them all."""
    by_lab: WeakKeyDictionary[Lab, tuple[int, dict[str, Any]]] = _kept("scratch", WeakKeyDictionary)
    if lab() not in by_lab or by_lab[lab()][0] != lab().erasures:
        by_lab[lab()] = (lab().erasures, {})
    things = by_lab[lab()][1]
    if name not in things:
        things[name] = make()
    return cast(T, things[name])


def unsaved(make: Callable[[], U]) -> U:
    """The work that this tab has not saved. Unlike `scratch`, it outlives an erase and a new session."""
    by_lab: WeakKeyDictionary[Lab, U] = _kept("unsaved", WeakKeyDictionary)
    if lab() not in by_lab:
        by_lab[lab()] = make()
        lab().unsaved.add(by_lab[lab()])
    return by_lab[lab()]


def per_user(name: str, make: Callable[[], T]) -> T:
    """Like `scratch`, but it is shared by the user's tabs, and so survives a reload."""
    erasures, things = _per_user.get(own := own_lab(), (-1, {}))
    if erasures != own.erasures:
        _per_user[own] = (own.erasures, things := {})
    if name not in things:
        things[name] = make()
    return cast(T, things[name])


def bind(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and report changes.

    The value lives in the lab and not in the widget, so it survives a change of page, and a command or a
    script can change it too. When one does, the widget is replaced by a new one, under a new key. Writing to
    its session state is not enough: a widget in a closed popover never hears of that, and later reports its
    default as if the user had chosen it.
    """
    showing: dict[str, tuple[str, Any]] = scratch("showing", dict)
    if name not in showing or showing[name][1] != value:
        showing[name] = (f"{name}__{next(_serials)}", value)
    key = showing[name][0]

    def changed() -> None:
        showing[name] = (key, st.session_state[key])
        on_change(st.session_state[key])

    return {"key": key, "value": value, "on_change": changed}


def remembered(key: str, default: T) -> tuple[T, dict[str, Any]]:
    """A value that only the page cares about, and the arguments that bind a widget to it."""
    value = recall(key, default)
    return value, bind(key, value, lambda new: remember(key, new))


def recall(key: str, default: T) -> T:
    values: dict[str, Any] = scratch("values", dict)
    return cast(T, values.get(key, default))


def remember(key: str, value: Any) -> None:
    values: dict[str, Any] = scratch("values", dict)
    values[key] = value


def forget(key: str) -> None:
    values: dict[str, Any] = scratch("values", dict)
    values.pop(key, None)


def widget(key: str) -> Any:
    return st.session_state.get(key)


def set_widget(key: str, value: Any) -> None:
    st.session_state[key] = value


def _kept(name: str, make: Callable[[], T]) -> T:
    if name not in st.session_state:
        st.session_state[name] = make()
    return cast(T, st.session_state[name])
