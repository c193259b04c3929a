"""Most of what people say about themselves fits no precise key.

If it will last, we keep it in their own words.

Nothing is reworded, so "never", "used to" and "would love to" cannot get lost.
"""

import re
from dataclasses import replace

from memory.long_term.dates import DAY
from memory.long_term.extraction import vocabulary
from memory.long_term.extraction.clauses import Clause
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.extraction.vocabulary import (
    CHAT_VERBS,
    CHAT_WORDS,
    LONG_ACTIVITIES,
    MOODS,
    PEOPLE,
    STATES,
)
from memory.long_term.keys import canonical
from memory.text.words import STOPWORDS, words

CONFIDENCE = 0.75
SMALL_TALK, NOT_ABOUT_YOU = "It is small talk.", "It is not about you."


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_I = r"(?:i(?:'?m|'?ve|'d|'ll)?|we(?:'re|'ve|'d|'ll)?)\b"
_SOME_OF = (
    r"(?:both|all|most|some|none|neither|one|two|half)(?: of)? |(?:me|everyone|no one|"
    r"nobody) (?:and|in) "
)
_MY = rf"(?:{_SOME_OF})?(?:my|our) "
_SOFT = rf"(?:(?:{vocabulary.ADVERBS}) )*"
_NOT = (
    r"(?:not |never |no longer |(?:do|did|ca|could|wo|would|have|had|was|is|are|"
    r"does)n'?t |cannot )?"
)
_MODAL = (
    "am|are|was|were|do|did|can|could|will|would|might|may|should|must|have "
    "been|been|used to"
)
_HELPER = rf"(?:{_SOFT}{_NOT}{_SOFT}(?:{_MODAL}) )*"
_ABOUT_ME = _any(rf"{_I} {_HELPER}{_SOFT}{_NOT}{_SOFT}(?P<rest>.+)")
_ABOUT_MINE = _any(rf"{_MY}(?P<rest>.+)")
_IS_MINE = _any(
    r"(?!(?:that|this|it|here|there|wh\w+|how)\b)(?:[\w'-]+ ){1,4}(?:is|are|"
    r"was) (?:my|our) (?P<rest>.+)"
)
_OF_MINE = _any(  # As in "the name of my boat is …".
    r"the (?P<rest>(?:[\w'-]+ ){1,3})(?:of|at|for|on|in|to) (?:my|"
    r"our) (?:[\w'-]+ ){1,3}(?:is|are|was) "
)
_BE = r"(?:'s|'?m|'re| am| is| are| was| were|'?ve been| have been| has been)"
_STATE = _any(
    rf"(?:i|we|{_MY}(?:[\w'-]+ ){{0,2}}?[\w-]+){_BE} {_SOFT}{_NOT}{_SOFT}(?P<state>.+)"
)
_JUST_NOW = _any(
    r"i(?:'?ve| have)? just (?:ate|eaten|had|woke|woken|got (?:back|home|up|in|off|"
    rf"done)|came|made)\b|i {_SOFT}{_NOT}feel\b|my \w+ (?:hurts|aches)\b|"
    r"(?:i|we)(?:'?ve)? (?:had|ate|eaten|made|cooked|skipped) (?:.+ (?:for|at|with) )?"
    r"(?:breakfast|brunch|lunch|dinner|supper|dessert)$|"
    r"i(?:'?ve)? (?:gotta|(?:got|have|need) to go)\b"
)
_A_TRAIT = _any(
    r"(?:good|great|bad|terrible|awful) (?:at|with)|(?:scared|afraid|terrified) of|"
    r"\w+[ -](?:handed|time)"
)
_POINTS_BACK = r"(?:it|its|that|thats|this|those|these|them|one|some|there|here|same)"


def from_clause(clause: Clause) -> Proposal | None:
    """None for what is no statement at all, such as a greeting, a question or an order.

    >>> from_clause(Clause("i never eat olives")).key, from_clause(Clause("tell me a joke"))
    ('food', None)
    """
    text, main = clause.whole, clause.text
    leads_to_a_quotation = main.endswith("“”")
    if "question" in clause.objection or len(words(main)) < 2 or leads_to_a_quotation:
        return None
    if match := _ABOUT_ME.match(main):
        key, objection = _topic(main, match["rest"]), _only_talk(main, match["rest"])
    elif (
        match := _ABOUT_MINE.match(main) or _IS_MINE.match(main) or _OF_MINE.match(main)
    ):
        key = _subject(match["rest"])
        objection = SMALL_TALK if key in CHAT_WORDS or len(words(main)) < 3 else ""
    elif _is_a_claim(main):
        key, objection = "note", NOT_ABOUT_YOU
    else:
        return None
    if re.search(r"(?i)\b(?:you|your|yours|youre|u|ur)\b", main):
        objection = SMALL_TALK
    if objection == SMALL_TALK and len(words(main)) < 4:
        return None
    passing = clause.passing or _is_passing(main)
    objection = clause.objection or objection
    found = Proposal(key, text, text, CONFIDENCE, own_words=key != "note")
    return replace(found, passing=passing, objection=objection)


def _only_talk(text: str, rest: str) -> str:
    """“I see what you mean”, “I like that” and “I need a recipe” are moves in this
    chat, and not facts.
    """
    asks = (
        r"(?:need|want|wanna|like|love) (?:to (?:know|ask|hear|talk|chat|say|test|"
        r"check|understand)\b|help\b)"
    )
    wants = (
        r"(?i)i(?:(?: just| really)? (?:need|want|fancy)|(?:'d| would) like) (?!to\b|"
        r"(?:my|our) )"
    )
    if re.match(rf"(?i){asks}|(?:{CHAT_VERBS})(?!\w)", rest) or re.match(wants, text):
        return SMALL_TALK
    # "I like that" needs the rest of the chat to mean anything. In capitals, "IT" is a
    # trade.
    points_back = re.search(
        rf"\b{_POINTS_BACK}\b(?! (?!too|before|a lot|so|very|as well)\w)", rest
    )
    said = _content(rest) + re.findall(r"\d+|\bIT\b", rest)
    return SMALL_TALK if len(said) <= bool(points_back) else ""


def _is_passing(text: str) -> bool:
    """A mood, a state that things are in for now, or something going on just now."""
    if _JUST_NOW.match(text):
        return not re.search(r"(?i)\b(?:always|often|when|baby|twins)\b", text)
    is_a_habit = re.search(
        r"(?i)\b(?:always|never|usually|often|every|when|whenever)\b", text
    )
    is_a_death = re.match(rf"(?i)(?:my|our) (?:\w+ )?(?:{PEOPLE}) .*\bdead\b", text)
    if is_a_habit or is_a_death or not (match := _STATE.match(text)):
        return False
    state = match["state"]
    a_mood = rf"(?i)(?:(?:feeling|doing|getting) {_SOFT})?(?:{MOODS}|{STATES})(?!\w)"
    if re.match(a_mood, state):
        return not _A_TRAIT.match(state)
    going_on = re.match(r"(?i)(?!\w*thing\b)[a-z]{2,}ing\b|gonna (?!be)", state)
    planned = re.search(
        rf"(?i:{DAY})|\d| [A-Z][a-z]|\b(?:next|years?|months?)\b", state
    )
    takes_long = re.match(rf"(?i)(?:{LONG_ACTIVITIES})\b", state)
    return bool(going_on and not planned and not takes_long)


def _is_a_claim(text: str) -> bool:
    """About something else, like "The meeting is on Tuesday"."""
    opens_otherwise = (
        r"(?i)(?:wh\w+|how|is|are|do|does|did|can|tell|give|show|explain|"
        rf"{_POINTS_BACK})\b"
    )
    return not re.match(opens_otherwise, text) and bool(
        re.search(r"(?i)\w (?:is|are|was|has|will) \S", text)
    )


_AMOUNT = re.compile(r"\d+|two|three|four|five|six|seven|eight|nine|ten|many|several")


def _topic(text: str, rest: str) -> str:
    """A key for "I …": the topic of its verb, or else its first word that says
    anything.

    >>> _topic("I keep two ferrets", "keep two ferrets")
    'ferrets'
    """
    for key, openings in vocabulary.TOPICS.items():
        if re.match(rf"(?i)(?:{openings})\b", rest):
            return key
    if _STATE.match(text):
        return "about"
    named = (word for word in _content(rest) if not _AMOUNT.fullmatch(word))
    return next(named, "about")


def _subject(rest: str) -> str:
    """A key for "my …": the words up to its verb.

    >>> _subject("locker number is 12"), _subject("sister Ada lives in Cork"), _subject("parents live abroad")
    ('locker_number', 'sister', 'parents')
    """
    person = re.match(rf"(?i)(?:\w+ )?(?:{PEOPLE})s?\b", rest)
    verb = r"(?= (?:is|are|was|were|has|have|had|will)\b)"
    found = person or re.match(rf"(?i)(?:[\w'-]+ ){{0,2}}?[\w-]+{verb}", rest)
    subject = found[0] if found else rest.split()[0]
    return canonical(subject.replace("'s", "").strip(",:")).lower()


def _content(text: str) -> list[str]:
    return [
        word for word in words(text) if word not in STOPWORDS and word not in CHAT_WORDS
    ]
