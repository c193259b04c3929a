"""The end of a session.

Little of a transcript is worth keeping, so the user chooses what is.

Escalating is the same idea for a different reader: a person who takes the conversation
over.
"""

import textwrap
from collections.abc import Collection
from dataclasses import replace

from memory import prompts
from memory.context import Context, as_data
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Candidate, History
from memory.long_term.extraction import policy
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, current, new_fact
from memory.long_term.forgetting import phrases_of
from memory.long_term.learning import Edit, Learned
from memory.long_term.overruling import without_edits
from memory.long_term.store import Scratch
from memory.models.responder import OnText, ignore
from memory.parts import Note
from memory.saving.erasing import Eraser
from memory.short_term.guard.check import invented
from memory.short_term.summarizer import read_notes, refreshed
from memory.short_term.summary import Summary
from memory.transcript import Turn, name_turns

OUTCOME_KEY = "session_outcome"
MAX_OUTCOME_CHARACTERS = 200
_NO_TURNS = "This chat has no turns yet, so there is nothing to hand over."


def offer(chat: Conversation, on_progress: OnText = ignore) -> tuple[Candidate, ...]:
    """Work out what could be kept.

    Nothing is stored, and nothing is discarded, until `keep`.
    """
    if not chat.history.transcript:
        raise LabError(_NO_TURNS)
    candidates = (*_facts(chat, on_progress), _outcome(chat, on_progress))
    chat.restore(replace(chat.history, handoff=candidates))
    return candidates


def amend(
    chat: Conversation,
    place: int,
    *,
    ticked: bool | None = None,
    line: str | None = None,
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
    """Store the chosen candidates, by their places in the offer.

    Returns what was kept.
    """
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
    return [
        *(describe(candidate.edit) for candidate in kept),
        *(x.line for x in earlier),
    ]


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
    """Read the put-off messages in order on a scratch store, so a later correction or
    "forget" still wins.
    """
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
    role = Note.instructing(prompts.SUMMARIZER, why="Sets the summarizer's task.")
    question = f"{as_data('Notes on a conversation:', notes)}\n\n{prompts.OUTCOME}"
    opening = prompts.OUTCOME_OPENING if chat.responder.takes_opening else ""
    request = Context((role,), (), question, chat.responder.counter, "summary")
    request = request.with_extras(opening=opening)
    lines = read_notes(chat.ask(request).answer.text.strip()) or [""]
    # A model that was handed its first words rambles after the line. Any other may lead
    # up to it.
    line = lines[0] if opening else lines[-1]
    short = textwrap.shorten(line, MAX_OUTCOME_CHARACTERS, placeholder="…")
    return short, invented(line, question)


def _whole_summary(chat: Conversation, on_progress: OnText) -> Summary:
    """The running summary, carried on to the last turn.

    The conversation's own stays as it is.
    """
    on_progress("Summarizing the whole chat")
    summary = chat.history.summary
    settings = replace(chat.settings, guard=True, max_tokens=None)
    rest = chat.history.transcript[summary.covers :]
    versions = list(refreshed(summary, rest, settings, chat.responder, chat.ask))
    return versions[-1] if versions else summary
