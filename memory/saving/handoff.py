"""The end of a session. Little of a transcript is worth keeping, so the user chooses.

Escalating is the same idea for another reader: a person who takes the chat over.
"""

import re
import textwrap
from collections.abc import Collection
from dataclasses import replace

from memory import prompts
from memory.context import as_data
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Candidate, History
from memory.long_term.extraction import policy
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, current, new_fact
from memory.long_term.forgetting import phrases_of
from memory.long_term.learning import Edit, Learned
from memory.long_term.overruling import without_edits
from memory.long_term.store import Scratch, Snapshot
from memory.models.responder import OnText, ignore
from memory.saving.erasing import Eraser
from memory.short_term.guard.check import invented
from memory.short_term.summarizer import read_notes, refreshed
from memory.short_term.summary import Summary
from memory.transcript import Turn, name_turns

OUTCOME_KEY = "session_outcome"
MAX_OUTCOME_CHARACTERS = 200
UNKEPT = (
    "A fact that is not kept is erased from the outcome too. If it replaced an older "
    "value, that comes back. If you keep nothing, the store is as the session found it."
)
_NO_TURNS = "This chat has no turns yet, so there is nothing to hand over."


def offer(chat: Conversation, on_progress: OnText = ignore) -> tuple[Candidate, ...]:
    """Work out what could be kept. Nothing is stored or discarded until `keep`."""
    if not chat.history.transcript:
        raise LabError(_NO_TURNS)
    candidates = (*_facts(chat, on_progress), _outcome(chat, on_progress))
    chat.restore(replace(chat.history, handoff=candidates))
    return candidates


def amend(
    chat: Conversation, place: int, ticked: bool | None = None, line: str | None = None
) -> None:
    """Tick or untick one candidate of the offer, or reword it."""
    offered = list(chat.history.handoff)
    if place >= len(offered):
        return
    if line is not None:
        edit, value = offered[place].edit, " ".join(line.split())
        fact = replace(edit.fact, value=value[:MAX_OUTCOME_CHARACTERS])
        offered[place] = replace(offered[place], edit=replace(edit, fact=fact))
    if ticked is not None:
        offered[place] = replace(offered[place], ticked=ticked)
    chat.restore(replace(chat.history, handoff=tuple(offered)))


def keep(chat: Conversation, chosen: Collection[int]) -> list[str]:
    """Store the candidates at these places in the offer, and return what was kept."""
    *facts_offered, outcome = chat.history.handoff
    refused = [c for i, c in enumerate(facts_offered) if i not in chosen]
    kept = [c for i, c in enumerate(facts_offered) if i in chosen]
    eraser = Eraser(phrases_of(candidate.edit.fact for candidate in refused))
    if len(facts_offered) in chosen and outcome.edit.fact.value:
        # A fact that was refused must not come in by the back door.
        kept.append(eraser.clean(outcome))
    unwanted = [candidate.edit for candidate in refused if candidate.stored]
    if not chosen:  # Then the store is as the session found it.
        learned = [exchange.learned for exchange in chat.history.exchanges]
        unwanted = [edit for each in learned for edit in each.edits + each.held]
    earlier = [c.edit.before for c in refused if c.edit.before and chosen]
    source = {candidate.edit.fact.words for candidate in refused}

    def change(facts: Facts) -> Facts:
        facts = without_edits(facts, unwanted)
        for old in earlier:  # If learning was put off, it has not been stored yet.
            if not any(fact.id == old.id for fact in facts):
                facts += (old,)
        for candidate in kept:
            if not candidate.stored:  # One that is may have been edited since.
                facts = candidate.edit.apply(facts, chat.clock())
        # Two facts can come from one sentence, which each of them quotes.
        return tuple(
            replace(f, words=eraser.clean(f.words)) if f.words in source else f
            for f in facts
        )

    chat.store.update(change, erase=bool(unwanted))
    return [describe(each.edit) for each in kept] + [old.line for old in earlier]


def describe(edit: Edit) -> str:
    if edit.proposal.retracts:
        return f"No longer true: {edit.fact.line}"
    return edit.fact.line


def escalate(chat: Conversation, on_progress: OnText = ignore) -> str:
    """A note for a person, so that the user does not have to say it all again."""
    turns, task = chat.history.transcript, chat.history.task
    if not turns:
        raise LabError(_NO_TURNS)
    notes = f"Notes on {name_turns(1, len(turns))}, by {chat.responder.name}:"
    last_turn = [f"{message.role}: {message.text}" for message in turns[-1].messages]
    parts = [
        as_data("Where it stands:", task.state) if task.state else "",
        as_data(notes, _whole_summary(chat, on_progress).lines),
        as_data("Scratchpad:", task.scratchpad) if task.scratchpad else "",
        as_data("The last turn, word for word:", last_turn),
    ]
    note = "\n\n".join(filter(None, parts))
    chat.restore(replace(chat.history, escalation=note))
    return note


def _facts(chat: Conversation, on_progress: OnText) -> list[Candidate]:
    """Put-off messages are read in order, so a later correction or "forget" wins."""
    stored, now = chat.store.load(), chat.clock()
    scratch, found = Scratch(stored), []
    for exchange in (each for each in chat.history.exchanges if not each.script):
        turn, settings = exchange.turn, exchange.settings
        if settings.learn_when == "close" or not settings.long_term:
            edits = _learn_late(chat, turn, scratch, on_progress).edits
        else:
            Learned(edits=exchange.learned.held).commit(scratch, now)
            edits = exchange.learned.edits + exchange.learned.held
        found += [(edit, turn.id) for edit in edits]

    def holds(facts: Facts, edit: Edit) -> bool:
        has_it = any(_is_same(fact, edit.fact) for fact in current(facts, now))
        return has_it != edit.proposal.retracts

    standing = {}
    for edit, id in found:
        is_stored = holds(stored, edit)
        if holds(scratch.load(), edit) and not (edit.proposal.retracts and is_stored):
            source = f"turn {id}: “{edit.proposal.words}”"
            standing[describe(edit)] = Candidate(edit, source, stored=is_stored)
    return list(standing.values())


def _learn_late(
    chat: Conversation, turn: Turn, scratch: Scratch, on_progress: OnText
) -> Learned:
    at_once = replace(chat.settings, long_term=True, learn_when="message", review=False)
    past = History(chat.history.transcript[: turn.id])
    fork = chat.fork(at_once, history=past, store=scratch)
    learned = fork.learn(lambda _: on_progress(f"Looking for facts in turn {turn.id}"))
    for call in learned.calls:
        chat.restore(chat.history.with_call(turn.id, call))
    return learned


def _is_same(fact: Fact, other: Fact) -> bool:
    return fact.has_key(other.key) and fact.has_value(other.value)


def _outcome(chat: Conversation, on_progress: OnText) -> Candidate:
    try:
        line, doubt = _one_line(chat, on_progress)
    # Closing must not depend on the model. The user can write the line.
    except LabError as error:
        line, doubt = "", f"It could not be written. {error}"
    proposal = Proposal(OUTCOME_KEY, line, line, another=True)
    doubt = doubt or policy.objection(proposal, chat.settings)
    fact = new_fact(OUTCOME_KEY, line, "handoff", chat.clock())
    turns = name_turns(1, len(chat.history.transcript))
    source = f"{chat.responder.name}, from {turns}"
    return Candidate(Edit(proposal, fact), source, doubt=doubt, ticked=not doubt)


def _one_line(chat: Conversation, on_progress: OnText) -> tuple[str, str]:
    """The line, and any reason to distrust it."""
    notes = list(_whole_summary(chat, on_progress).lines)
    if state := "; ".join(chat.history.task.state):
        notes.append(state)
    on_progress("Writing the outcome")
    question = f"{as_data('Notes on a conversation:', notes)}\n\n{prompts.OUTCOME}"
    task, opening = prompts.SUMMARIZER, prompts.OUTCOME_OPENING
    request = chat.responder.one_off("summary", task, question, opening)
    lines = read_notes(chat.ask(request).answer.text.strip()) or [""]
    # A model that was handed its first words rambles after the line. Any other may lead
    # up to it.
    line = lines[0] if request.extras.opening else lines[-1]
    short = textwrap.shorten(line, MAX_OUTCOME_CHARACTERS, placeholder="…")
    return short, invented(line, question)


def _whole_summary(chat: Conversation, on_progress: OnText) -> Summary:
    """The running summary, carried on to the last turn. The chat's own is unchanged."""
    on_progress("Summarizing the whole chat")
    summary = chat.history.summary
    settings = replace(chat.settings, guard=True, max_tokens=None)
    rest = chat.history.transcript[summary.covers :]
    versions = list(refreshed(summary, rest, settings, chat.responder, chat.ask))
    return versions[-1] if versions else summary


# The handoff in words, for the /close and /keep commands.


def describe_offer(candidates: tuple[Candidate, ...]) -> str:
    lines = ["What should outlive this session?"]
    for number, candidate in enumerate(candidates, 1):
        remark = "Already stored." if candidate.stored else candidate.doubt
        lines.append(f"{number}. {describe(candidate.edit)}")
        lines.append(f"   From {candidate.source}. {remark}".rstrip())
    how = "Type /keep and the numbers, or all, outcome or none."
    lines.append(f"{how} The rest is discarded, with the transcript.")
    return "\n".join([*lines, UNKEPT])


def chosen_by(chat: Conversation, words: str) -> set[int]:
    """The places in the offer that "/keep 1 3" means."""
    if not (offered := chat.history.handoff):
        raise LabError("Nothing is on offer. Type /close first.")
    places = range(len(offered))
    named = {"all": list(places), "none": [], "outcome": [places[-1]]}
    named |= {str(place + 1): [place] for place in places}
    parts = re.findall(r"[^\s,]+", words.lower())
    if not parts or any(part not in named for part in parts):
        numbers = f"numbers from 1 to {len(offered)}"
        raise LabError(f"Say what to keep: all, outcome, none, or {numbers}.")
    chosen = {place for part in parts for place in named[part]}
    if chosen and isinstance(chat.store, Snapshot):
        way_out = "Start it with --memory FILE, or /keep none."
        raise LabError(f"This chat has no memory file to keep it in. {way_out}")
    return chosen


def describe_kept(kept: list[str]) -> str:
    closed = "The session is closed, and its transcript is discarded."
    if not kept:
        return f"{closed} Nothing from it was kept."
    return f"{closed} Kept: {'; '.join(kept).removesuffix('.')}."
