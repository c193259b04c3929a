"""Cut a message into clauses, and say of each whether the user is really stating it.

"I am vegan" is inside "Do you think I am vegan?" too. So a rule may only match where a clause starts,
and the clause must not be asked, quoted or supposed.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from memory.words import sentences


@dataclass(frozen=True)
class Clause:
    text: str
    objection: str = ""
    hedged: bool = False
    passing: bool = False
    to_remember: bool = False  # It came after "remember that".


def _any(options: str) -> re.Pattern[str]:
    return re.compile(options, re.IGNORECASE)


_OPENERS = (
    r"i|i'm|im|my|you|we|he|she|it(?!'s| is)|they|call|please|what|which|who|where|when|why|how|can|could|"
    r"would|will|do|does|is|are|am|any|give|tell|suggest|recommend|show|help|forget|remember|keep|just|thanks|thank|nice|"
    r"don't|not|from now|now|also|actually|allergic|live|work|have|love|like|prefer|hate|need|want|the \w+ (?:\w+ )?is"
)
_BREAK = _any(
    rf"(?:,\s*(?:(?:and|but|so) )?| (?:and|&|but|so|because|though|although|since|plus) )(?=(?:{_OPENERS})\b)"
    r"|;\s*| [-–—]+ |—|,? but |,? because |, so "
)
_LEAD_IN = _any(
    r"(?:(?:hi|hey|hello)(?: there| all| everyone| again)?|good (?:morning|afternoon|evening)|yo|well|oh|ok|okay|"
    r"so|and|but|also|plus|actually|anyway|btw|by the way|fyi|for the record|for context|just so you know|"
    r"just|please|yes|yeah|no|nope|sorry|oops|wait|correction|update|thanks|personally|honestly|these days|"
    r"nowadays|now|from now on|going forward|in (?:the )?future|heads up|(?:quick )?note(?: that)?|"
    r"you should know(?: that)?|(?:keep|bear) in mind(?: that)?|as i said|like i said|as you know|fun fact)"
    r"(?:[\s,:!.]+|$)|[^\w\"“'‘>]+"
)
_REMEMBER = _any(r"(?:(?:can|could|will|would) you (?:please )?)?(?:remember|don't forget|do not forget)\b")
_HEDGE = _any(r"(?:i think|i guess|i believe|i suspect|maybe|perhaps|probably|apparently)(?: that)?,? ")
_UNSURE = _any(r"\b(?:i think|i guess|maybe|perhaps|not sure|sort of|kind of|kinda)\W*$")
_PASSING = _any(
    r"\b(?:today|tonight|this (?:morning|evening|week|weekend|month|time|once)|for (?:now|the day|lent))\b"
)
_SUPPOSED = _any(
    r"\b(?:if|unless|whether|suppose|supposing|imagine|pretend|assume|assuming|hypothetically|let's say|i wish|"
    r"role-?play|dreamt|dreamed|in (?:the|this|my|a|our) (?:story|game|novel|dream|play|scene))\b|^say\b"
)
_REPORTED = _any(
    r"\b(?:(?<!\bi )(?:said|says|told|wrote|writes|claims|thinks|goes|reads)|translate|repeat after|rewrite|"
    r"proofread|example|sentence|phrase|lyrics?)\b"
)
_JOKE = _any(
    r"\b(?:just kidding|only joking|i'm joking|i'm kidding|jk|i lied|said no ?one|that's a lie)\b|[,.…] ?not!*$"
)
_QUOTATION = _any(
    r"```.*?```|`[^`\n]+`|\"[^\"]*\"|“[^“”]*”|«[^«»]*»|(?<!\w)['‘](?:[^'‘]|'(?=\w)){0,300}'(?!\w)|(?m:^>.*$)"
)
_FIRST_PERSON = _any(r"\b(?:i|im|my|me)\b")


def clauses(message: str) -> Iterator[Clause]:
    """
    >>> [(c.text, c.objection) for c in clauses("Hi, I'm Bo and I live in Oslo. Am I vegan?")]
    [("I'm Bo", ''), ('I live in Oslo', ''), ('Am I vegan', 'It is a question.')]
    """
    text = unicodedata.normalize("NFC", message).replace("’", "'").replace("ʼ", "'")
    text = re.sub(r"```.*?```", _one_line, re.sub(r"[^\S\n]+", " ", text), flags=re.DOTALL)
    quotations = [match[0] for match in _QUOTATION.finditer(text)]
    for quotation in filter(_FIRST_PERSON.search, dict.fromkeys(quotations)):
        text = text.replace(quotation, "“”")
        for sentence in sentences(quotation.strip("`\"“”«»'‘> ")):
            yield Clause(sentence.rstrip(".!?,"), "It is a quotation.")
    standing = "It is a joke." if _JOKE.search(text) else ""
    for sentence in sentences(text):
        yield from _clauses_of(sentence, standing)
        if sentence.endswith(":"):  # What follows is what this line introduces.
            standing = standing or _objection(sentence)


def _clauses_of(sentence: str, objection: str) -> Iterator[Clause]:
    parts = _BREAK.split(sentence)
    for i, part in enumerate(parts):
        asked = "?" in part or (
            i == len(parts) - 2 and re.fullmatch(r"(?i)(am|are|do|is)\w* .{0,12}\?", parts[-1])
        )
        text, to_remember, hedged = _without_lead_in(part), False, False
        if (match := _REMEMBER.match(text)) and (not asked or " you " in match[0]):
            text = re.sub(r"(?i)^(?: this)?(?: that\b)?[:,]? ?", "", text[match.end() :])
            to_remember, asked = True, False
        if match := _HEDGE.match(text):
            text, hedged = text[match.end() :], True
        # "If" or "she said" colours the rest of its sentence.
        objection = objection or ("" if to_remember else _objection(text))
        if text := re.sub(r"(?:[\s.!?,…]|:-?[)D]|[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff])+$", "", text):
            yield Clause(
                text,
                objection or ("It is a question." if asked else ""),
                hedged=hedged or bool(_UNSURE.search(text) or _UNSURE.fullmatch(parts[-1])),
                passing=bool(_PASSING.search(text) or (i and _PASSING.search(parts[0][:16]))),
                to_remember=to_remember,
            )


def _without_lead_in(text: str) -> str:
    at = 0
    while match := _LEAD_IN.match(text, at):
        at = match.end()
    return text[at:]


def _objection(text: str) -> str:
    if _SUPPOSED.search(text):
        return "It is only supposed."
    return "They are someone else's words." if _REPORTED.search(text) else ""


def _one_line(match: re.Match[str]) -> str:
    return match[0].replace("\n", " ")
