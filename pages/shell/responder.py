"""Who answers, always named on screen, and the progress of the first download."""

from contextlib import suppress
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.history import History
from memory.models.download import DOWNLOADS
from memory.models.local import LocalResponder, catalog, local_of, sizes
from memory.runtime.workspace import Workspace
from pages.panels import widgets
from pages.panels.markup import (
    alert,
    label,
    message,
    show,
    tag,
    text,
)
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar
from pages.shell.page import Page

LARGE = "A small real model on this computer. It needs no key, and a 2 GB download."
MEDIUM = "Quicker, and it makes more mistakes. A 1 GB download."
SMALL = "The quickest, and too small to find facts in your messages. A 0.4 GB download."
QUOTE = "Not a language model. It instantly quotes the best line of its request."
CHOICES = {
    sizes.LARGE: ("SmolLM3 3B", LARGE),
    sizes.MEDIUM: ("SmolLM2 1.7B", MEDIUM),
    sizes.SMALL: ("SmolLM2 360M", SMALL),
    "quote": ("Quote", QUOTE),
    "openai": ("OpenAI API", "OpenAI, or the server named in your .env file."),
}


def picker(page: Page) -> None:
    workspace, responder = page.workspace, page.workspace.responder
    local, name = local_of(responder), label(responder.name)
    title = f"Answered by **{name}**"
    if not (menu := widgets.open_menu(title, 520, "responder")):
        return
    chosen = local.model if local else workspace.config.provider
    choices = _choices()
    choices.setdefault(chosen, (name, "Your own choice of model."))
    with menu:
        binding = state.bind("provider", chosen, attempt(_choose, workspace))
        widgets.radio("Who answers", choices, **binding)
        if workspace.config.class_mode:
            return
        about = getattr(responder, "about", None)
        if (slot := optional(about and about.models)) and about:
            with slot:
                use = partial(workspace.use_provider, "openai", "")
                model = state.bind("server_model", workspace.config.model, use)
                words = "The server's models"
                widgets.select(words, about.models, show_label=True, **model)
        st.text_input(
            "Another model on this computer",
            placeholder="A GGUF file, or a hub name such as owner/model-GGUF",
            key="other_model",
            max_chars=500,
            on_change=attempt(_use_typed, workspace),
        )
        if not workspace.config.has_server:
            keys = "`OPENAI_API_KEY` or `OPENAI_BASE_URL`"
            st.caption(f"For a larger model, put {keys} in a `.env` file.")


def download_banner(page: Page) -> None:
    """The model is on its way, or has failed, or is worth a word."""
    workspace = page.workspace
    page.listen(DOWNLOADS)
    page.follow(lambda: (workspace.responder.name, workspace.responder.preparing))
    local = local_of(workspace.responder)
    waiting = local and (local.download.running or local.download.error)
    advice = ""
    if local and not (workspace.config.class_mode or state.get("this_model")):
        advice = page.follow(partial(_advice, workspace, local)) or ""
    if not ((slot := optional(waiting or advice)) and local):
        return
    with slot, toolbar("download"):
        if waiting:
            _waiting(page, local)
            return
        show(message(advice))
        if smaller := catalog.next_smaller(local.model):
            use = attempt(workspace.use_provider, "local", smaller)
            st.button(f"Use the {sizes.SIZES[smaller].name} model", on_click=use)
        st.button("Keep this one", on_click=state.put, args=("this_model", True))


def _waiting(page: Page, local: LocalResponder) -> None:
    if local.download.error:
        show(alert(local.download.error))
        retry = partial(local.download.start, retry=True)
        st.button("Try again", key="download_again", on_click=retry)
    else:
        page.live(partial(_download_bar, local), streams=True)
    st.button(
        "Use Quote meanwhile", on_click=partial(page.workspace.use_provider, "quote")
    )


def _download_bar(local: LocalResponder) -> str:
    download = local.download
    doing = f"Fetching {download.name}, once only. {download.stage}…"
    if download.folder.exists():
        doing = f"Loading {download.name}…"
    bar = tag(
        "", name="progress", value=f"{download.fraction:.2f}", aria_label="Download"
    )
    return tag("download", text(doing), bar)


def _advice(workspace: Workspace, local: LocalResponder) -> str:
    if not workspace.config.local_model and sizes.memory_is_short():
        return catalog.SHORT_OF_MEMORY
    is_slow = _is_slow(workspace.chat.history, local)
    if catalog.next_smaller(local.model) and is_slow:
        slow = f"Replies are taking over {catalog.SLOW_SECONDS} s here."
        return f"{slow} A smaller model is quicker, and less able."
    return ""


def _is_slow(history: History, local: LocalResponder) -> bool:
    calls = [exchange.call for exchange in history.exchanges[-3:]]
    times = [call.seconds for call in calls if call.responder == local.name]
    return len(times) == 3 and min(times) > catalog.SLOW_SECONDS


def _choices() -> dict[str, tuple[str, str]]:
    """In a class, there is only the instructor's choice, and Quote."""
    usual, choices = state.workspaces().config, dict(CHOICES)
    theirs = usual.provider
    if theirs == "local":
        with suppress(LabError):
            theirs = catalog.full_name(usual.local_model)
    if theirs not in (*CHOICES, "local"):
        title = label(catalog.title(theirs))
        choices = {theirs: (title, "From LOCAL_MODEL.")} | choices
    if not usual.has_server:
        del choices["openai"]
    if usual.class_mode:
        return {name: choices[name] for name in choices if name in (theirs, "quote")}
    return choices


def _choose(workspace: Workspace, choice: str) -> None:
    if choice in ("quote", "openai"):
        workspace.use_provider(choice)
    else:
        workspace.use_provider("local", "" if workspace.config.class_mode else choice)


def _use_typed(workspace: Workspace) -> None:
    if typed := state.get("other_model").strip():
        workspace.use_provider("local", typed)
