"""The one owner of session state: the student's workspace, and what widgets hold."""

import itertools
import time
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from memory.activities.course.progress import Progress
from memory.config import load_config
from memory.conversation import Conversation
from memory.long_term.file.fact_file import FactFile
from memory.runtime.drafts import Drafts
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from memory.runtime.workspaces import Workspaces, workspaces_for

T = TypeVar("T")
Role = Literal["alone", "student", "instructor"]
# After a restart, a browser must not take a new widget for one that it has a value for.
_serials = itertools.count(time.time_ns())
_Things = WeakKeyDictionary[Workspace, tuple[int, dict[str, Any]]]
_per_user: _Things = WeakKeyDictionary()


class _Visit(NamedTuple):
    title: str
    guest: Workspace
    back_to: str
    folder: TemporaryDirectory[str]  # It is deleted when this is dropped.


@dataclass
class _Widget:
    key: str
    value: Any  # What the browser shows in it.


def workspaces() -> Workspaces:
    return _kept("workspaces", lambda: workspaces_for(load_config()))


def held_pass() -> str:
    return str(st.session_state.get("pass", ""))


def hold_pass(issued: str) -> None:
    st.session_state["pass"] = issued


def enter(user: str) -> Workspace:
    """Open this user's workspace. Their other tabs have the very same one."""
    own = st.session_state["workspace"] = workspaces().workspace(user)
    return own


def user() -> str:
    return own_workspace().saving.session_store.user


def role() -> Role:
    return cast(Role, st.session_state.get("role", "alone"))


def take_role(role: Role) -> None:
    st.session_state["role"] = role


def own_workspace() -> Workspace:
    return cast(Workspace, st.session_state["workspace"])


def workspace() -> Workspace:
    away: _Visit | None = st.session_state.get("visit")
    return away.guest if away else own_workspace()


def visit(title: str, page: str, back_to: str = "lessons") -> Workspace:
    """Set the student's workspace aside, and open one whose store is thrown away."""
    leave()
    folder, own = TemporaryDirectory(prefix="memory-lab-"), own_workspace()
    store = FactFile(Path(folder.name, "lesson-memory.json"))
    guest = Workspace(own.config, store, own.responders)
    st.session_state["visit"] = _Visit(title, guest, back_to, folder)
    go_to(page)
    return guest


def go_to(page: str) -> None:
    # A callback cannot change page, so `arrive` does.
    st.session_state["going_to"] = page


def visiting() -> str:
    away: _Visit | None = st.session_state.get("visit")
    return away.title if away else ""


def came_from() -> str:
    return str(st.session_state["visit"].back_to)


def leave(page: str = "") -> None:
    go_to(page)
    for worker in workspace().workers if visiting() else ():
        worker.interrupt()
    st.session_state.pop("visit", None)


def progress() -> Progress:
    return Progress(workspaces().storage, user())


def lesson() -> str:
    return str(st.session_state.get("lesson", ""))


def choose_lesson(name: str) -> None:
    st.session_state["lesson"] = name


def new_helper(workspace: Workspace) -> Worker:
    """A worker that has nothing of the student's: no turn, and no fact."""
    chat = workspace.chat.conversation
    return Worker(Conversation(chat.responder, find_embed=chat.find_embed))


def helper(name: str, workspace: Workspace) -> Worker:
    return _kept(f"helper_{name}", lambda: new_helper(workspace))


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
    """Something that this tab keeps between runs. An erase or a new session drops it."""
    return _until_erased(_kept("scratch", WeakKeyDictionary), workspace(), name, make)


def drafts() -> Drafts:
    """This tab's unsaved work. After a reload, it takes up what the closed tab had."""
    context = get_script_run_ctx()
    tab, by_tab = context.session_id if context else "", workspace().drafts
    if tab not in by_tab:
        closed = [id for id in list(by_tab) if not _is_open(id)]
        left = [id for id in closed if by_tab[id].has_work]
        by_tab[tab] = by_tab.pop(left[-1]) if left else Drafts()
        for id in set(closed) - set(left):
            by_tab.pop(id, None)
    return by_tab[tab]


def in_this_session(name: str) -> str:
    """A name for a draft of something that belongs to the open session."""
    return f"{name}_{workspace().saving.session.info.id}"


def _is_open(tab: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(tab)


def per_user(name: str, make: Callable[[], T]) -> T:
    """Like `scratch`, but it is shared by the user's tabs, and so survives a reload."""
    return _until_erased(_per_user, own_workspace(), name, make)


def _until_erased(
    kept: _Things, owner: Workspace, name: str, make: Callable[[], T]
) -> T:
    if owner not in kept or kept[owner][0] != owner.erasures:
        kept[owner] = (owner.erasures, {})
    things = kept[owner][1]
    if name not in things:
        things[name] = make()
    return cast(T, things[name])


def bind(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and report changes.

    The value lives in the workspace and not in the widget, so it survives a change of
    page, and a command or a script can change it too. When one does, the widget is
    replaced by a new one, under a new key. Writing to its session state is not enough:
    a widget in a closed popover never hears of that, and later reports its default as
    if the user had chosen it.
    """
    showing = _showing()
    if name not in showing or showing[name].value != value:
        showing[name] = _Widget(f"{name}__{next(_serials)}", value)
    shown = showing[name]

    def changed() -> None:
        # A slow browser may report a widget that has gone. Streamlit calls that a change.
        if st.session_state[shown.key] != shown.value:
            showing[name], shown.value = shown, st.session_state[shown.key]
            on_change(shown.value)

    return {"key": shown.key, "value": value, "on_change": changed}


def remembered(
    key: str, default: T, about: object = None, among: Container[T] | None = None
) -> tuple[T, dict[str, Any]]:
    """A value that only the page cares about, and the arguments that bind it."""
    if among is not None and recall(key, default) not in among:
        forget(key)
    if recall(f"{key} about", about) != about:  # What it was chosen for has gone.
        forget(key)
        _showing().pop(key, None)  # Its options may differ, so it needs a new widget.
    remember(f"{key} about", about)
    value = recall(key, default)
    return value, bind(key, value, lambda new: remember(key, new))


def view(name: str, default: T) -> tuple[T, dict[str, Any]]:
    """Like `remembered`, for a choice that holds nobody's words. An erase leaves it."""
    chosen: T = st.session_state.get(f"view_{name}", default)
    return chosen, bind(name, chosen, lambda new: choose_view(name, new))


def choose_view(name: str, chosen: object) -> None:
    st.session_state[f"view_{name}"] = chosen


def _showing() -> dict[str, _Widget]:
    return scratch("showing", dict)


def _values() -> dict[str, Any]:
    return scratch("values", dict)


def recall(key: str, default: T) -> T:
    return cast(T, _values().get(key, default))


def remember(key: str, value: Any) -> None:
    _values()[key] = value


def forget(key: str) -> None:
    _values().pop(key, None)


def widget(key: str) -> Any:
    return st.session_state.get(key)


def set_widget(key: str, value: Any) -> None:
    st.session_state[key] = value


def _kept(name: str, make: Callable[[], T]) -> T:
    if name not in st.session_state:
        st.session_state[name] = make()
    return cast(T, st.session_state[name])
