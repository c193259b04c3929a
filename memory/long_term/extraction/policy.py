"""What is not worth keeping, or not safe to keep, whichever extractor proposed it."""

import re

from memory.long_term.extraction.proposals import Proposal
from memory.settings import Settings

SECRET = "It looks like a secret."
PRIVATE = "It looks private."
# These are about health, but an assistant that forgets one can do harm.
NOT_PRIVATE = ("allergy", "intolerance", "diet")

# Only secrets that have a form. Any other is for the judge to notice.
_SECRET_FORMS = (
    r"\b(?:pass(?:word|code|phrase)|pin|secret(?: code)?|api key)(?: is |:|=| \d)",
    r"\b(?:pass(?:word|code)|pin|code) (?:for|to) [\w' ]{1,40} is \d{3}",
    r"(?:\d[ -]?){13,19}",  # A card number.
    r"\b\d{3}-\d{2}-\d{4}\b",  # A social security number.
    r"://[^\s/:@]{0,99}:[^\s/@]{1,99}@",  # A password in a URL.
    r"(?:key|token|secret|password|pwd)['\"]? ?= ?\S",  # In a URL or a variable.
    r"\b(?:sk|pk|ghp|gho|hf|xox[abp])[-_][\w-]{8}|\bAKIA\w{12}",  # Well-known keys.
    r"\b(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{24}",  # A long run of letters and digits.
)
_SECRET = re.compile("|".join(_SECRET_FORMS), re.IGNORECASE)


def is_secret(text: str) -> bool:
    """
    >>> is_secret("It is at ftp://bo:tulip@example.org"), is_secret("I like tulips.")
    (True, False)
    """
    return _SECRET.search(text) is not None


def objection(proposal: Proposal, settings: Settings) -> str:
    """Why this should not be stored, or "" if it should."""
    as_stored = f"{proposal.key.replace('_', ' ')}: {proposal.value}"
    if is_secret(f"{as_stored}\n{proposal.words}") and not settings.keep_secrets:
        return SECRET
    if proposal.objection in (SECRET, PRIVATE) and settings.keep_secrets:
        return ""
    if proposal.objection:
        return proposal.objection
    confidence = proposal.confidence
    if confidence is not None and confidence < settings.min_confidence:
        return f"The model is only {confidence:.0%} sure that this is a lasting fact."
    return ""
