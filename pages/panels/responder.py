"""Who answers, always named on screen, and the progress of the first download."""

import streamlit as st

from memory.models.local import SMOLLM
from pages.panels import markup, state, widgets
from pages.panels.frame import Page, attempt, optional, toolbar

CHOICES = {
    "local": ("SmolLM2", "A small real model on this computer. It needs no key, and it makes mistakes."),
    "quote": ("Quote", "Not a language model. It quotes the best-matching line of its request, instantly."),
    "openai": ("OpenAI API", "OpenAI, or the server named in your .env file."),
}


def picker(page: Page) -> None:
    lab = page.lab
    offered = [name for name in CHOICES if name != "openai" or lab.config.has_server]
    if lab.config.class_mode:
        offered = [name for name in offered if name in (state.campus().config.provider, "quote")]
    name = markup.label(lab.chat.conversation.responder.name)
    with st.popover(f"Answered by **{name}**", type="tertiary", key="responder"):
        widgets.radio(
            "Who answers",
            offered,
            format_func=lambda name: CHOICES[name][0],
            captions=[CHOICES[name][1] for name in offered],
            **state.bind(
                "provider", lab.config.provider, lambda new: attempt(lambda: lab.use_provider(new))()
            ),
        )
        if not (lab.config.has_server or lab.config.class_mode):
            st.caption("For a larger model, put `OPENAI_API_KEY` or `OPENAI_BASE_URL` in a `.env` file.")


def download_banner(page: Page) -> None:
    lab = page.lab
    downloading = SMOLLM.running and not SMOLLM.folder.exists()
    if slot := optional(lab.config.provider == "local" and (downloading or SMOLLM.error)):
        with slot, toolbar("download"):
            if SMOLLM.error:
                markup.show(markup.message(SMOLLM.error, "error"))
                st.button("Try again", key="download_again", on_click=lambda: SMOLLM.start(retry=True))
            elif any(worker.busy for worker in lab.workers):
                page.live(_progress)
            else:
                _watch_download()
            st.button(
                "Use Quote meanwhile", on_click=lab.use_provider, args=("quote",), help=CHOICES["quote"][1]
            )


@st.fragment(run_every=1)
def _watch_download() -> None:
    if not SMOLLM.running:
        st.rerun()
    markup.show(_progress())


def _progress() -> str:
    bar = f'<progress value="{SMOLLM.fraction:.2f}" aria-label="Download"></progress>'
    return markup.tag("download", markup.text(f"Fetching the model, once only. {SMOLLM.stage}…"), bar)
