"""The switches that decide whether saved facts are sent."""

from dataclasses import replace
from typing import Any

from memory.runtime.chat import Chat
from memory.runtime.lane_handle import LaneHandle
from memory.runtime.playing import sending_facts
from memory.settings import Settings
from pages.shell import state


def sends_facts(lane: LaneHandle, prefix: str) -> dict[str, Any]:
    def send(is_on: bool) -> None:
        lane.change(send_facts="auto" if is_on else "none")

    return state.bind(f"{prefix}_facts", lane.settings.send_facts != "none", send)


def is_sending_facts(settings: Settings) -> bool:
    """Whether the switch that Overview and Short-term share is on."""
    can_send = settings.long_term and settings.send_facts != "none"
    return settings.facts_on_short_term and can_send


def send_facts(chat: Chat, is_on: bool) -> None:
    """Off, it leaves Long-term's switch alone. On, it needs that one on too."""
    is_off = replace(chat.settings, facts_on_short_term=False)
    chat.change(sending_facts(chat.settings) if is_on else is_off)
