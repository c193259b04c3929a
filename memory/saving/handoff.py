"""The end of a session. Little of a transcript is worth keeping, so the user chooses.

Escalating is the same idea for another reader: a person who takes the chat over.
"""

import re
import textwrap
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from memory import prompts
from memory.context import as_data
from memory.conversation import Conversation
from memory.errors import LabError
from memory.extras import extras_of
from memory.history import Candidate, History
from memory.long_term.extraction import policy
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, as_text, name_facts, new_fact
from memory.long_term.forgetting import not_held, phrases_of
from memory.long_term.learning import Edit, Learned
from memory.long_term.ledger import Change, reverted
from memory.long_term.store import Scratch, Snapshot, Store
from memory.saving.erasing import Eraser
from memory.short_term.guard.check import invented
from memory.short_term.summarizer import read_notes, refreshed
from memory.short_term.summary import Summary
from memory.text.turn_names import name_turns
from memory.transcript import Turn

OUTCOME_KEY = "session_outcome"
MAX_OUTCOME_CHARACTERS = 200
MAX_NAMED = 40
UNKEPT = (
    "A fact that is not kept is erased from the outcome too. If it replaced a value "
    "from before this session, that comes back. If you keep nothing, the store is as "
    "the session found it, less what you asked to forget."
)
_NO_TURNS = "This chat has no turns yet, so there is nothing to hand over."


def offer(chat: Conversation) -> tuple[Candidate, ...]:
    """Work out what could be kept. Nothing is stored or discarded until `keep`."""
    if not (chat.history.transcript or chat.store.ledger.changes):
        raise LabError(_NO_TURNS)
    candidates = (*_facts(chat), _outcome(chat))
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


def keep(chat: Conversation, chosen: Collection[int]) -> str:
    """Keep the candidates at these places in the offer, and say what was done."""
    *facts_offered, outcome = chat.history.handoff
    refused = [c for i, c in enumerate(facts_offered) if i not in chosen]
    kept = [c for i, c in enumerate(facts_offered) if i in chosen]
    eraser = Eraser(phrases_of(candidate.edit.fact for candidate in refused))
    if len(facts_offered) in chosen and outcome.edit.fact.value:
        # A fact that was refused must not come in by the back door.
        kept.append(eraser.clean(outcome))
    records = {f.id for c in refused for f in (c.edit.fact, c.edit.before) if f}
    source = {candidate.edit.fact.words for candidate in refused}
    made = _made_by_the_session(chat.store)
    undone = [each for each in made if each.fact.id in records or not chosen]

    def change(facts: Facts) -> Facts:
        facts = reverted(facts, undone)
        for candidate in kept:
            if not candidate.stored:
                facts = candidate.edit.apply(facts, chat.clock())
        # Two facts can come from one sentence, which each of them quotes.
        quoting = {each.fact.id for each in made} | {c.edit.fact.id for c in kept}
        quoting -= {each.fact.id for each in undone}
        return tuple(
            replace(fact, words=eraser.clean(fact.words))
            if fact.id in quoting and fact.words in source
            else fact
            for fact in facts
        )

    chat.store.update(change, forgetting=tuple(x.after for x in undone if x.after))
    chat.store.ledger.changes = ()
    return _report(kept, [each.before for each in undone if each.before])


def describe(edit: Edit) -> str:
    if edit.proposal.retracts:
        return f"No longer true: {edit.fact.line}"
    if edit.before and edit.before.line != edit.fact.line:
        return f"{edit.fact.line}, in place of {edit.before.line}"
    return edit.fact.line


def escalate(chat: Conversation) -> str:
    """A note for a person, so that the user does not have to say it all again."""
    turns, task = chat.history.transcript, chat.history.task
    if not turns:
        raise LabError(_NO_TURNS)
    notes = f"Notes on {name_turns(1, len(turns))}, by {chat.responder.name}:"
    last_turn = [f"{message.role}: {message.text}" for message in turns[-1].messages]
    parts = [
        as_data("Where it stands:", task.state) if task.state else "",
        as_data(notes, _whole_summary(chat).lines),
        as_data("Scratchpad:", task.scratchpad) if task.scratchpad else "",
        as_data("The last turn, word for word:", last_turn),
    ]
    note = "\n\n".join(filter(None, parts))
    chat.restore(replace(chat.history, escalation=note))
    return note


def _made_by_the_session(store: Store) -> list[Change]:
    standing = store.ledger.standing(store.load())
    return [change for change in standing if not change.is_forgetting]


def _facts(chat: Conversation) -> list[Candidate]:
    """What the session has changed in the store, and then what it has put off.

    Put-off messages are read in order, so a later correction or "forget" wins.
    """
    now, scratch = chat.clock(), Scratch(chat.store.load())
    turns: dict[str, int] = {}  # By the cause of a change.
    for exchange in (each for each in chat.history.exchanges if not each.script):
        turn, settings, learned = exchange.turn, exchange.settings, exchange.learned
        if settings.learn_when == "close" or not settings.long_term:
            turns[_learn_late(chat, turn, scratch).id] = turn.id
        else:
            Learned(edits=learned.held, id=learned.id).commit(scratch, now)
        causes = (learned.id, *(edit.fact.id for edit in learned.held))
        turns |= dict.fromkeys(causes, turn.id)
    turns.pop("", None)
    return [
        Candidate(_as_edit(change, now), _source(change, turns), store is not scratch)
        for store in (chat.store, scratch)
        for change in _made_by_the_session(store)
    ]


def _as_edit(change: Change, now: datetime) -> Edit:
    fact, before = change.fact, change.before
    proposal = Proposal(
        fact.key,
        as_text(fact.value),
        fact.words,
        retracts=not (change.after and fact.is_current(now)),
        another=not before,
        replaces=as_text(before.value) if before else "",
    )
    return Edit(proposal, fact, corrects=bool(before), before=before)


def _source(change: Change, turns: dict[str, int]) -> str:
    if not change.cause:
        return "the editor"
    turn = f"turn {turns[change.cause]}" if change.cause in turns else "a cleared turn"
    return f"{turn}: “{change.fact.words}”" if change.fact.words else turn


def _learn_late(chat: Conversation, turn: Turn, scratch: Scratch) -> Learned:
    at_once = replace(chat.settings, long_term=True, learn_when="message", review=False)
    past = History(chat.history.transcript[: turn.id])
    fork = chat.fork(at_once, history=past, store=scratch)
    status = f"Looking for facts in turn {turn.id}"
    fork.use(
        caller=replace(
            chat.caller, on_progress=lambda _: chat.caller.on_progress(status)
        )
    )
    learned = fork.learn()
    for call in learned.calls:
        chat.restore(chat.history.with_call(turn.id, call))
    return learned


def _outcome(chat: Conversation) -> Candidate:
    try:
        line, doubt = _one_line(chat)
    # Closing must not depend on the model. The user can write the line.
    except LabError as error:
        line, doubt = "", f"It could not be written. {error}"
    line = Eraser(_taken_out(chat)).clean(line)
    proposal = Proposal(OUTCOME_KEY, line, line, another=True)
    doubt = doubt or policy.objection(proposal, chat.settings)
    fact = new_fact(OUTCOME_KEY, line, "handoff", chat.clock())
    count = len(chat.history.transcript)
    turns = name_turns(1, count) if count else "no turns"
    source = f"{chat.responder.name}, from {turns}"
    return Candidate(Edit(proposal, fact), source, doubt=doubt, ticked=not doubt)


def _taken_out(chat: Conversation) -> tuple[str, ...]:
    """What the user has removed from the store must not return in the outcome."""
    learned = [exchange.learned for exchange in chat.history.exchanges]
    stored = [edit.fact for each in learned for edit in each.edits]
    said = (*phrases_of(stored), *(value for each in learned for value in each.erased))
    kept = phrases_of(facts := chat.store.load())
    return not_held((phrase for phrase in said if phrase not in kept), facts)


def _one_line(chat: Conversation) -> tuple[str, str]:
    """The line, and any reason to distrust it."""
    if not chat.history.transcript:
        return "", "The chat was cleared, so there is nothing to write it from."
    notes = list(_whole_summary(chat).lines)
    if state := "; ".join(chat.history.task.state):
        notes.append(state)
    chat.caller.on_progress("Writing the outcome")
    question = f"{as_data('Notes on a conversation:', notes)}\n\n{prompts.OUTCOME}"
    task, opening = prompts.SUMMARIZER, prompts.OUTCOME_OPENING
    request = chat.responder.one_off("summary", task, question, opening)
    lines = read_notes(chat.ask(request).answer.text.strip()) or [""]
    # A model that was handed its first words rambles after the line. Any other may lead
    # up to it.
    line = lines[0] if extras_of(request).opening else lines[-1]
    short = textwrap.shorten(line, MAX_OUTCOME_CHARACTERS, placeholder="…")
    return short, invented(line, question)


def _whole_summary(chat: Conversation) -> Summary:
    """The running summary, carried on to the last turn. The chat's own is unchanged."""
    chat.caller.on_progress("Summarizing the whole chat")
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
        lines.append(f"   From {candidate.source}")
        if remark:
            lines.append(f"   {remark}")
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


def _report(kept: list[Candidate], back: list[Fact]) -> str:
    words = ["The session is closed, and its transcript is discarded."]
    if lines := "; ".join(describe(each.edit) for each in kept[:MAX_NAMED]):
        more = f", and {len(kept) - MAX_NAMED:,} more" if kept[MAX_NAMED:] else ""
        words.append(f"Kept: {lines.removesuffix('.')}{more}.")
    else:
        words.append("Nothing from it was kept.")
    if back:
        words.append(f"Back as it was before the session: {name_facts(back)}.")
    return " ".join(words)
