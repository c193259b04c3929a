"""Short-term: change the strategy at any moment, and watch the next request change."""

import streamlit as st

from memory.runtime.script import load_script
from memory.short_term.strategies import strategy_of
from pages.panels import chat, code_editor, controls, playing, widgets
from pages.panels.chosen import chosen
from pages.panels.context import context_panel
from pages.panels.controls import resets
from pages.panels.markup import tag
from pages.panels.summary import summary_tools
from pages.shell import header, layout, state

page = header.begin("short_term")
worker = page.workspace.chat
facts_switch = controls.short_term_facts(worker)
page.sends_facts = facts_switch["value"]


def panels() -> None:
    is_mine = worker.settings.strategy == "mine"
    question = code_editor.trial_question() if is_mine else ""
    demo = away.demo if (away := state.visiting()) else None
    shown = chosen(worker, question, facts=page.sends_facts)
    columns = st.columns([7, 10, 9] if is_mine else [9, 11], gap="xsmall")

    # The request is what a class is watching, so it is drawn first.
    with columns[-1], layout.panel("tall_context"):
        is_off = not (page.sends_facts or "facts" in shown.request.tokens_by_source())
        remark = tag("hint about", "Saved facts are switched off.") if is_off else ""
        context_panel(shown, lambda: remark, highlight=demo.trace if demo else "")
    if is_mine:
        with columns[1], layout.panel("tall_code"):
            code_editor.my_strategy(page.workspace)
    with columns[0], layout.panel("tall_chat"):
        if demo:
            chat.conversation(page, shown, (), demo.title, demo.trace)
            playing.demo_player(page.workspace, demo)
        else:
            chat.conversation(page, shown, load_script("secret_code"))


def settings() -> None:
    controls.strategy(controls.setting(worker, "strategy"))
    controls.window(worker)
    st.toggle("Use saved facts", **facts_switch)
    st.space("stretch")
    with layout.secondary("short_term"):
        if not (strategy_of(worker.settings).has_summary or worker.history.summaries):
            st.empty()
        elif menu := widgets.open_menu("Summary", 560, "summary"):
            with menu:
                summary_tools(worker)
        playing.demos_menu(page.workspace)
        if menu := widgets.open_menu("More", 440, "more"):
            with menu:
                controls.strategy_options(worker)
                controls.rare(worker)
    resets(page.workspace)


# The whole page runs again on each click. With st.fragment around these, Streamlit
# would miss a tap elsewhere that also ends an edit here.
toolbar = layout.toolbar("short_term")
panels()
with toolbar:
    settings()
chat.message_box(page, "Type a message, or /help")
page.finish()
