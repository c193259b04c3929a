"""The reveal. It is worked out from what happened, so it is true after an edit too."""

from dataclasses import dataclass

from memory.activities.course.cells import Cell, Check, Question, Step
from memory.activities.course.running import StepRun
from memory.activities.insight.tracer import PLACES, Verdict, verdict
from memory.errors import StrategyFailed
from memory.history import History
from memory.log import Log
from memory.long_term.facts import as_text, current
from memory.runtime.script import fillers
from memory.saving.copies import places_in
from memory.saving.erasing import Eraser
from memory.settings import Settings
from memory.text.turn_names import name_runs
from memory.text.words import counted, mentions
from memory.transcript import turn_of

QUESTIONS: dict[Check, str] = {
    "sent": "Will “{}” be anywhere in the last request?",
    "verbatim": "Will the turn that said “{}” still be in the last request?",
    "used": "Will “{}” be in the last reply?",
    "stored": "Will “{}” be in the saved facts?",
    "on_record": "Will “{}” be anywhere in the saved facts, or in their history?",
    "survives": "Will “{}” survive anywhere in the conversation?",
    "refused": "Will a request be refused as too large?",
    "handed_over": "Will “{}” be in the note for the person?",
}
LONGER_CHATS = (5, 6, 13, 60)  # In turns. They are for marking a window.
REVIEW_QUESTIONS = {
    "finishes": "Will it read every document?",
    "keeps_state": "Will all of its working state survive every compaction?",
    "sends_lessons": "Will the second run start with anything from the first?",
    "sends_findings": "Will the second run start with a quotation that the first found?",
    "approved": "Is the memo final when the run ends?",
}
CAUSES = ("Never stored", "Stored and not sent", "Sent and ignored")
_WHERE = {
    "facts": "as a saved fact",
    "retrieved": "in a retrieved message",
}


# Code cannot tell whether wording is right. For these, the student marks their own.
_WORDING = {
    "bullet_points": Question(
        title="Instructions",
        answer="When the user says “summarize”, answer in short bullet points.",
        checklist=("It says when to do it.", "It asks for bullet points."),
    ),
    "welcome_notice": Question(
        title="Welcome notice",
        answer="I remember this chat only until it ends. Next time, we start afresh.",
        checklist=(
            "It says that the memory ends with the session.",
            "It promises nothing that the app does not do.",
        ),
    ),
}


@dataclass(frozen=True)
class Finding:
    holds: bool
    because: str


def self_marking(cell: Cell) -> Question | None:
    """Our answer and its checklist, for a cell that is answered in free text."""
    if isinstance(cell, Step):
        return _WORDING.get(cell.goal or "")
    return cell if isinstance(cell, Question) else None


def find(ran: StepRun) -> Finding:
    step, chat = ran.step, ran.chat
    if ran.refusal:
        return Finding(step.check == "refused" and not step.goal, ran.refusal)
    needs_a_request = step.goal or step.check in ("sent", "verbatim", "used")
    if needs_a_request and not chat.history.exchanges:
        return Finding(False, "No request was sent.")
    if step.goal:
        return _goal(ran)
    match step.check:
        case "refused":
            return Finding(False, "Every request fitted.")
        case "stored" | "on_record":
            return _in_the_store(ran)
        case "handed_over":
            if mentions(chat.history.escalation, step.trace):
                return Finding(True, "The note has it.")
            return Finding(False, "The note does not have it.")
        case "survives":
            if places := places_in(Eraser([step.trace]), chat.history):
                return Finding(True, f"It is in {'; '.join(places)}.")
            return Finding(False, "No copy is left.")
    return _in_the_request(ran)


def _in_the_request(ran: StepRun) -> Finding:
    history, step = ran.chat.history, ran.step
    found = verdict(history, len(history.transcript), step.trace)
    reply = "The reply says it." if found.used else "The reply does not say it."
    if found.invented:
        reply += f" Nothing in the request supports its “{found.invented[0]}”."
    if (scores := history.exchanges[-1].selection.scores) and not scores.by_meaning:
        reply += " The embedding model could not be fetched, so only a fact that"
        reply += " shares a word with the question could be chosen."
    is_verbatim = found.place in ("window", "chosen", "waiting", "retrieved")
    holds = {"used": found.used, "verbatim": is_verbatim}.get(step.check, found.sent)
    where = _where(found, history.exchanges[-1].settings, f"“{step.trace}”")
    return Finding(holds, f"{where} {reply}")


def _where(found: Verdict, settings: Settings, phrase: str) -> str:
    if found.place == "sealed":
        return f"{phrase} cannot be seen: only the server can read its compacted item."
    if found.place == "reply":
        repeated = "But a reply that repeated it was."
        return f"The turn with {phrase} was not sent. {repeated}"
    if found.sent:
        return f"{phrase} was sent, {_WHERE.get(found.place, PLACES[found.place])}."
    not_sent = f"{phrase} was not sent."
    if found.reason == "never said" and settings.long_term:
        return f"{not_sent} It is not in this session, and not in the saved facts."
    if found.reason == "never said":
        return f"{not_sent} Nobody has said it in this session."
    if settings.strategy == "none" and found.failed == "session memory":
        return f"{not_sent} This app sends no past turns."
    return f"{phrase} was {found.reason}."


def _in_the_store(ran: StepRun) -> Finding:
    facts, phrase = ran.chat.store.load(), ran.step.trace
    for fact in current(facts, ran.chat.clock()):
        if mentions(fact.line, phrase):
            return Finding(True, f"The saved facts have “{fact.line}”.")
    for fact in facts:
        values = (fact.value, *(old.value for old in fact.history))
        if any(mentions(as_text(value), phrase) for value in values):
            kept = f"It is kept as an earlier value of “{fact.key}”."
            return Finding(ran.step.check == "on_record", kept)
    return Finding(False, "It is nowhere in the saved facts.")


def _goal(ran: StepRun) -> Finding:
    history, settings = ran.chat.history, ran.chat.settings
    last = history.exchanges[-1]
    match ran.step.goal:
        case "ten_messages":
            turns = [turn for span in last.call.context.spans for turn in span.turns]
            kept, said = sum(len(t.messages) for t in turns), 2 * (last.turn.id - 1)
            count = f"The last request kept {kept} of the {said} earlier messages."
            return Finding(kept == 10 < said, count)
        case "last_two_turns":
            return _last_two_turns(ran)
        case "bullet_points" if settings.instructions != Settings().instructions:
            return Finding(True, "Your instructions were sent.")
        case "bullet_points":
            return Finding(False, "Change the instructions.")
        case "welcome_notice" if settings.welcome.strip():
            where = "The notice is above the chat, and not in the request."
            return Finding(True, where)
        case "welcome_notice":
            return Finding(False, "There is no welcome notice yet.")
    if last.turn.id <= 3:
        short = "The chat is too short for the fact to have been forgotten."
        return Finding(False, f"{short} Keep the lines as they were.")
    if mentions(last.turn.question, ran.step.trace):
        return Finding(False, "It is in the question itself, which is not remembering.")
    return _in_the_request(ran)


def _last_two_turns(ran: StepRun) -> Finding:
    """The same code also gets longer chats, so that fixed places and lengths do not pass."""
    exchanges = reversed(ran.chat.history.exchanges)
    cases = [(each.turn.id - 1, each.call.context) for each in exchanges]
    for length in LONGER_CHATS:
        past = (
            turn_of(id, line, "Yes.") for id, line in enumerate(fillers(length, []), 1)
        )
        longer = ran.chat.fork(history=History(Log(past)))
        try:
            cases.append((length, longer.build_context("What did I say first?")))
        except StrategyFailed as failure:
            return Finding(False, f"In a chat of {length} turns: {failure}")

    for length, request in cases:
        sent, wanted = sorted(request.source_by_turn()), list(range(1, length + 1))[-2:]
        case = f"After {counted(length, 'turn')}, your code sent"
        if sent != wanted:
            should = f"It should send {name_runs(wanted)}."
            return Finding(False, f"{case} {name_runs(sent) or 'no turn'}. {should}")
        if any(note.source == "notes" for note in request.notes):
            return Finding(False, f"{case} notes too. Return only the last two turns.")
    return Finding(True, "Every request had only the last two turns.")


def cause(ran: StepRun) -> tuple[str, str]:
    """Why the last reply does not have the phrase, as one of CAUSES, and the evidence."""
    history, phrase = ran.chat.history, ran.step.trace
    if not history.exchanges:
        return CAUSES[0], "No request was sent."
    found = verdict(history, len(history.transcript), phrase)
    if found.sent and found.used:
        return "Nothing failed", "It was sent, and the reply has it."
    if found.sent:
        return CAUSES[2], f"“{phrase}” is in the request, and not in the reply."
    if _in_the_store(ran).holds:
        return CAUSES[1], f"“{phrase}” is in the saved facts, and not in the request."
    return CAUSES[0], f"“{phrase}” is not in the saved facts, so it could not be sent."
