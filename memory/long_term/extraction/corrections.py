"""Corrections as people type them.

"Oops no, its 381" means nothing without what was said just before.
"""

import re
from dataclasses import dataclass

from memory.long_term.dates import DAY
from memory.long_term.extraction import values
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, as_text
from memory.text.words import keywords, mentions, phrase_pattern, sentences

_MONTH = (
    r"(?:january|february|march|april|may|june|july|august|september|october|november|"
    r"december)"
)
_DATE = (
    rf"(?:the )?\d+(?:st|nd|rd|th)?(?: of)? {_MONTH}|{_MONTH} \d+(?:st|nd|rd|th)?|"
    r"the \d+(?:st|nd|rd|th)"
)
_KINDS = re.compile(
    rf"(?i:(?P<day>{DAY})|\b(?P<month>{_MONTH})\b|"
    r"\b(?P<time>\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m))\b|"
    r"\b(?P<number>\d+(?:[.,]\d+)*(?:st|nd|rd|th)?|two|three|four|five|six|seven|"
    r"eight|nine|ten)\b(?![-@])"
    r"|\b(?P<code>(?=[\w.@-]{0,40}[\d@])\w+(?:[.@-]\w+)*)|\b(?P<colour>red|orange|"
    r"yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver)\b)|"
    r"(?<= )(?P<name>[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)*)"
)
_SLIP = r"oo+ps|whoops|sorry|sry|correction|typo|my bad|my mistake|scratch that"
_CUE = rf"(?:(?:{_SLIP}|no+|nope|nah|wait|actually|oh|ah)\b[\s,:!.-]*|\*)"
_MEANT = (
    r"i meant?(?: to say)?|make (?:that|it)|change (?:that|it) to|(?:that |"
    r"it )?should (?:be|have been)"
)
_CORRECTION = re.compile(
    rf"(?P<cue>{_CUE}*)(?:not (?P<old_first>[^,]+?),? (?=it))?(?:(?P<meant>{_MEANT})"
    r",? |(?P<its>(?:it|that)(?:'?s| is| was)) )?(?P<late_cue>actually )?"
    r"(?P<new>(?!not )\S+?(?: \S+?){0,3}?)(?:,? not (?P<old>\S+(?: \S+){0,2}))?(?:,? "
    r"(?:instead|actually|sorry|lol|now))?[.!]*",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"(?i)\b(?:not|never|no longer|cannot|(?:do|does|did|ca|is|are|have|wo)n'?t)\b"
)
_ONE_AT_A_TIME = ("vehicle", "studies", "work", "home")


@dataclass(frozen=True)
class Correction:
    words: str
    new: str
    old: str = ""  # Known only if the user said it, as in "74, not 47".
    # "I meant tea" must be a correction. "No, it's fine" need not be.
    sure: bool = False

    def applied_to(self, text: str) -> str:
        """The text as it should have been, or "" if this does not fit it.

        >>> corrections_in("actually make that Thursday")[0].applied_to("my exam is on Monday at 9")
        'my exam is on Thursday at 9'
        """
        if self.old:
            return (
                phrase_pattern(self.old).sub(lambda _: self.new, text)
                if mentions(text, self.old)
                else ""
            )
        pieces = list(_KINDS.finditer(f" {self.new}"))
        if not set(keywords(_KINDS.sub("", f" {self.new}"))) <= set(keywords(text)):
            pieces = []
        for piece in pieces:
            alike = [
                old for old in _KINDS.finditer(text) if old.lastgroup == piece.lastgroup
            ]
            alike = alike or list(
                re.finditer(rf"(?i){_DATE}", text) if piece["day"] else ()
            )
            if not alike:
                return self._as_last_word(text) if piece["name"] else ""
            text = text[: alike[-1].start()] + piece[0] + text[alike[-1].end() :]
        return text if pieces else self._as_last_word(text)

    def _as_last_word(self, text: str) -> str:
        """English puts the news last.

        A value by itself, such as a city, is replaced whole.
        """
        new = re.sub(r"(?i)^(?:an?|the) ", "", self.new)
        is_a_value = values.name(text) == text and not re.match(
            r"(?i)(?:i|im|my) ", text
        )
        likely = new[0].isupper() or re.match(rf"(?i){_SLIP}", self.words)
        if not values.name(new) or not (self.sure or (is_a_value and likely)):
            return ""
        if re.search(r"\d\S*$", text):  # A word does not correct a number.
            return ""
        return new if is_a_value else f"{text.rpartition(' ')[0]} {new}".strip()


def corrections_in(message: str) -> list[Correction]:
    found = []
    for sentence in sentences(
        re.sub(rf"(?i)^({_CUE}+?)[.!] ", r"\1, ", message.replace("’", "'")[:300])
    ):
        match = _CORRECTION.fullmatch(sentence)
        if (
            not match
            or "?" in sentence
            or re.search(r"(?i)\b(?:i|im|my|you|we|not)\b", match["new"])
        ):
            continue
        if re.search(r"(?i)\bmake (?:that|it)\b", sentence) and not _kinds_in(
            f" {match['new']}"
        ):
            continue  # "Make it shorter" is about the reply.
        old = match["old"] or match["old_first"] or ""
        cued = (match["cue"] or match["late_cue"]) and (
            match["its"] or _KINDS.fullmatch(match["new"])
        )
        if match["meant"] or old or cued or match["cue"] == "*":
            sure = bool(match["meant"] or match["cue"] == "*") and not re.match(
                r"(?i)make it|i mean\b", sentence
            )
            found.append(
                Correction(
                    sentence.rstrip(".!"),
                    match["new"].strip(" ,"),
                    old.strip(".!"),
                    sure,
                )
            )
    return found


def proposal_for(correction: Correction, facts: Facts, just_said: str) -> Proposal:
    """It corrects the newest fact that it fits, among those that have just come up, or
    that it names.
    """
    named = set(keywords(correction.old or _KINDS.sub("", f" {correction.new}")))
    kinds = _kinds_in(f" {correction.new}")
    # If it gives a day and no day was just said, then it must be about something a
    # little further back.
    looks_further = kinds and not kinds & _kinds_in(
        just_said.replace(correction.words, "")
    )
    for age, fact in enumerate(reversed(facts)):
        value = as_text(fact.value)
        has_come_up = (
            mentions(just_said, fact.words)
            or mentions(just_said, value)
            or _is_repeated(value, just_said)
        )
        has_come_up = has_come_up or bool(
            looks_further and age < 2 and correction.sure and kinds <= _kinds_in(value)
        )
        is_named = named and named <= set(keywords(value))
        if (has_come_up or is_named) and (new := correction.applied_to(value)):
            own_words = fact.type == "statement"
            return Proposal(
                fact.key,
                new,
                correction.words,
                0.8,
                own_words=own_words,
                replaces=value,
            )
    return Proposal(
        "note",
        correction.words,
        correction.words,
        objection="It fits no fact that just came up.",
    )


def restated(new: Proposal, facts: Facts) -> Fact | None:
    """The statement that a new one takes the place of: it has another value, or it says
    the opposite.
    """
    same_key = [
        fact for fact in facts if fact.type == "statement" and fact.has_key(new.key)
    ]
    return next(
        (fact for fact in reversed(same_key) if _outdates(new, as_text(fact.value))),
        None,
    )


def denied(new: Proposal, facts: Facts) -> list[Proposal]:
    """“I am vegan” ends a stored “I am not vegan”."""
    said = [
        as_text(fact.value)
        for fact in facts
        if fact.type == "statement" and fact.has_key(new.key)
    ]
    opposite = [text for text in said if is_negated(text) and mentions(text, new.value)]
    return [Proposal(new.key, text, new.words, retracts=True) for text in opposite]


def is_negated(text: str) -> bool:
    return _NEGATION.search(text) is not None


def _outdates(new: Proposal, old: str) -> bool:
    said, earlier = _gist(new.value), _gist(old)
    if is_negated(new.value) != is_negated(old):
        return bool(said) and (
            said <= earlier if is_negated(new.value) else said == earlier
        )
    if new.key in _ONE_AT_A_TIME and re.search(
        r"(?i)\b(?:now|these days|instead)\b", new.value
    ):
        return keywords(new.value)[:1] == keywords(old)[:1]
    defines = new.key in ("age", "has") or re.match(
        r"(?i)(?:my|our) .+ (?:is|are) ", new.value
    )
    return bool(defines and _KINDS.search(old)) and _shape(new.value) == _shape(old)


def _kinds_in(text: str) -> set[str | None]:
    return {piece.lastgroup for piece in _KINDS.finditer(text)}


def _is_repeated(value: str, text: str) -> bool:
    """Whether a reply gave this fact back, in its own words."""
    exact = [piece[0] for piece in _KINDS.finditer(value)]
    shared = set(keywords(value)) & set(keywords(text))
    return len(shared) > 1 and any(mentions(text, piece) for piece in exact)


def _gist(text: str) -> set[str]:
    return set(
        keywords(re.sub(r"(?i)\bany ?(?:more|longer)\b", "", _NEGATION.sub("", text)))
    )


def _shape(text: str) -> set[str]:
    """The same for "my locker is 418" and "my locker is now 520"."""
    return _gist(_KINDS.sub(lambda piece: f"{piece.lastgroup}kind", text)) - {
        "new",
        "instead",
    }
