"""Cut a message into clauses, and say of each whether the user is really stating it.

"I am vegan" is inside "Do you think I am vegan?" too. So a rule may only match where a
clause starts, and the clause must not be asked, quoted or supposed.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from memory.text.words import sentences

NOT_THEIR_WORDS = "They are someone else's words."


@dataclass(frozen=True)
class Clause:
    text: str
    objection: str = ""
    hedged: bool = False
    passing: bool = False
    to_remember: bool = False  # It came after "remember that".
    # What came in front to say when or where, such as "on Sundays, ".
    setting: str = ""
    # What ties it to the clause before, such as " and ". Blank if it starts a sentence.
    joint: str = ""

    @property
    def whole(self) -> str:
        return self.setting + self.text


def _any(options: str) -> re.Pattern[str]:
    return re.compile(options, re.IGNORECASE)


_OPENERS = (
    r"i|i'm|im|ive|my|you|we|he|hes|she|shes|whats|pls|it(?!'s| is)|they|call|please|"
    r"what|which|who|where|when|why|how|can|could|would|will|do|does|is|are|am|any|"
    r"give|tell|suggest|recommend|show|help|forget|remember|keep|just|thanks|thank|"
    r"nice|don't|not|from now|now|also|actually|allergic|live|work|have|love|like|"
    r"prefer|hate|need|want|the \w+ (?:\w+ )?is"
)
_BREAK = _any(
    r"((?:,\s*(?:(?:and|but|so) )?| (?:and|&|but|so|because|though|although|since|"
    rf"plus) )(?=(?:{_OPENERS})\b)|;\s*| [-–—]+ |—|,? but |,? because |, so )"
)
_LEAD_IN = _any(
    r"(?:(?:hi|hey|hello)(?: there| all| everyone| again)?|good (?:morning|afternoon|"
    r"evening)|yo|well|oh|ok|okay|so|and|but|also|plus|actually|anyway|btw|by the way|"
    r"fyi|for the record|for context|just so you know|just|please|pls|plz|lol|haha|"
    r"um+|hmm+|hiya|ugh|wow|cool|yep|yes|yeah|no(?! one| longer)|nope|sorry|oops|wait|"
    r"correction|update|thanks|personally|honestly|these days|nowadays|now|"
    r"from now on|going forward|in (?:the )?future|heads up|(?:quick )?note(?: that)?|"
    r"you should know(?: that)?|(?:keep|bear) in mind(?: that)?|as i said|like i said|"
    r"as you know|fun fact)(?:[\s,:!.]+|$)|[^\w\"“'‘>]+"
)
_REMEMBER = _any(
    r"(?:(?:can|could|will|would) you (?:please )?)?(?:remember|don't forget|"
    r"do not forget)\b"
)
_HEDGE = _any(
    r"(?:i think|i guess|i believe|i suspect|maybe|perhaps|probably|"
    r"apparently)(?! in | of | about )(?: that)?,? "
)
_UNSURE = _any(
    r"\b(?:i think|i guess|maybe|perhaps|not sure|sort of|kind of|kinda)\W*$"
)
_PASSING = _any(
    r"\b(?:today|tonight|yesterday|last night|this (?:morning|afternoon|evening|week|"
    r"weekend|month|time|once)|for (?:now|the day|lent))\b"
)
_SUPPOSED = _any(
    r"\b(?:if|unless|whether|suppose|supposing|imagine|pretend|assume|assuming|"
    r"hypothetically|let's say|i wish|role-?play|dreamt|dreamed|in (?:the|this|my|a|"
    r"our) (?:story|game|novel|dream|play|scene))\b|^say\b"
)
_REPORTED = _any(
    r"(?<!\bi )\b(?:said|says|told|claims|thinks|translate|repeat after|rewrite|"
    r"proofread)\b|\b(?<!\bi )(?:wrote|writes|goes|reads|texted|example|sentence|"
    r"phrase|lyrics?)(?: me| us)?(?:[:,]|$| (?:that )?(?:i|im|my)\b)|\bhow (?:do \w+|"
    r"to) say\b|\bin \w+(?:ish|ch|an|ese),? (?:please|pls)\b"
)
_TEXT = (
    r"(?:e-?mail|message|letter|text|note|post|bio|essay|story|poem|review|paragraph|"
    r"quote|script|dialogue)"
)
# After one of these, the rest of the message is somebody else's text, or something to
# work on.
_HANDS_OVER = _any(
    r"(?<!\bi )\b(?:sent|wrote|forwarded|texted|e-?mailed|posted|said|says)(?: me|"
    r" us)? (?:this|the following)\b|\b(?:got|received|found|copied|pasting|"
    r"here(?:'?s| is)|this is|below is) (?:this|an?|the|his|her|their|"
    rf"my \w+'s) (?:\w+ )?{_TEXT}\b|\b(?:this|following)(?: {_TEXT})?(?: is|"
    r" came)? from (?:my|an?|the)\b|^(?:dear|from:|subject:|fwd:) |^(?:(?:can|could|"
    r"would) you )?(?:please |pls )?(?:translate|proofread|rewrite|rephrase|"
    r"paraphrase|summari[sz]e|(?:correct|fix|edit|check|improve|reply to|respond to|"
    r"continue) (?:this|the|my)|pretend|imagine|role-?play|act as)\b"
)
_SETTING = _any(
    r"(?:(?:when(?:ever)?|since|after|before|while) (?:i|my|we)\b|in|on|at|for|during|"
    r"every|last|next|one day|some ?day|as an?|growing up|most|after|before|since|"
    r"sometimes|usually|once|tomorrow|\w+ \w+ ago)\b[^?:,]{0,50}?(?:, (?=my\b)|"
    r",? (?=(?:i|im|ive|we)\b))"
)
_HALF_A_SUBJECT = _any(r"(?:^my \w+|(?:^|, )me) and $")  # As in "my wife and I sail".
_JOKE = _any(
    r"\b(?:just kidding|only joking|i'm joking|i'm kidding|jk|i lied|said no ?one|"
    r"that's a lie)\b|[,.…] ?not!*$"
)
_QUOTATION = _any(
    r"```.*?```|`[^`\n]+`|\"[^\"]*\"|“[^“”]*”|«[^«»]*»|(?<!\w)['‘](?:[^'‘]|"
    r"'(?=\w)){0,300}'(?!\w)|(?m:^>.*$)"
)
_FIRST_PERSON = _any(r"\b(?:i|im|my|me)\b")


def clauses(message: str) -> Iterator[Clause]:
    """
    >>> [(c.text, c.objection) for c in clauses("Hi, I'm Bo and I live in Oslo. Am I vegan?")]
    [("I'm Bo", ''), ('I live in Oslo', ''), ('Am I vegan', 'It is a question.')]
    """
    text = unicodedata.normalize("NFC", message).replace("’", "'").replace("ʼ", "'")
    text = re.sub(r"[^\S\n]+", " ", text).replace(" ,", ",")
    text = re.sub(r"```.*?```", _one_line, text, flags=re.DOTALL)
    quotations = [match[0] for match in _QUOTATION.finditer(text)]
    text = _QUOTATION.sub(_blank_if_first_person, text)
    for quotation in filter(_FIRST_PERSON.search, dict.fromkeys(quotations)):
        for sentence in sentences(quotation.strip("`\"“”«»'‘> ")):
            yield Clause(sentence.rstrip(".!?,"), "It is a quotation.")
    standing = "It is a joke." if _JOKE.search(text) else ""
    for sentence in sentences(text):
        yield from _clauses_of(sentence, standing)
        if _HANDS_OVER.search(_without_lead_in(sentence)):
            standing = standing or _objection(sentence) or NOT_THEIR_WORDS
        elif sentence.endswith(":"):  # What follows is what this line introduces.
            standing = standing or _objection(sentence)


def announces_text(message: str) -> bool:
    """Whether the next message is the text that this one speaks of, as after
    "Translate this".
    """
    if len(message) >= 80 or len(sentences(message)) != 1:
        return False
    has_the_text = re.search(r"[:\"“] ?\w", message)
    points_ahead = re.search(r"(?i)\b(?:this|the following)\b", message)
    hands_over = _HANDS_OVER.search(_without_lead_in(message))
    return bool(points_ahead and hands_over and not has_the_text)


def _clauses_of(sentence: str, objection: str) -> Iterator[Clause]:
    parts, joints = _parts(sentence)
    for i, part in enumerate(parts):
        asked, text = _is_asked(parts, i), _without_lead_in(part)
        to_remember = hedged = False
        if (match := _REMEMBER.match(text)) and (not asked or " you " in match[0]):
            rest = text[match.end() :]
            text = re.sub(r"(?i)^(?: this)?(?: that\b)?[:,]? ?", "", rest)
            to_remember, asked = True, False
        if match := _HEDGE.match(text):
            text, hedged = text[match.end() :], True
        # "If" or "she said" colours the rest of its sentence.
        objection = objection or ("" if to_remember else _objection(text))
        objection = objection or (NOT_THEIR_WORDS if _HANDS_OVER.search(text) else "")
        passing = bool(_PASSING.search(text) or (i and _PASSING.search(parts[0][:16])))
        setting = match[0] if (match := _SETTING.match(text)) else ""
        if text := _without_ending(text.removeprefix(setting)):
            hedged |= bool(_UNSURE.search(text) or _UNSURE.fullmatch(parts[-1]))
            why_not = objection or ("It is a question." if asked else "")
            yield Clause(
                text, why_not, hedged, passing, to_remember, setting, joints[i]
            )


def _is_asked(parts: list[str], i: int) -> bool:
    """By a question mark, a closing "right", or a tag such as "aren't I?"."""
    if "?" in parts[i] or re.search(
        r"(?i)^i.* (?<!always )(?<!the )right$", parts[i][:300]
    ):
        return True
    tag = r"(?i)(am|are|do|is)\w* .{0,12}\?"
    return i == len(parts) - 2 and re.fullmatch(tag, parts[-1]) is not None


def _parts(sentence: str) -> tuple[list[str], list[str]]:
    """The clauses, and what came before each.

    "On Sundays, I swim" stays in one piece.
    """
    first, *rest = _BREAK.split(sentence)
    parts, joints = [first], [""]
    for joint, part in zip(rest[::2], rest[1::2], strict=True):
        opening = _without_lead_in(parts[-1]) + joint
        setting = _SETTING.match(opening + part)
        is_a_role = re.match(r"(?i)as an? \S+, $", opening)
        is_setting = setting and setting[0] == opening and not is_a_role
        if is_setting or _HALF_A_SUBJECT.search(opening[-40:]):
            parts[-1] += joint + part
        else:
            parts.append(part)
            joints.append(joint)
    return parts, joints


def _without_ending(text: str) -> str:
    """It looks only at the end, or a long run of dots would be tried from each
    of them.
    """
    ending = re.search(
        r"(?:[\s.!?,…]|:-?[)D]|[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff])+$",
        text[-40:],
    )
    return text.removesuffix(ending[0]) if ending else text


def _without_lead_in(text: str) -> str:
    at = 0
    while match := _LEAD_IN.match(text, at):
        at = match.end()
    return text[at:]


def _objection(text: str) -> str:
    if _SUPPOSED.search(text):
        return "It is only supposed."
    return NOT_THEIR_WORDS if _REPORTED.search(text) else ""


def _blank_if_first_person(match: re.Match[str]) -> str:
    return "“”" if _FIRST_PERSON.search(match[0]) else match[0]


def _one_line(match: re.Match[str]) -> str:
    return match[0].replace("\n", " ")
