"""The end of a session.

Little of a transcript is worth keeping, so the user chooses what is.

Escalating is the same idea for a different reader: a person who takes the conversation
over.
"""

import textwrap
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from memory import prompts
from memory.context import Context, Note, as_data
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Candidate
from memory.long_term.extraction import policy
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Earlier, Fact, Facts, as_text, current, new_fact
from memory.long_term.learning import Edit, Learned, learn
from memory.long_term.store import Scratch
from memory.models.responder import OnText, ignore
from memory.saving.erasing import erased
from memory.short_term.guard.check import invented
from memory.short_term.summarizer import read_notes, refreshed
from memory.short_term.summary import Summary
from memory.transcript import name_turns

OUTCOME_KEY = "session_outcome"
MAX_OUTCOME_CHARACTERS = 200


def offer(chat: Conversation, on_progress: OnText = ignore) -> tuple[Candidate, ...]:
    """Work out what could be kept.

    Nothing is stored, and nothing is discarded, until `keep`.
    """
    if not chat.history.transcript:
        raise LabError("This chat has no turns yet, so there is nothing to hand over.")
    candidates = (*_facts(chat, on_progress), _outcome(chat, on_progress))
    chat.set_handoff(candidates)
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
    if place < len(offered):
        edit = offered[place].edit
        if line is not None:
            edit = replace(
                edit,
                fact=replace(
                    edit.fact, value=" ".join(line.split())[:MAX_OUTCOME_CHARACTERS]
                ),
            )
        offered[place] = replace(
            offered[place],
            edit=edit,
            ticked=offered[place].ticked if ticked is None else ticked,
        )
        chat.set_handoff(tuple(offered))


def keep(chat: Conversation, chosen: Collection[int]) -> list[str]:
    """Store the chosen candidates, by their places in the offer.

    Returns what was kept.
    """
    *facts_offered, outcome = chat.history.handoff
    refused = [c for i, c in enumerate(facts_offered) if i not in chosen]
    kept = [c for i, c in enumerate(facts_offered) if i in chosen]
    if len(facts_offered) in chosen and outcome.edit.fact.value:
        # A fact that was refused must not come in by the back door.
        kept.append(erased([as_text(c.edit.fact.value) for c in refused], outcome))
    unwanted = [c.edit.fact for c in refused if c.stored]
    said = [
        edit.fact
        for e in chat.history.exchanges
        for edit in (*e.learned.edits, *e.learned.held)
    ]

    def change(facts: Facts) -> Facts:
        for fact in unwanted:
            facts = withdraw(facts, fact, said)
        for candidate in kept:
            if not candidate.stored:  # One that is may have been edited since.
                facts = candidate.edit.apply(facts, chat.clock())
        return facts

    chat.store.update(change, erase=bool(unwanted))
    return [describe(candidate.edit) for candidate in kept]


def withdraw(facts: Facts, unwanted: Fact, said: Sequence[Fact]) -> Facts:
    """Take a fact out again.

    If it corrected a value from before this session, that value comes back.
    """
    from_this_session = [
        Earlier(fact.value, fact.timestamp)
        for fact in said
        if fact.has_key(unwanted.key)
    ]
    kept = []
    for fact in facts:
        if not (fact.has_key(unwanted.key) and fact.has_value(unwanted.value)):
            kept.append(fact)
        elif before := [old for old in fact.history if old not in from_this_session]:
            *history, last = before
            restored = replace(
                fact, value=last.value, timestamp=last.timestamp, history=tuple(history)
            )
            kept.append(replace(restored, words="", confidence=None))
    return tuple(kept)


def describe(edit: Edit) -> str:
    return (
        f"No longer true: {edit.fact.line}"
        if edit.proposal.retracts
        else edit.fact.line
    )


def escalate(chat: Conversation, on_progress: OnText = ignore) -> str:
    """A note for a person, so that the user does not have to say it all again."""
    if not (turns := chat.history.transcript):
        raise LabError("This chat has no turns yet, so there is nothing to hand over.")
    summary, task = _whole_summary(chat, on_progress), chat.history.task
    parts = [
        as_data("Where it stands:", task.state) if task.state else "",
        as_data(
            f"Notes on {name_turns(1, len(turns))}, by {chat.responder.name}:",
            summary.lines,
        ),
        as_data("Scratchpad:", task.scratchpad) if task.scratchpad else "",
        as_data(
            "The last turn, word for word:",
            [f"{m.role}: {m.text}" for m in turns[-1].messages],
        ),
    ]
    chat.set_escalation("\n\n".join(filter(None, parts)))
    return chat.history.escalation


def _facts(chat: Conversation, on_progress: OnText) -> list[Candidate]:
    """Hear the put-off messages in order on a scratch store, so a later correction or
    "forget" still wins.
    """
    stored, now = chat.store.load(), chat.clock()
    scratch, found = Scratch(stored), []
    settings = replace(
        chat.settings, long_term=True, learn_when="message", review=False
    )
    for exchange in chat.history.exchanges:
        learned = Learned(edits=exchange.learned.edits + exchange.learned.held)
        if (
            put_off := exchange.settings.learn_when == "close"
            or not exchange.settings.long_term
        ):
            on_progress(f"Looking for facts in turn {exchange.turn.id}")
            before = (
                chat.history.transcript[exchange.turn.id - 2]
                if exchange.turn.id > 1
                else None
            )
            learned = learn(
                exchange.turn.question, scratch, settings, chat.responder, now, before
            )
            if learned.call:
                chat.log_call(exchange.turn.id, learned.call)
        (learned if put_off else Learned(edits=exchange.learned.held)).commit(
            scratch, now
        )
        found += [(edit, exchange.turn.id) for edit in learned.edits]

    def holds(facts: Facts, edit: Edit) -> bool:
        has_it = any(
            f.has_key(edit.fact.key) and f.has_value(edit.fact.value)
            for f in current(facts, now)
        )
        return has_it != edit.proposal.retracts

    standing = {
        describe(edit): Candidate(
            edit, f"turn {id}: “{edit.proposal.words}”", stored=holds(stored, edit)
        )
        for edit, id in found
        if holds(scratch.load(), edit)
        and not (edit.proposal.retracts and holds(stored, edit))
    }
    return list(standing.values())


def _outcome(chat: Conversation, on_progress: OnText) -> Candidate:
    turns = name_turns(1, len(chat.history.transcript))
    try:
        line, doubt = _one_line(chat, on_progress)
    # Closing must not depend on the model. The user can write the line.
    except LabError as error:
        line, doubt = "", f"It could not be written. {error}"
    proposal = Proposal(OUTCOME_KEY, line, line, another=True)
    doubt = doubt or policy.objection(
        proposal, replace(chat.settings, min_confidence=0)
    )
    fact = new_fact(OUTCOME_KEY, line, "handoff", chat.clock())
    return Candidate(
        Edit(proposal, fact),
        f"{chat.responder.name}, from {turns}",
        doubt=doubt,
        ticked=not doubt,
    )


def _one_line(chat: Conversation, on_progress: OnText) -> tuple[str, str]:
    """The line, and any reason to distrust it."""
    notes = [
        *_whole_summary(chat, on_progress).lines,
        *filter(None, ["; ".join(chat.history.task.state)]),
    ]
    on_progress("Writing the outcome")
    role = Note.instructing(prompts.SUMMARIZER, why="Sets the summarizer's task.")
    question = f"{as_data('Notes on a conversation:', notes)}\n\n{prompts.OUTCOME}"
    opening = prompts.OUTCOME_OPENING if chat.responder.takes_opening else ""
    answer = chat.ask_aside(
        Context((role,), (), question, chat.responder.counter, "summary", opening)
    )
    # A model that was handed its first words rambles after the line. Any other may lead
    # up to it.
    line = (read_notes(answer) or [""])[0 if opening else -1]
    return textwrap.shorten(line, MAX_OUTCOME_CHARACTERS, placeholder="…"), invented(
        line, question
    )


def _whole_summary(chat: Conversation, on_progress: OnText) -> Summary:
    """The running summary, carried on to the last turn.

    The conversation's own stays as it is.
    """
    on_progress("Summarizing the whole chat")
    summary = chat.history.summary
    settings = replace(chat.settings, guard=True, max_tokens=None)
    rest = chat.history.transcript[summary.covers :]
    ask = partial(chat.ask, chat.responder, turn_id=len(chat.history.transcript))
    versions = list(refreshed(summary, rest, settings, chat.responder, ask))
    return versions[-1] if versions else summary
