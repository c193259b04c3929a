"""The one owner of session state. A page keeps a value in one of four places.

bind        in the workspace, and a widget only shows it
remembered  in this tab, until a new session
per_user    in all of the user's tabs
choice      in Streamlit's own session state, for what holds nobody's words
"""

import itertools
import time
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeVar, cast
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from memory.config import load_config
from memory.conversation import Conversation
from memory.long_term.file.fact_file import FactFile
from memory.runtime.drafts import Drafts
from memory.runtime.reach import WholeWorkspace
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from memory.runtime.workspaces import Workspaces, workspaces_for
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser

T = TypeVar("T")
Role = Literal["alone", "student", "instructor"]
# After a restart, a browser must not take a new widget for one that it has a value for.
_serials = itertools.count(time.time_ns())
_per_user: WeakKeyDictionary[Workspace, dict[str, Any]] = WeakKeyDictionary()
VISITS_KEPT = 5


@dataclass(eq=False)
class Visit:
    """A second workspace, whose chat and store are thrown away afterwards."""

    title: str
    guest: Workspace
    back_to: str
    folder: TemporaryDirectory[str]  # It is deleted when this is dropped.

    def copies(self, eraser: Eraser) -> Iterator[Copy]:
        clean = partial(WholeWorkspace(self.guest).erase, eraser)
        for copy in WholeWorkspace(self.guest).audit(eraser):
            yield Copy(f"your copy of “{self.title}”", clean) if copy.erase else copy


@dataclass
class _Widget:
    key: str
    value: Any  # What the browser shows in it.


@dataclass(eq=False)
class TabMemory:
    """What one tab remembers. An erase reaches it."""

    version: int
    by_key: dict[str, Any] = field(default_factory=dict)
    typed: set[str] = field(default_factory=set)  # The keys of boxes for free text.
    showing: dict[str, _Widget] = field(default_factory=dict)

    def recall(self, key: str, default: T) -> T:
        return cast(T, self.by_key.get(key, default))

    def remember(self, key: str, value: Any) -> None:
        self.by_key[key] = value

    def copies(self, eraser: Eraser) -> Iterator[Copy]:
        for key, value in list(self.by_key.items()):
            if key in self.typed and eraser.finds(value):
                clean = partial(self.by_key.update, {key: eraser.clean(value)})
                yield Copy("a text box in one of your tabs", clean)
            elif eraser.finds(value):  # The page works it out again.
                yield Copy("", partial(self.by_key.pop, key, None))


def workspaces() -> Workspaces:
    return _kept("workspaces", lambda: workspaces_for(load_config()))


def enter(user: str) -> Workspace:
    """Open this user's workspace. Their other tabs have the very same one."""
    own = st.session_state["workspace"] = workspaces().workspace(user)
    return own


def user() -> str:
    return own_workspace().saving.session_store.user


def role() -> Role:
    return cast(Role, st.session_state.get("role", "alone"))


def own_workspace() -> Workspace:
    return cast(Workspace, st.session_state["workspace"])


def workspace() -> Workspace:
    return away.guest if (away := visiting()) else own_workspace()


def visit(title: str, page: str, back_to: str = "lessons") -> Visit:
    """Set the student's workspace aside, and go to a page of a new one."""
    leave(page)
    folder, own = TemporaryDirectory(prefix="memory-lab-"), own_workspace()
    store = FactFile(Path(folder.name, "lesson-memory.json"))
    guest = Workspace(own.config, store, own.responders)
    guest.host = own
    put("visit", id := token_hex(4))
    own.holders.add(away := Visit(title, guest, back_to, folder))
    return _visits().setdefault(id, away)


def visiting() -> Visit | None:
    """The header keeps the visit's id in the address, so that it survives a reload."""
    return _visits().get(_kept("visit", lambda: st.query_params.get("visit", "")))


def leave(page: str = "") -> None:
    """A copy that the student has typed in is kept, so that they can go back to it."""
    go_to(page)
    if id := get("visit"):
        if (away := _visits().get(id)) and not away.guest.has_been_typed_in:
            discard_visit(id)
        for old in list(_visits())[:-VISITS_KEPT]:
            discard_visit(old)
    put("visit", "")


def discard_visit(id: str) -> None:
    if away := _visits().pop(id, None):
        for worker in away.guest.workers:
            worker.interrupt()


def visits_left() -> dict[str, Visit]:
    kept = _visits().items()
    return {id: x for id, x in kept if x.guest.has_been_typed_in and id != get("visit")}


def _visits() -> dict[str, Visit]:
    things = _per_user.setdefault(own_workspace(), {})
    return cast(dict[str, Visit], things.setdefault("visits", {}))


def go_to(page: str) -> None:
    put("going_to", page)  # See navigation.py.


def new_helper(workspace: Workspace) -> Worker:
    """A worker that has nothing of the student's: no turn, and no fact."""
    chat = workspace.chat.conversation
    return Worker(Conversation(chat.responder, find_embed=chat.find_embed))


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


def open_tabs(name: str) -> Callable[[], bool]:
    """Notes that this tab shows something. The result says if any such tab is open."""
    tabs = per_user(f"tabs of {name}", set[str])
    if runtime.exists() and (context := get_script_run_ctx()):
        tabs.add(context.session_id)
    return lambda: not tabs or any(map(_is_open, list(tabs)))


def _is_open(tab: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(tab)


def per_user(name: str, make: Callable[[], T]) -> T:
    """A value that the user's tabs share, so that it survives a reload.

    If it is built from saved work, give it that work's name. An erase then rebuilds it.
    """
    owner = own_workspace()
    things, erasures = _per_user.setdefault(owner, {}), owner.work.erasures(name)
    if name not in things or erasures not in (None, things[name][0]):
        things[name] = (erasures, make())
    return cast(T, things[name][1])


def memory() -> TabMemory:
    owner = workspace()
    kept: WeakKeyDictionary[Workspace, TabMemory] = _kept("values", WeakKeyDictionary)
    if owner not in kept or kept[owner].version != owner.fresh_starts:
        kept[owner] = TabMemory(owner.fresh_starts)
        owner.holders.add(kept[owner])
    return kept[owner]


def bind(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and report changes.

    The value lives in the workspace and not in the widget, so it survives a change of
    page, and a command or a script can change it too. When one does, the widget is
    replaced by a new one, under a new key. Writing to its session state is not enough:
    a widget in a closed popover never hears of that, and later reports its default as
    if the user had chosen it.
    """
    showing = memory().showing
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
        memory().showing.pop(key, None)  # New options need a new widget.
    remember(f"{key} about", about)
    if default == "":
        memory().typed.add(key)
    value = recall(key, default)
    return value, bind(key, value, lambda new: remember(key, new))


def choice(key: str, default: T) -> tuple[T, dict[str, Any]]:
    """A choice such as a view, and the arguments for its widget. `put` changes it."""
    binding = {"key": key, "value": None, "persist_state": "session"}
    return _kept(key, lambda: default), binding


def recall(key: str, default: T) -> T:
    return memory().recall(key, default)


def remember(key: str, value: Any) -> None:
    memory().remember(key, value)


def forget(key: str) -> None:
    memory().by_key.pop(key, None)


def get(key: str, default: Any = None) -> Any:
    return st.session_state.get(key, default)


def put(key: str, value: Any) -> None:
    st.session_state[key] = value


def _kept(name: str, make: Callable[[], T]) -> T:
    if name not in st.session_state:
        st.session_state[name] = make()
    return cast(T, st.session_state[name])
