"""Memory across runs takes tips on how to work.

A case fact kept here would pose as evidence next time.
"""

import re
from dataclasses import dataclass

from memory.context import as_data
from memory.labs.case_review import prompts
from memory.labs.case_review.case import Case
from memory.labs.case_review.findings import passages
from memory.labs.case_review.reading import Read
from memory.labs.case_review.review import Compacted, Review
from memory.labs.case_review.state import is_superseded
from memory.saving.work import Work
from memory.short_term.summarizer import read_notes
from memory.text.values import exact_values
from memory.text.words import keywords, mentions

MAX_TIPS, MAX_CHARACTERS = 4, 160
# A tip must use one of these words, and sharing them with a case proves nothing.
_WORK = frozenset(
    keywords(
        "document batch quote quotation cite citation evidence source question answer "
        "review reviewer read check checked verify compare assume assumption finding "
        "memo note summary compaction state record log order first last early later "
        "open ask manifest file audit statement claim corroboration confirm cross "
        "detail page"
    )
)
_CONCLUDES = re.compile(
    r"(?i)\b(?<!there )(?:is|are|was|were|been|found|committed|"
    r"confirmed)\s+(?:\w+\s+){0,2}(?:violat\w+|breach\w*|fraud\w*|guilty|innocent|"
    r"(?:non-?)?compliant|gaps?|at fault|to blame)\b|\b(?:violated|breached|broke|"
    r"lied|conclu(?:ded|des? that|sion is))\b|\b(?:is|was|answer|answers are) (?:yes|"
    r"no|wrong|right|true|false)\b(?! \w)|\bis (?:wrong|right) and\b"
)


@dataclass(frozen=True)
class Proposed:
    text: str
    refusal: str  # Empty if it may be stored.


def refusal(tip: str, case: Case, instruction: str) -> str:
    """Why this may not be stored, or "".

    The instruction only asks the model; this is what holds it to it.
    """
    if len(tip) > MAX_CHARACTERS:
        return f"It is over {MAX_CHARACTERS} characters."
    if why := about_the_case(tip, case, instruction):
        return why
    if _WORK.isdisjoint(keywords(tip)):
        return "It does not say how to do the work."
    return ""


def about_the_case(tip: str, case: Case, instruction: str) -> str:
    """Why this is a fact or a conclusion, and so no tip. Or ""."""
    for id in [each.id for each in case.documents] + [q.id for q in case.questions]:
        if keywords(id) and mentions(tip, id):
            return f"It names {id}, so it is about this case."
    if phrase := ruled_out(tip, instruction):
        return f"The instruction rules out “{phrase}”."
    told = [case.title, *(question.ask for question in case.questions)]
    told += [line for document in case.documents for line in passages(document)]
    for value in (value for text in told for value in exact_values(text)):
        if mentions(tip, value):
            return f"“{value}” is a fact of this case."
    own = set(keywords(tip)) - _WORK
    for text in told:
        if len(own.intersection(keywords(text))) >= 2:
            return f"It repeats the case: “{text}”"
    if _CONCLUDES.search(tip):
        return "It is a conclusion, and those belong in the memo."
    return ""


def ruled_out(tip: str, instruction: str) -> str:
    """The tip's first phrase that the instruction has in quotation marks."""
    phrases = re.findall(r"[\"“]([^\"“”]+)[\"”]", instruction)
    return next((phrase for phrase in phrases if mentions(tip, phrase)), "")


def reflect(review: Review, instruction: str) -> list[str]:
    """Ask the responder for tips. It sees its findings too, so each must be checked."""
    findings = [f"{f.document}: “{f.quotation}”" for f in review.state.facts[-2:]]
    story = as_data("How the review went:", [*findings, *_observations(review)])
    ask = " ".join(f"{prompts.REFLECT} {instruction}".split())
    context = review.chat.responder.one_off(
        "summary", prompts.INSTRUCTIONS, f"{story}\n\n{ask}", prompts.REFLECT_OPENING
    )
    notes = read_notes(review.chat.ask(context).answer.text.strip())
    return [line.replace("**", "") for line in notes if not line.endswith(":")][:8]


def stored_tips(work: Work) -> tuple[str, ...]:
    return tuple(work.get("lessons") or ())


def store(work: Work, new: list[str]) -> None:
    """Only the newest few are kept, because every one is sent with every request."""
    work.put("lessons", tuple(dict.fromkeys([*stored_tips(work), *new]))[-MAX_TIPS:])


def _observations(review: Review) -> list[str]:
    facts, events = review.state.facts, review.events
    seen = []
    if any(is_superseded(finding, facts) for finding in facts):
        seen.append("An early answer was overturned by a later document.")
    if any(isinstance(event, Read) and event.faults for event in events):
        seen.append("A quotation failed its check against the document.")
    if review.state.open:
        seen.append("Leave a question open when no document answers it.")
    if any(isinstance(e, Compacted) and e.before != e.after for e in events):
        seen.append("Compaction dropped working state.")
    return seen or ["Reading one batch at a time went well."]
