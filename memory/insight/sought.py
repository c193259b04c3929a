"""Which of the user's earlier words a question asks for. Where that is not clear, we do not guess."""

import re
from collections.abc import Iterator

from memory.history import History
from memory.long_term.corrections import corrections_in
from memory.long_term.dates import DAY
from memory.long_term.facts import as_text
from memory.long_term.keys import kind_of
from memory.models.caches import cached
from memory.short_term.statements import exact_values, statements
from memory.words import STOPWORDS, keywords, sentences, stem

TURNS_SEARCHED = 300
_ASKS = re.compile(
    r"(?i)(?:(?:so|and|ok|now|hey|wait|please|pls),? )*(?:(?:can you |could you )?(?:tell|remind) me(?: of)?|"
    r"do (?:you|u) (?:still )?(?:remember|know|recall)|wh(?:at|ich|o|ere|en)'?s?|how (?:many|much|old|far|long))\b"
)
_ABOUT_THEM = re.compile(r"(?i)\b(?:i|my|mine|we|our|earlier|again|the)\b")
# A question of the first kind can only be answered by words of the second.
_FITS = {
    r"when'?s?|what (?:time|day)": rf"\d|{DAY}",
    r"how (?:many|much|old|far|long)|number": r"\d",
    r"where'?s?": r"^(?:in|at|from|to|on|under|near|city:|home:) ",
}
_NO_NEWS = frozenset(
    keywords("whats wheres whens whos remind recall mine mention im ive u r old many far long")
)


def sought(history: History, turn_id: int) -> str:
    """For "Which locker is mine?" after "My locker is 418", it is "418". Blank if we cannot tell."""
    exchange = history.exchanges[turn_id - 1]
    question = sentences(exchange.turn.question)[-1]
    topic = set(keywords(question)) - _NO_NEWS
    asks_a_name = bool(re.search(r"(?i)\b(?:name|called)\b", question))
    if not (topic and _ASKS.match(question) and _ABOUT_THEM.search(question)):
        return ""
    stored = [
        f"{fact.label}: {as_text(fact.value)}"
        for fact in exchange.selection.stored
        if fact.type != "statement"
    ]
    stored += [as_text(fact.value) for fact in exchange.selection.stored if fact.type == "statement"]
    aliases = {fact.label: kind_of(fact.key).also_called for fact in exchange.selection.stored}

    def is_about_it(told: str) -> bool:
        """It has the question's topic, or all of it but the kind of thing, as in "what *car* do I drive"."""
        has = set(keywords(f"{told} {aliases.get(told.partition(': ')[0], '')}"))
        kind = keywords(" ".join(re.findall(r"(?i)\b(?:what|which) (\w+) d(?:o|id|oes)\b", question)))
        missing = topic - has - set(kind) - ({"nam"} if asks_a_name else set())
        others_name = topic == {"nam"} and not re.match(r"(?i)(?:my )?name(?: is|:) ", told)
        return bool(topic & has) and not missing and not others_name

    told = next(filter(is_about_it, reversed([*_told(history, turn_id)])), "")
    told = told or next(filter(is_about_it, reversed(stored)), "")
    return _answer_in(told, question, topic, asks_a_name) if told else ""


def _told(history: History, turn_id: int) -> Iterator[str]:
    """Each statement so far, oldest first, as the user has since corrected it."""
    said: list[str] = []
    for turn in history.transcript[max(0, turn_id - 1 - TURNS_SEARCHED) : turn_id - 1]:
        corrections = corrections_in(turn.question)
        said += [text for text in _statements(turn.question) if not corrections_in(text)]
        for correction in corrections:
            said[-1:] = [correction.applied_to(text) or text for text in said[-1:]]
    yield from said


@cached
def _statements(message: str) -> tuple[str, ...]:
    told = (statement.text for statement in statements(message[:2000], 0))
    return tuple(text for text in told if not _ASKS.match(text))


def _answer_in(told: str, question: str, topic: set[str], asks_a_name: bool) -> str:
    """What the statement has and the question has not, if that is a single thing."""
    rest = told.partition(": ")[2]  # A stored fact has its key in front.
    if re.search(r"(?i)\b(?:not|never|no|dont|cant)\b|n't", told):
        return ""
    candidates = _quoted(told) or _runs(rest or told, topic)
    for asks, fits in _FITS.items():
        if re.search(rf"(?i)\b(?:{asks})\b", question):
            before = {run: "".join(told.partition(run)[0].split()[-1:]) for run in candidates}
            candidates = [run for run in candidates if re.search(fits, f"{before[run]} {run}", re.IGNORECASE)]
    if asks_a_name and not rest:
        candidates = [
            run for run in candidates if re.search(rf"(?:called|named|name is) {re.escape(run)}", told)
        ]
    if len(candidates) != 1:
        return ""
    if _quoted(told) or rest:
        return candidates[0]
    return (exact_values(f"is {candidates[0]}") or candidates[0].split())[-1]


def _quoted(told: str) -> list[str]:
    return [value for value in exact_values(told) if re.search(rf"['\"“‘]{re.escape(value)}", told)]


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
