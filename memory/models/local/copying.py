"""Making the model write a JSON object whose values are the user's own words.

Asked to copy, a small model often translates or rewords. A grammar tells llama.cpp which
characters may come next, and the model then chooses only among the tokens that fit.
The odds of the tokens that it chose show how sure it was of each pair.
"""

import json
import re
from bisect import bisect_right

from memory.text.words import starts_of_words

# Each token that the model wrote, with its odds before the grammar ruled out others.
Written = list[tuple[str, float]]

APOSTROPHES = "'’‘"
# A model shortens "cat is called Bo" to "cat called Bo". If it may not, it stops at "cat".
MAX_LEFT_OUT_WORDS = 2
# The model's usual token for the last brace has line breaks in it. If that token is not
# allowed, the model writes on instead, and makes up another pair.
_OBJECT = r"""
root ::= " {" (pair (", " pair)*)? "}" "\n"{0,2}
pair ::= "\"" [a-zA-Z_ ]+ "\": \"" value? "\""
value ::= word (" " clause)?
"""
_BEFORE_A_CLAUSE = re.compile(r"[,;:)] |[，、；：]")
_PAIR = re.compile(r'[{,] ?"(?P<key>[^"]+)": "(?:[^"\\]|\\.)*"')


def grammar(text: str) -> str:
    """A value starts at any word of the text, and may stop after any character.

    After a space, it may leave out a few words. It may also go back to the start of a
    clause, because a model turns "If it rains I drive" into "drive if it rains".

    >>> print(grammar("a 5 6").removeprefix(_OBJECT))
    word ::= at0 | at2 | at4
    clause ::= at0
    at0 ::= ("A" | "a") (at1)?
    at1 ::= (" ") (at2 | at4)?
    at2 ::= ("5") (at3)?
    at3 ::= (" ") (at4)?
    at4 ::= ("6") (at5)?
    at5 ::= ""
    """
    starts = starts_of_words(text)
    clauses = [0, *(found.end() for found in _BEFORE_A_CLAUSE.finditer(text))]
    rules = [f"word ::= {_any_of(starts)}", f"clause ::= {_any_of(clauses)}"]
    for place, character in enumerate(text):
        following = [place + 1]
        if character == " ":
            later = bisect_right(starts, place + 1)
            following += starts[later : later + MAX_LEFT_OUT_WORDS]
        rules.append(f"at{place} ::= ({_spellings(character)}) ({_any_of(following)})?")
    return _OBJECT + "\n".join([*rules, f'at{len(text)} ::= ""'])


def _any_of(places: list[int]) -> str:
    return " | ".join(f"at{place}" for place in places)


def _spellings(character: str) -> str:
    """A model tidies capitals and apostrophes, and that does no harm."""
    alike = {character, character.lower(), character.upper()}
    if character in APOSTROPHES:
        alike = set(APOSTROPHES)
    # Each is escaped once for the JSON that the model writes, and once for the grammar.
    in_json = (json.dumps(each, ensure_ascii=False)[1:-1] for each in sorted(alike))
    return " | ".join(json.dumps(each, ensure_ascii=False) for each in in_json)


def odds_of_pairs(written: Written) -> dict[str, float]:
    """How likely the model was to write one more pair, and to start its key as it did.

    A value's odds are left out. They are low whenever the model would rather translate.

    >>> odds_of_pairs([(' {"', 1), ("age", 0.8), ('": "', 1), ("40", 0.1), ('"}', 1)])
    {'pair 1': 0.8}
    """
    text = "".join(token for token, _ in written)
    odds_at = [odds for token, odds in written for _ in token]
    found = {}
    for number, pair in enumerate(_PAIR.finditer(text), 1):
        going_on = odds_at[pair.start()] if number > 1 else 1  # That is its comma.
        found[f"pair {number}"] = round(going_on * odds_at[pair.start("key")], 4)
    return found
