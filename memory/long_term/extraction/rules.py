"""The careful rules, which find facts with no model call.

A clause that fits none of `patterns.py` goes to `own_words.py`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from memory.long_term.extraction import own_words, values
from memory.long_term.extraction.clauses import Clause, clauses
from memory.long_term.extraction.patterns import I_AM, RULES, Rule
from memory.long_term.extraction.policy import is_secret
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.extraction.vocabulary import (
    RESTRICTIONS,
)
from memory.long_term.keys import canonical
from memory.text.words import keywords

_COMPILED = [
    (rule, re.compile(rf"\b(?:{rule.pattern})", re.IGNORECASE)) for rule in RULES
]
_LONGEST_CLAUSE = 300
# A longer message is a document, and only the precise keys are looked for in it.
MAX_TALK_CHARACTERS = 2000
_TOO_LONG = (
    f"In a message of over {MAX_TALK_CHARACTERS:,} characters, only the usual keys "
    "are looked for."
)
_LEAVES_OUT_I = re.compile(r"(?i)(?:am|have|like|love|hate|prefer|live|work|don't)\b")
_NEEDS_NO_I = re.compile(
    r"(?i)(?:got (?:an?|two|\d+)|used to|grew up|work (?:at|as|for)|moved to) "
)
_LEAVES_OUT_MORE = re.compile(
    r"(?i)(?P<been>been \w+ing )|fav(?:ou?rite|e)? \w+(?: \w+)? (?:is|are) "
)
_ADDS_NOTHING = re.compile(
    r"(?i)(?:wh\w+|how|can|could|do|is|are|any|tell|give|please|thanks?|nice|lol)\b|"
    r".*\byour?\b"
)
_NOT_A_NOTE = re.compile(
    r"(?i)(?:to|when|how|what|me|time|day|the time|if|you|it|this|that)\b"
)


def extract(message: str) -> list[Proposal]:
    """Cut the message into clauses, and hold each against the patterns.

    >>> [(p.key, p.value) for p in extract("My name is Priya and I am learning Python")]
    [('name', 'Priya'), ('studies', 'I am learning Python')]
    """
    is_talk = len(message) <= MAX_TALK_CHARACTERS
    found: list[Proposal] = []
    last: list[Proposal] = []  # From the clause before.
    for clause in clauses(message):
        before = last[-1] if last and clause.joint and not clause.objection else None
        clause = _with_its_subject(clause, before)
        last = _from_clause(clause, ordinary_talk=is_talk)
        if before and before.own_words and _says_more(clause, last):
            whole = before.value + clause.joint + clause.whole
            last = [replace(found.pop(), value=whole, words=whole)]
        found += last
    if not is_talk:
        found.append(Proposal("note", "", "the rest", objection=_TOO_LONG))
    return found


def _with_its_subject(clause: Clause, before: Proposal | None) -> Clause:
    """People leave out "I" and "my", as in "got two cats"."""
    text = clause.text
    after_i = before and re.match(r"(?i)i(?:m|ve)?\b", before.words)
    if (after_i and _LEAVES_OUT_I.match(text)) or _NEEDS_NO_I.match(text):
        return replace(clause, text=f"I {text}")
    if left_out := _LEAVES_OUT_MORE.match(text):
        subject = "I've" if left_out["been"] else "my"
        return replace(clause, text=f"{subject} {text}")
    return clause


def _says_more(clause: Clause, found: list[Proposal]) -> bool:
    """As "and she is a pilot" does, after "my sister lives in Cork"."""
    if any(proposal.objection != own_words.NOT_ABOUT_YOU for proposal in found):
        return False  # It stands by itself.
    if clause.passing or clause.hedged or is_secret(clause.text):
        return False
    starts_afresh = re.match(r"(?i)i\b|forget|remember", clause.text)
    return not (starts_afresh or _ADDS_NOTHING.match(clause.text))


def _from_clause(clause: Clause, *, ordinary_talk: bool) -> list[Proposal]:
    is_short, found = len(clause.text) <= _LONGEST_CLAUSE, []
    for each in _matches(clause) if is_short or clause.to_remember else ():
        objection = each.objection or clause.objection
        found.append(replace(each, objection=objection, passing=_passes(each, clause)))
    could_be_a_note = len(clause.text.split()) > 2 and not _NOT_A_NOTE.match(
        clause.text
    )
    if not found and clause.to_remember and could_be_a_note:
        found = [
            Proposal("note", clause.whole, clause.whole, objection=clause.objection)
        ]
    if not found and ordinary_talk and is_short:
        found = list(filter(None, [own_words.from_clause(clause)]))
    return [replace(each, confidence=0.4) if clause.hedged else each for each in found]


def _matches(clause: Clause) -> Iterator[Proposal]:
    text = values.trimmed(clause.text[:_LONGEST_CLAUSE])
    # In a clause that will be declined anyway we look everywhere, to show the student
    # what was passed over.
    anywhere = bool(clause.objection or clause.passing)
    for rule, pattern in _COMPILED:
        match = pattern.match(text) or (anywhere and _later(pattern, text, clause))
        if not match or not (cut := rule.cut(match["value"])):
            continue
        groups, ends_on_value = match.groupdict(), match.end("value") == match.end()
        says_another = bool(re.search(r"(?i)\b(?:also|other|another)\b", match[0]))
        for value in [cut] if isinstance(cut, str) else cut:
            end = match.start("value") + match["value"].find(value) + len(value)
            end += text[end : end + 1] in ("'", '"', "”")
            yield Proposal(
                key=_key(rule.key.format(**groups), value),
                value=value,
                words=text[match.start() : end] if ends_on_value else match[0],
                confidence=rule.confidence,
                retracts=bool(groups.get("not")),
                another="_name" in rule.key and says_another,
            )
        if ends_on_value or re.match(I_AM, text, re.IGNORECASE):
            yield from _said_in_the_same_breath(clause, text, end, rule)
        return


def _key(key: str, value: str) -> str:
    """Being gluten-free does not stop anyone being vegan, so it has a key of
    its own.
    """
    is_restriction = key == "diet" and re.fullmatch(RESTRICTIONS, value, re.IGNORECASE)
    return "dietary_restriction" if is_restriction else canonical(key)


def _said_in_the_same_breath(
    clause: Clause, text: str, end: int, rule: Rule
) -> Iterator[Proposal]:
    """“I'm Bo, a nurse” says two things with one “I'm”."""
    rest, i_am = text[end:], re.match(I_AM, text, re.IGNORECASE)
    more = re.match(r",? (?:and )?(.+)", rest)
    if not more or rule.key == "allergy" or clause.objection or is_secret(text):
        return
    again = Clause(f"I'm {more[1]}")
    may_fit = i_am and re.match(r"(?:an? |living in |based in ).+|[a-z-]+$", more[1])
    if may_fit and (precise := list(_matches(again))):
        for proposal in precise:
            yield replace(proposal, words=proposal.words.removeprefix("I'm "))
    elif i_am and rule.key == "name" and re.match(r",| from ", rest):
        yield from filter(None, [own_words.from_clause(again)])
    elif len(keywords(rest)) > 1:
        yield Proposal("note", text, text, objection="Only its main point fits a key.")


def _later(pattern: re.Pattern[str], text: str, clause: Clause) -> re.Match[str] | None:
    match = pattern.search(text)
    return match if match and (clause.objection or "moved" not in match[0]) else None


def _passes(proposal: Proposal, clause: Clause) -> bool:
    """“I moved to Porto this week” is not a passing remark."""
    is_for_now = clause.passing and "moved" not in proposal.words
    return proposal.passing or proposal.key == "mood" or is_for_now
