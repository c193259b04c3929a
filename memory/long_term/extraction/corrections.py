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
        if self.old and mentions(text, self.old):
            return phrase_pattern(self.old).sub(lambda _: self.new, text)
        if self.old:
            return ""
        pieces = list(_KINDS.finditer(f" {self.new}"))
        if not set(keywords(_KINDS.sub("", f" {self.new}"))) <= set(keywords(text)):
            pieces = []
        for piece in pieces:
            alike = [x for x in _KINDS.finditer(text) if x.lastgroup == piece.lastgroup]
            if piece["day"] and not alike:
                alike = list(re.finditer(rf"(?i){_DATE}", text))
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
    start = message.replace("’", "'")[:300]
    joined = re.sub(rf"(?i)^({_CUE}+?)[.!] ", r"\1, ", start)  # As in "Oops. It's 4."
    return list(filter(None, map(_correction, sentences(joined))))


def _correction(sentence: str) -> Correction | None:
    if "?" in sentence or not (match := _CORRECTION.fullmatch(sentence)):
        return None
    new, old = match["new"], match["old"] or match["old_first"] or ""
    if re.search(r"(?i)\b(?:i|im|my|you|we|not)\b", new):
        return None
    if re.search(r"(?i)\bmake (?:that|it)\b", sentence) and not _kinds_in(f" {new}"):
        return None  # "Make it shorter" is about the reply.
    is_marked = bool(match["meant"] or match["cue"] == "*")
    has_cue = match["cue"] or match["late_cue"]
    if not (is_marked or old or (has_cue and (match["its"] or _KINDS.fullmatch(new)))):
        return None
    sure = is_marked and not re.match(r"(?i)make it|i mean\b", sentence)
    return Correction(sentence.rstrip(".!"), new.strip(" ,"), old.strip(".!"), sure)


def proposal_for(correction: Correction, facts: Facts, just_said: str) -> Proposal:
    """It corrects the newest fact that it fits, and that it names or has come up."""
    words, kinds = correction.words, _kinds_in(f" {correction.new}")
    named = set(keywords(correction.old or _KINDS.sub("", f" {correction.new}")))
    # If it gives a day and no day was just said, it is about something further back.
    looks_further = kinds and not kinds & _kinds_in(just_said.replace(words, ""))
    for age, fact in enumerate(reversed(facts)):
        value = as_text(fact.value)
        is_quoted = mentions(just_said, fact.words) or mentions(just_said, value)
        is_near = (
            looks_further and age < 2 and correction.sure and kinds <= _kinds_in(value)
        )
        is_named = named and named <= set(keywords(value))
        is_meant = is_quoted or is_near or is_named or _is_repeated(value, just_said)
        if is_meant and (new := correction.applied_to(value)):
            own = fact.type == "statement"
            return Proposal(fact.key, new, words, 0.8, own_words=own, replaces=value)
    return Proposal(
        "note", words, words, objection="It fits no fact that just came up."
    )


def restated(new: Proposal, facts: Facts) -> Fact | None:
    """The statement that a new one replaces, by another value or by its opposite."""
    newest_first = reversed(_statements(facts, new.key))
    return next((f for f in newest_first if _outdates(new, as_text(f.value))), None)


def denied(new: Proposal, facts: Facts) -> list[Proposal]:
    """“I am vegan” ends a stored “I am not vegan”."""
    said = [as_text(fact.value) for fact in _statements(facts, new.key)]
    opposite = [text for text in said if is_negated(text) and mentions(text, new.value)]
    return [Proposal(new.key, text, new.words, retracts=True) for text in opposite]


def _statements(facts: Facts, key: str) -> list[Fact]:
    return [fact for fact in facts if fact.type == "statement" and fact.has_key(key)]


def is_negated(text: str) -> bool:
    return _NEGATION.search(text) is not None


def _outdates(new: Proposal, old: str) -> bool:
    said, earlier, negated = _gist(new.value), _gist(old), is_negated(new.value)
    if negated != is_negated(old):
        return bool(said) and (said <= earlier if negated else said == earlier)
    has_changed = re.search(r"(?i)\b(?:now|these days|instead)\b", new.value)
    if new.key in _ONE_AT_A_TIME and has_changed:
        return keywords(new.value)[:1] == keywords(old)[:1]
    is_my = re.match(r"(?i)(?:my|our) .+ (?:is|are) ", new.value)
    defines = is_my or new.key in ("age", "has")
    return bool(defines and _KINDS.search(old)) and _shape(new.value) == _shape(old)


def _kinds_in(text: str) -> set[str | None]:
    return {piece.lastgroup for piece in _KINDS.finditer(text)}


def _is_repeated(value: str, text: str) -> bool:
    """Whether a reply gave this fact back, in its own words."""
    exact = [piece[0] for piece in _KINDS.finditer(value)]
    shared = set(keywords(value)) & set(keywords(text))
    return len(shared) > 1 and any(mentions(text, piece) for piece in exact)


def _gist(text: str) -> set[str]:
    affirmed = _NEGATION.sub("", text)
    return set(keywords(re.sub(r"(?i)\bany ?(?:more|longer)\b", "", affirmed)))


def _shape(text: str) -> set[str]:
    """The same for "my locker is 418" and "my locker is now 520"."""
    by_kind = _KINDS.sub(lambda piece: f"{piece.lastgroup}kind", text)
    return _gist(by_kind) - {"new", "instead"}
