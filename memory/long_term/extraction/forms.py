"""Exact forms: the few sentences that code can read with no model.

A form must match a whole clause, so "Do you think my name is Bo?" is not one. Code can
check a form. It cannot tell what any other sentence means, and it does not try.
"""

import re

from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Facts
from memory.long_term.keys import canonical
from memory.text.words import STOPWORDS, place_of

I_AM = "(?:i am|i'm|im)"
WORD = r'[^\s.,:;!?"“”()]+'
VALUE = f"(?P<value>{WORD}(?: {WORD}){{0,2}})"  # Up to three words.
FORMS = {
    f"my name is (?:actually )?{VALUE}": "name",
    f"i live in {VALUE}": "city",
    f"i work as an? {VALUE}": "job",
    f"{I_AM} (?:also )?allergic to {VALUE}": "allergy",
    f"{I_AM} (?:an? )?(?P<value>vegetarian|vegan)": "diet",
    f"i (?:like|prefer) {VALUE} (?:explanations|answers)": "explanation_style",
    f"my (?P<what>dog|cat) is called {VALUE}": "{what}_name",
    rf"my favou?rite (?P<what>\w+) is {VALUE}": "favourite_{what}",
}
REMEMBER = r"(?:please |can you )?remember(?: that|:) (?P<what>\S+ .+)"
FORGET = "(?:please )?forget (?P<what>.+)"
NEXT_CLAUSE = re.compile(r"(?i),? and (?=(?:i|im|my|the|it)\b)")
EVERYTHING = ("everything about me", "everything you know about me")
DO_NOT_SAVE = r"\b(?:don'?t|do not) (?:save|store|remember) (?:this|that)\b"


def fact_in(clause: str) -> Proposal | None:
    """
    >>> fact_in("I live in New York.").value, fact_in("I live in a flat.")
    ('New York', None)
    """
    for form, key in FORMS.items():
        found = _match(form, clause)
        # A small word such as "not" or "a" shows that this is more than a plain value.
        if found and STOPWORDS.isdisjoint(found["value"].split()):
            start, end = found.span("value")
            key = canonical(key.format(**found.groupdict()))
            return Proposal(key, clause[start:end], clause)
    return None


def clauses(sentence: str) -> list[str]:
    """
    >>> clauses("My name is Bo and I like salt and pepper.")
    ['My name is Bo', 'I like salt and pepper.']
    """
    return NEXT_CLAUSE.split(sentence)


def note_in(sentence: str) -> str:
    """
    >>> note_in("Remember that the bins go out at six.")
    'the bins go out at six'
    """
    found = _match(REMEMBER, sentence.removesuffix("?"))
    return sentence[found.start("what") : found.end()] if found else ""


def says_not_to_save(message: str) -> bool:
    return re.search(DO_NOT_SAVE, message.replace("’", "'"), re.IGNORECASE) is not None


def name_to_forget(sentence: str) -> str:
    found = _match(FORGET, sentence)
    return found["what"] if found else ""


def facts_named(name: str, facts: Facts) -> Facts:
    """The facts with this key, or else with this value.

    "My diet preference" names the key "diet", and "name and city" names two keys.
    "That I am vegan" names the value "vegan", or a fact that was told in those words.
    """
    if name.lower() in EVERYTHING:
        return facts
    keys = {
        canonical(re.sub(r"^(?:my|the) | preference$", "", part))
        for part in name.lower().split(" and ")
    }
    by_key = tuple(fact for fact in facts if canonical(fact.key) in keys)
    said = fact_in(name.removeprefix("that "))
    value = said.value if said else name.strip('"“”')
    by_value = tuple(fact for fact in facts if fact.has_value(value))
    return by_key or by_value or _told_as(name, facts)


def _told_as(name: str, facts: Facts) -> Facts:
    """The one fact whose words say this, with at most one word more."""
    if not name.lower().startswith("that "):
        return ()
    statement = name[len("that ") :]
    longest = len(statement.split()) + 1
    told = tuple(
        fact
        for fact in facts
        for words in {fact.words, fact.value_text}
        if len(words.split()) <= longest and place_of(statement, words)
    )
    return told[:1] if len({fact.id for fact in told}) == 1 else ()


def _match(form: str, clause: str) -> re.Match[str] | None:
    plain = clause.replace("’", "'").rstrip(".! ")
    return re.fullmatch(form, plain, re.IGNORECASE)
