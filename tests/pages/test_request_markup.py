import re
from dataclasses import replace
from html import unescape

import pytest

from memory.conversation import Conversation
from memory.models.quote import QuoteResponder
from memory.settings import Settings
from pages.picture.exact import blocks


def drawn(context, part):
    return [
        unescape(text)
        for text in re.findall(rf'class="{part}"[^>]*>([^<]*)<', blocks(context))
    ]


@pytest.fixture(scope="module")
def chat():
    chat = Conversation(
        QuoteResponder(), Settings(strategy="summarize", max_turns=200, long_term=False)
    )
    for n in range(1, 251):
        chat.send(f"Box <b>{n}</b> is full.")
    return chat


@pytest.mark.parametrize("max_turns", [0, 19, 20, 21, 120, 250])
def test_a_long_request_is_drawn_whole_in_order_and_its_sizes_add_up(chat, max_turns):
    context = chat.fork(replace(chat.settings, max_turns=max_turns)).build_context(
        "Which box?"
    )
    on_screen = re.sub(
        r"(?m)^(?:user|assistant): ", "", "\n".join(drawn(context, "words"))
    )
    assert on_screen == "\n".join(block.text for block in context.blocks())
    sizes = [int(size.replace(",", "")) for size in drawn(context, "size")]
    assert sum(sizes) == sum(context.tokens_by_source().values()) == context.tokens


def test_a_shared_box_is_marked_as_summarized_only_if_all_of_it_is(chat):
    context = chat.fork(replace(chat.settings, max_turns=250)).build_context()
    covered = context.summarized
    assert drawn(context, "name")[2:4] == [
        f"turns 1–{covered} · also in summary",
        f"turns {covered + 1}–100",
    ]
