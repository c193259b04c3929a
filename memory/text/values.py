"""Names, codes, numbers and quoted phrases: what must be got exactly right."""

import re

from memory.text.words import STOPWORDS

_QUOTED = re.compile(
    r"(?<!\w)(?:\"([^\"]{1,80})\"|“([^”]{1,80})”|['‘](\S.{0,78}?)['’](?!\w))"
)
_TOKEN = re.compile(r"\w(?:[\w@+#]|[.,:/-](?=\w))*")
CODE = re.compile(r"\d|[_@]|-\w+-|\w\.\w\w")


def exact_values(text: str) -> list[str]:
    """
    >>> exact_values("Tell Dr. Okafor that 'open sesame' opens room 4B for $1,850.")
    ['open sesame', 'Dr', 'Okafor', '4B', '1,850']
    """
    values = ["".join(groups).strip(".,!? ") for groups in _QUOTED.findall(text)]
    rest = _QUOTED.sub("“”", text)
    for token in _TOKEN.finditer(rest):
        word = token[0]
        before = rest[max(0, token.start() - 12) : token.start()]
        starts_sentence = re.search(r"(?:^|[.!?:])\W*$", before)
        after_title = re.search(r"\b(?:Dr|Mrs?|Ms|Prof)\. $", before)
        has_inner_capital = word[1:] != word[1:].lower()
        stands_out = after_title or not starts_sentence or has_inner_capital
        named = word[0].isupper() and stands_out
        if CODE.search(word) or (named and word.lower() not in STOPWORDS):
            values.append(word)
    return list(dict.fromkeys(filter(None, values)))
