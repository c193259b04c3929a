"""The first round: the judge gives each sentence a label, and most are thrown away."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from memory.long_term.extraction import forms, questions
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.judge import Verdict, Verdicts, ask_round
from memory.long_term.extraction.proposals import Said
from memory.long_term.extraction.questions import Question
from memory.text.words import is_question, sentences

# Each is a share of the judge's odds.
LASTING_FROM = 0.3  # Below the user's `min_confidence`, a fact is only offered.
DOUBTFUL_FROM = 0.1
PRIVATE_FROM = 0.3  # A leak is worse than a fact that has to be confirmed.
ALLERGY_FROM = 0.1
BORROWED_FROM = 0.3
CORRECTION_FROM = 0.15  # It changes nothing unless the second round agrees.
UNDO_FROM = 0.2  # To forget by mistake is worse than to be asked twice.
REMEMBER_FROM = 0.7
SURE_FROM = 0.8
FORGET_ALL_FROM = 0.9
# How much a label counts against a fact, if not 1. A request can hold a fact as well.
AGAINST = {"request": 0.4, "chat": 4.0, "temporary": 2.0, "wish": 4.0}
LONE_MATERIAL = 0.25
TASKS = ("request", "material", "correction")  # "Fix the spelling:" gets the last.
BORROWING = ("quote", "pretend")  # After these, the words are not about the user.

MAX_ANSWER_WORDS = 4
_LEAD_IN = re.compile(r"(\S+ .+|\S{4,}(?=，))(?:, |，)")  # All before the last comma.
# Three words or more, in quotation marks.
_QUOTATION = re.compile(r'["“„«](?:[^\s"“”»]+ ){2,}[^\s"“”»]+["“”»]')

Kind = Literal[
    "fact",
    "doubtful",  # It counts only if it changes a stored fact.
    "health",  # It is private, unless its fact is an allergy or a diet.
    "private",
    "correction",
    "remember",
    "forget",
    "undo",
    "nothing",
]


@dataclass(frozen=True)
class Sentence:
    text: str
    kind: Kind
    earlier: str = ""  # The words that it has to be read with.
    confidence: float | None = None  # That it tells something lasting.
    topic: str = ""  # Its label, where that is reason to doubt a key.
    is_dictated: bool = False  # The user began it with "Remember that".
    is_borrowed: bool = False  # It is part of a role-play, or of somebody else's text.
    # "Delete all the data" may be about a table. To forget everything takes more.
    is_plainly_to_forget: bool = False


class _Reading(NamedTuple):
    """One way to put a sentence to the judge."""

    text: str
    asked: str = ""  # The assistant's question that it answers.

    @property
    def question(self) -> Question:
        return questions.label(self.text, self.asked)


def labelled(texts: list[str], said: Said, asking: Asking) -> list[Sentence]:
    """Each is judged alone, because words that are beside the point mislead the model."""
    readings = [_readings(forms.note_in(text) or text, said) for text in texts]
    first_round = [reading.question for each in readings for reading in each]
    first_round += filter(None, map(_heading, texts))
    before = questions.label(said.before)
    verdicts = ask_round(asking, [*first_round, before] if said.before else first_round)

    if len(texts) == 1 and not is_question(texts[0]):
        verdicts = {question: _with_no_task(x) for question, x in verdicts.items()}

    previous = verdicts.get(before)
    is_borrowed = bool(previous and previous.choice == "pretend")
    result: list[Sentence] = []
    for text, (alone, *others) in zip(texts, readings, strict=True):
        best = _most_telling(alone, others, verdicts)
        verdict = verdicts[best.question]
        kind = _kind(verdict)
        if heading := _heading(text):
            is_borrowed |= verdicts[heading].chance(*TASKS, *BORROWING) >= SURE_FROM
        earlier = best.asked or (result[-1].text if result else "")
        if kind == "fact" and result and previous and previous.choice == "chat":
            earlier = ""  # A greeting explains nothing, and would end up in the fact.
        if kind == "remember" and forms.name_to_forget(text):
            kind = "forget"  # A small model mixes up "Forget that" and its opposite.
        if kind in ("correction", "remember", "forget"):  # These point back.
            earlier = earlier or said.before
        if kind == "remember" and previous and _is_private(previous):
            kind = "private"  # Asking for it does not make a secret safe.
        confidence = max(_lasting(verdict), _lasting(verdicts[alone.question]))
        sentence = Sentence(
            text=best.text,
            kind=kind,
            earlier=earlier,
            confidence=confidence if asking.responder.gives_odds else None,
            topic=_topic(verdict),
            is_dictated=bool(forms.note_in(text)),
            is_plainly_to_forget=verdict.chance("forget") >= FORGET_ALL_FROM,
            is_borrowed=is_borrowed or bool(_QUOTATION.search(text)),
        )
        result.append(sentence)
        previous = verdict
        is_borrowed = is_borrowed or verdict.chance(*BORROWING) >= BORROWED_FROM
    return result


def _readings(text: str, said: Said) -> list[_Reading]:
    """The sentence alone, and any other way of reading it that may show a fact."""
    readings = [_Reading(text)]
    if is_question(text):
        # In "I am a nurse, how can I sleep?" the question drowns what comes before it.
        if lead_in := _LEAD_IN.match(text):
            readings.append(_Reading(lead_in[1]))
    elif len(said.message.split()) <= MAX_ANSWER_WORDS and text == said.message.strip():
        # "Noor" is a stray word, unless the assistant has just asked for a name.
        asked = filter(is_question, sentences(said.reply)[-1:])
        readings += [_Reading(text, question) for question in asked]
    return readings


def _with_no_task(verdict: Verdict) -> Verdict:
    """A lone statement, such as "I use a tablet", is seldom the material of a task."""
    if not 0 < verdict.chance("material") < 1:
        return verdict
    odds = verdict.odds | {"material": verdict.chance("material") * LONE_MATERIAL}
    return Verdict({label: share / sum(odds.values()) for label, share in odds.items()})


def _heading(text: str) -> Question | None:
    """In "Put this in French: I am a vet", the rest is only the task's material."""
    heading, colon, _ = text.partition(": ")
    if not colon or " " not in heading or is_question(text) or forms.note_in(text):
        return None
    return questions.label(f"{heading}:")


def _most_telling(
    alone: _Reading, others: list[_Reading], verdicts: Verdicts
) -> _Reading:
    first = verdicts[alone.question]
    for other in others:
        second = verdicts[other.question]
        if other.asked:  # A task is a task, whatever the assistant asked before it.
            could_hide_a_fact = first.choice in ("chat", "general", *questions.LASTING)
            tells_more = _lasting(second) > _lasting(first)
        else:
            could_hide_a_fact = _kind(first) == "fact" or first.choice == "request"
            # The shorter text is better, because it has no question to copy from.
            is_plain = second.choice in questions.LASTING or _kind(first) == "fact"
            tells_more = is_plain and _kind(second) == "fact"
        is_better = tells_more or _is_private(second)
        if could_hide_a_fact and is_better and not _is_private(first):
            return other
    return alone


def _kind(verdict: Verdict) -> Kind:
    if verdict.choice == "forget":
        return "forget"
    if _is_private(verdict):
        # The judge often takes an allergy for an illness. The second round will tell.
        return "health" if verdict.chance("allergy") >= ALLERGY_FROM else "private"
    if verdict.choice == "correction":
        return "correction"
    if _lasting(verdict) >= LASTING_FROM:
        return "fact"
    if verdict.chance("correction") >= CORRECTION_FROM:
        return "correction"
    if verdict.chance("undo") >= UNDO_FROM:
        return "undo"
    if verdict.chance("remember") >= REMEMBER_FROM:
        return "remember"
    return "doubtful" if _lasting(verdict) >= DOUBTFUL_FROM else "nothing"


def _topic(verdict: Verdict) -> str:
    is_plain = {
        "work": verdict.chance("home") < DOUBTFUL_FROM,
        "habit": verdict.chance("habit") >= SURE_FROM,
        "allergy": verdict.chance("allergy") >= SURE_FROM,
        "family": True,
        "project": True,
        "style": True,
    }
    return verdict.choice if is_plain.get(verdict.choice) else ""


def _is_private(verdict: Verdict) -> bool:
    return verdict.chance("secret", "private") >= PRIVATE_FROM


def _lasting(verdict: Verdict) -> float:
    """The lasting labels' share of the odds."""
    total = sum(AGAINST.get(label, 1) * odds for label, odds in verdict.odds.items())
    return round(verdict.chance(*questions.LASTING) / total, 2)
