"""Who answers, always named on screen, and the progress of the first download."""

from contextlib import suppress
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.history import History
from memory.models.local import LocalResponder, catalog
from memory.models.responder import Responder, Wrapper
from memory.runtime.workspace import Workspace
from pages.panels import markup, widgets
from pages.shell import state
from pages.shell.frame import Page, attempt, optional, toolbar

CHOICES = {
    catalog.LARGE: (
        "SmolLM2 1.7B",
        "A small real model on this computer. It needs no key, and a 1 GB download.",
    ),
    catalog.SMALL: (
        "SmolLM2 360M",
        "Over twice as quick, and it makes many more mistakes. A 0.4 GB download.",
    ),
    "quote": (
        "Quote",
        "Not a language model. It quotes the best-matching line of its request, "
        "instantly.",
    ),
    "openai": ("OpenAI API", "OpenAI, or the server named in your .env file."),
}


def picker(page: Page) -> None:
    workspace, responder = page.workspace, page.workspace.chat.conversation.responder
    local = _local(responder)
    chosen = local.model if local else workspace.config.provider
    choices = _choices(workspace)
    choices.setdefault(
        chosen, (markup.label(responder.name), "Your own choice of model.")
    )
    with st.popover(
        f"Answered by **{markup.label(responder.name)}**",
        type="tertiary",
        key="responder",
    ):
        widgets.radio(
            "Who answers",
            choices,
            format_func=lambda name: choices[name][0],
            captions=[caption for _, caption in choices.values()],
            **state.bind("provider", chosen, lambda new: _choose(workspace, new)),
        )
        if workspace.config.class_mode:
            return
        about = getattr(responder, "about", None)
        if (slot := optional(about and about.models)) and about:
            with slot:
                use = partial(workspace.use_provider, "openai", "")
                model = state.bind("server_model", workspace.config.model, use)
                widgets.select("The server's models", about.models, **model)
        st.text_input(
            "Another model on this computer",
            placeholder="A GGUF file, or a hub name such as owner/model-GGUF",
            key="other_model",
            max_chars=500,
            on_change=lambda: _use_typed(workspace),
        )
        if not workspace.config.has_server:
            st.caption(
                "For a larger model, put `OPENAI_API_KEY` or `OPENAI_BASE_URL` in a "
                "`.env` file."
            )


def download_banner(page: Page) -> None:
    """The model is on its way, or has failed, or is worth a word."""
    workspace = page.workspace
    local = _local(workspace.chat.conversation.responder)
    waiting = local and (local.download.running or local.download.error)
    if slot := optional(local and (waiting or _advice(workspace, local))):
        assert local
        with slot, toolbar("download"):
            if waiting:
                _waiting(page, local)
            else:
                markup.show(markup.message(_advice(workspace, local)))
                if local.model == catalog.LARGE:
                    st.button(
                        "Use the 360M model",
                        on_click=_use_local,
                        args=(workspace, catalog.SMALL),
                    )
                st.button(
                    "Keep this one", on_click=state.prefer, args=("this_model", True)
                )


def _waiting(page: Page, local: LocalResponder) -> None:
    workspace, download = page.workspace, local.download
    if download.error:
        markup.show(markup.message(download.error, "error"))
        st.button(
            "Try again",
            key="download_again",
            on_click=lambda: download.start(retry=True),
        )
    else:
        _watch_download(local)
    st.button(
        "Use Quote meanwhile",
        on_click=workspace.use_provider,
        args=("quote",),
    )


@st.fragment(run_every=1)
def _watch_download(local: LocalResponder) -> None:
    if not local.download.running:
        st.rerun()
    markup.show(_progress(local))


def _progress(local: LocalResponder) -> str:
    download = local.download
    doing = f"Fetching {download.name}, once only. {download.stage}…"
    if download.folder.exists():
        doing = f"Loading {download.name}…"
    bar = f'<progress value="{download.fraction:.2f}" aria-label="Download"></progress>'
    return markup.tag("download", markup.text(doing), bar)


def _advice(workspace: Workspace, local: LocalResponder) -> str:
    if workspace.config.class_mode or state.preference("this_model"):
        return ""
    if not workspace.config.local_model and catalog.memory_is_short():
        return catalog.SHORT_OF_MEMORY
    if local.model == catalog.LARGE and any(
        _is_slow(w.conversation.history, local) for w in workspace.workers
    ):
        return (
            f"Replies are taking over {catalog.SLOW_SECONDS} s here. The 360M model "
            "is quicker, and less able."
        )
    return ""


def _is_slow(history: History, local: LocalResponder) -> bool:
    calls = [exchange.call for exchange in history.exchanges[-3:]]
    return (
        sum(
            call.responder == local.name and call.seconds > catalog.SLOW_SECONDS
            for call in calls
        )
        == 3
    )


def _choices(workspace: Workspace) -> dict[str, tuple[str, str]]:
    """In a class, there is only the instructor's choice, and Quote."""
    usual = state.workspaces().config
    offered = [name for name in CHOICES if name != "openai" or usual.has_server]
    theirs = usual.provider
    if theirs == "local":
        with suppress(LabError):
            theirs = catalog.full_name(usual.local_model)
    own = (
        {}
        if theirs in (*CHOICES, "local")
        else {theirs: (markup.label(catalog.title(theirs)), "From LOCAL_MODEL.")}
    )
    choices = own | {name: CHOICES[name] for name in offered}
    return {
        name: choices[name]
        for name in choices
        if not usual.class_mode or name in (theirs, "quote")
    }


def _choose(workspace: Workspace, choice: str) -> None:
    if choice in ("quote", "openai"):
        attempt(lambda: workspace.use_provider(choice))()
    else:
        _use_local(workspace, "" if workspace.config.class_mode else choice)


def _use_typed(workspace: Workspace) -> None:
    if typed := state.widget("other_model").strip():
        _use_local(workspace, typed)


def _use_local(workspace: Workspace, model: str) -> None:
    attempt(lambda: workspace.use_provider("local", model))()


def _local(responder: Responder) -> LocalResponder | None:
    real = responder.real if isinstance(responder, Wrapper) else responder
    return real if isinstance(real, LocalResponder) else None
