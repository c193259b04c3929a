"""What is not worth keeping, or not safe to keep, whichever extractor proposed it."""

import re

from memory.long_term.extraction.proposals import Proposal
from memory.settings import Settings

SECRET_LABEL = (
    r"pass ?(?:w\w+|code|phrase)|pass(?= is)|pwd?|combo|maiden name|pin(?: number|"
    r" code)?|cvv|cvc|ssn|iban|otp|token|combination|login|wi-?fi(?= is)|"
    r"secret(?: code| word)?|(?:door|gate|alarm|access|safe|lock|locker|security|"
    r"wi-?fi|verification|2fa) code|(?:api|secret|private|access|ssh|licen[cs]e|"
    r"recovery|wi-?fi) key|(?:card|account|passport|social security) number|(?:credit|"
    r"debit) card"
)
_LABEL = (
    rf"\b(?:{SECRET_LABEL}|"
    r"(?<!zip )(?<!post )(?<!postal )(?<!area )(?<!dress )code(?! editor))s?\b"
)
_SECRET = re.compile(
    rf"{_LABEL}.{{0,40}}(?: is |'s |:|=|\d)|\bis (?:my|our|"
    rf"the) (?:\S+ )?{_LABEL}(?! (?!for|to|at)\w)|\b(?:as|for) (?:my|our|"
    rf"the) (?:\S+ )?{_LABEL}|\b(?:log|sign) ?(?:in|on)(?: \w+){{0,3}} (?:with|"
    r"using)\b"
    r"|\b(?:my|our) (?:\S+ ){0,2}(?:pass ?(?:word|code|phrase)|pin)s?\b|"
    r"\bunlocks? (?:\w+ ){0,2}with\b|\bto (?:log|sign) ?(?:in|on)\b|"
    r"\d{4}.{0,20}\b(?:atm|cash machine|keypad)\b"
    # A word with digits on the end is how most people make a password.
    r"|\b[a-z]{4,20}\d{2,8}\b(?!@)"
    # A card number, a social security number.
    r"|(?:\d[ -]?){13,19}|\b\d{3}-\d{2}-\d{4}\b"
    # Well-known kinds of key.
    r"|\b(?:sk|pk|ghp|gho|hf|xox[abp])[-_][\w-]{8,}|\bAKIA\w{12,}"
    r"|\b(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{24,}",
    re.IGNORECASE,
)


def is_secret(text: str) -> bool:
    return _SECRET.search(text) is not None


def objection(proposal: Proposal, settings: Settings) -> str:
    """Why this should not be stored, or "" if it should."""
    as_stored = proposal.value
    if not proposal.own_words:
        as_stored = f"{proposal.key.replace('_', ' ')}: {proposal.value}"
    looks_secret = is_secret(as_stored) or is_secret(proposal.words)
    if looks_secret and not settings.keep_secrets:
        return "It looks like a secret."
    if proposal.objection:
        return proposal.objection
    if proposal.passing:
        return "It is a passing remark."
    if proposal.confidence < settings.min_confidence:
        return f"It is a guess (confidence {proposal.confidence:.0%})."
    return ""
