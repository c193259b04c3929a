"""Opening a session that was saved with a chat for each page.

Such a session has lanes named `overview.0` or `compare.earlier.1`. A session now has
one chat, so each of the others becomes a session of its own.
"""

from dataclasses import replace

from memory.history import History
from memory.long_term.facts import Facts, as_text, current, utc_now
from memory.long_term.learning import Learned
from memory.saving.journal import ChatState, ChatStates, as_session
from memory.saving.record import Play

TITLES = {
    "overview": "Overview",
    "compare": "Compare",
    "overview.earlier": "Overview, set aside",
    "compare.earlier": "Compare, set aside",
}


def separated(saved: ChatStates) -> tuple[ChatStates, dict[str, ChatStates]]:
    """The chat that stays, and the others by the titles of their pages."""
    groups: dict[str, list[ChatState]] = {}
    for name, lane in saved.items():
        groups.setdefault(name.rpartition(".")[0], []).append(lane)
    if not groups.keys() & TITLES.keys():
        return saved, {}

    (chat,) = groups[""]
    others = {
        title: _session_of(groups[group], has_facts_switch=group.startswith("overview"))
        for group, title in TITLES.items()
        if any(lane.history.transcript or lane.typed for lane in groups.get(group, ()))
    }
    if others and not (chat.history.transcript or chat.typed or chat.changes):
        return others.pop(next(iter(others))), others
    unused = [replace(lane, history=History()) for lane in groups.get("compare", ())]
    return _session_of([chat, *unused[1:]], has_facts_switch=False), others


def _session_of(lanes: list[ChatState], has_facts_switch: bool) -> ChatStates:
    """A lane could fall behind the others. It borrows the replies that it lacks."""
    first, longest = lanes[0], max(lanes, key=lambda lane: len(lane.history.transcript))
    history = first.history
    for exchange in longest.history.exchanges[len(history.exchanges) :]:
        history = history.with_borrowed(exchange, first.settings)
        history = history.with_last(learned=exchange.learned)
    play = _play_in(history)
    first = replace(first, history=history, changes=longest.changes, play=play)
    lanes = [first, *lanes[1:]]
    if has_facts_switch and not play:
        lanes = list(map(_with_the_common_switch, lanes))
    return as_session(lanes)


def _with_the_common_switch(lane: ChatState) -> ChatState:
    """Overview had a switch of its own for the saved facts."""
    if lane.settings.send_facts != "none":
        return lane
    settings = replace(lane.settings, send_facts="auto", facts_on_short_term=False)
    return replace(lane, settings=settings)


def _play_in(history: History) -> Play | None:
    """A chat with only a script's lines gets the facts that the script had told it."""
    exchanges = history.exchanges
    if not (exchanges and all(exchange.script for exchange in exchanges)):
        return None
    facts: Facts = tuple(
        f for f in exchanges[0].selection.stored if f.source == "script"
    )
    for learned in (exchange.learned for exchange in exchanges):
        facts = tuple(f for f in facts if as_text(f.value) not in learned.erased)
        facts = Learned(edits=learned.edits).apply(facts, utc_now())
    last = exchanges[-1]
    facts = current(facts, utc_now())
    return Play(last.script, "A script", last.script_line + 1, facts=facts)
