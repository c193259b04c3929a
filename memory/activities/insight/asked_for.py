"""Which of the user's earlier words a question asks for. If unsure, we do not guess."""

import re
from typing import NamedTuple

from memory.history import History
from memory.long_term.dates import DAY
from memory.long_term.extraction import forms
from memory.long_term.facts import Fact, as_text
from memory.long_term.keys import kind_of
from memory.models.caches import cached
from memory.short_term.guard.statements import statements
from memory.text.values import exact_values
from memory.text.words import STOPWORDS, keywords, mentions, sentences, stem

TURNS_SEARCHED = 300
CHARACTERS_SEARCHED = 2000  # Of each message.
# Near these words an answer is not clear, so we give none.
_UNCLEAR = re.compile(
    r"(?i)\b(?:no|not|never|oops|sorry|meant|actually|moved)\b|n['’]t\b"
)
_ASKS = re.compile(
    r"(?i)(?:(?:so|and|ok|now|hey|wait|please|pls),? )*(?:(?:can you |"
    r"could you )?(?:tell|remind) me(?: of)?|do (?:you|u) (?:still )?(?:remember|know|"
    r"recall)|wh(?:at|ich|o|ere|en)'?s?|how (?:many|much|old|far|long))\b"
)
_ABOUT_THEM = re.compile(r"(?i)\b(?:i|my|mine|we|our|earlier|again|the)\b")
# A question of the first kind can only be answered by words of the second.
_FITS = {
    r"when'?s?|what (?:time|day)": rf"\d|{DAY}",
    r"how (?:many|much|old|far|long)|number": r"\d",
    r"where'?s?": r"^(?:in|at|from|to|on|under|near) ",
}
_ASKING = "whats wheres whens whos remind recall mine mention im ive u r"
_NO_NEWS = frozenset(keywords(f"{_ASKING} old many far long"))


class _Told(NamedTuple):
    key: str  # Blank for a statement in the user's own words.
    text: str
    words: str = ""  # What a value with a key was taken from.


def asked_for(history: History, turn_id: int) -> str:
    """For "Which locker is mine?" after "My locker is 418", "418". Blank if unclear."""
    exchange = history.exchanges[turn_id - 1]
    question = sentences(exchange.turn.question)[-1]
    is_asking = _ASKS.match(question) and _ABOUT_THEM.search(question)
    if not (is_asking and _topic(question)):
        return ""
    stored = [told for fact in exchange.selection.stored for told in _told_by(fact)]
    in_chat = _newest_about(_said(history, turn_id), question)
    in_store = _newest_about(stored, question)
    # A precise key says what its value is, so it is better evidence than a statement.
    found = {each.text for each in in_chat + in_store if each.key}
    if not found:
        found = {_answer_in(each.text, question) for each in in_chat or in_store}
    return found.pop() if len(found) == 1 else ""


def _told_by(fact: Fact) -> list[_Told]:
    """A phrase such as "parrot called Kiwi" is more than a question about it asks for."""
    value = as_text(fact.value)
    if fact.type == "statement":
        return [_Told("", value)]
    keyed = _Told(fact.key, value, fact.words)
    if not mentions(fact.words, value):  # It was written or edited by hand.
        return [keyed]
    is_phrase = " " in value and not kind_of(fact.key).unique
    return [_Told("", fact.words), *([] if is_phrase else [keyed])]


def _newest_about(told: list[_Told], question: str) -> list[_Told]:
    """A later "my locker is …" takes the place of an earlier one."""
    newest: dict[str, _Told] = {}
    for each in filter(lambda each: _is_about(each, question), told):
        subject = re.match(r"(?i)(?:my|our|the) .+? (?:is|are) ", each.text)
        single = each.key if not kind_of(each.key).many else ""
        newest[single or (subject[0].lower() if subject else each.text)] = each
    return list(newest.values())


def _is_about(told: _Told, question: str) -> bool:
    """It has the question's topic. It may lack the kind: "what *car* do I drive"."""
    topic = _topic(question)
    if told.key:
        names = set(keywords(f"{told.key} {told.words}"))
        wrong_kind = re.match(r"(?i)where", question) and told.key != "city"
        wrong_name = topic == {"nam"} and told.key != "name"
        return topic <= names and not (wrong_kind or wrong_name)
    asks_of_theirs = re.search(r"(?i)\b(?:my|mine|our|the)\b", question)
    about_another = re.match(r"(?i)(?:my|our) ", told.text) and not asks_of_theirs
    if about_another or re.search(r"(?i)\bused to\b", told.text):
        return False
    kinds = re.findall(r"(?i)\b(?:what|which) (\w+) d(?:o|id|oes)\b", question)
    needed = topic - set(keywords(" ".join(kinds))) - {"nam"}
    return bool(needed) and needed <= set(keywords(told.text))


def _topic(question: str) -> set[str]:
    return set(keywords(question)) - _NO_NEWS


def _said(history: History, turn_id: int) -> list[_Told]:
    """The statements since the last message that may have been a correction."""
    said: list[_Told] = []
    for turn in history.transcript[max(0, turn_id - 1 - TURNS_SEARCHED) : turn_id - 1]:
        if _UNCLEAR.search(turn.question[:CHARACTERS_SEARCHED]):
            said = []
        said += _told_in(turn.question)
    return said


@cached
def _told_in(message: str) -> tuple[_Told, ...]:
    told = []
    for statement in statements(message[:CHARACTERS_SEARCHED], 0):
        if not _ASKS.match(statement.text):
            told.append(_Told("", statement.text))
        if found := forms.fact_in(statement.text):
            told.append(_Told(found.key, found.value, found.words))
    return tuple(told)


def _answer_in(told: str, question: str) -> str:
    """What the statement has and the question has not, if that is a single thing."""
    if _UNCLEAR.search(told):
        return ""

    def in_place(run: str) -> str:
        return f"{''.join(told.partition(run)[0].split()[-1:])} {run}"

    values = exact_values(told)
    quoted = [x for x in values if re.search(rf"['\"“‘]{re.escape(x)}", told)]
    runs = quoted or _runs(told, _topic(question))
    for asks, fits in _FITS.items():
        if re.search(rf"(?i)\b(?:{asks})\b", question):
            runs = [run for run in runs if re.search(f"(?i){fits}", in_place(run))]
    if re.search(r"(?i)\b(?:name|called)\b", question):
        naming = r"(?:called|named|name (?:\w+ ){0,4}is)"
        runs = [run for run in runs if re.search(rf"{naming} {re.escape(run)}", told)]
    if len(runs) != 1:
        return ""
    if quoted:
        return runs[0]
    return (exact_values(f"is {runs[0]}") or runs[0].split())[-1]


def _runs(told: str, topic: set[str]) -> list[str]:
    """The stretches of words that say something new.

    >>> _runs("my aunt Mabel keeps goats in Devon.", {"aunt", "keep"})
    ['Mabel', 'goats', 'Devon']
    """
    runs: list[list[str]] = [[]]
    for word in told.split():
        bare = word.strip(".,!;:")
        plain = re.sub(r"['’].*", "", bare.lower())
        if plain in STOPWORDS or stem(plain) in topic | _NO_NEWS or plain == "number":
            runs.append([])
        else:
            runs[-1].append(bare)
    return [" ".join(run) for run in runs if run]
