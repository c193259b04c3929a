"""Build each chat's request under a strategy, and see whether the evidence is in it.

No model is called, not even for embeddings, so a score is the same everywhere.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from memory.activities.course.challenges.chats import Author, Chat
from memory.activities.insight.evidence import at_budget, unsent
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.models.caches import cleared_on_erase
from memory.models.quote import QuoteResponder
from memory.settings import Settings

# A student can open the first, and is scored on the second.
PRACTICE, UNSEEN = range(20), range(1000, 1020)
MAX_SECONDS = 20


@dataclass(frozen=True)
class Challenge:
    kinds: tuple[Callable[[Author], Chat], ...]
    budget: int
    # With no rival, every request must have its evidence and fit the budget. With one,
    # more must have it than the rival's do in that budget, for no more tokens.
    rival: str = ""


CHALLENGES = {
    "code": Challenge((Author.code_at_the_start,), 120),
    "correction": Challenge((Author.correction,), 150),
    "two_facts": Challenge((Author.two_facts,), 130),
    "beat_trim": Challenge((*[Author.just_said] * 3, Author.old_fact), 150, "trim"),
    "beat_retrieve": Challenge(
        (
            Author.just_said,
            Author.old_fact,
            Author.two_facts,
            Author.bare_correction,
            Author.buried,
        ),
        200,
        "retrieve",
    ),
}


@dataclass(frozen=True)
class Trial:
    chat: Chat
    context: Context
    wrong: str  # What is wrong with its evidence, or "".
    too_large: str

    @property
    def miss(self) -> str:
        return self.wrong or self.too_large


@dataclass(frozen=True)
class Score:
    right: int
    asked: int
    mean_tokens: int
    over_budget: int

    def __str__(self) -> str:
        words = f"{self.right} of {self.asked} had the right evidence, "
        words += f"at {self.mean_tokens:,} tokens a request"
        if self.over_budget:
            words += f". Requests over the budget: {self.over_budget}"
        return words


@dataclass(frozen=True)
class Attempt:
    score: Score  # On the unseen chats.
    passed: bool
    practice: tuple[Trial, ...]

    def __str__(self) -> str:
        return f"{'Passed' if self.passed else 'Not yet'}: {self.score}."


def attempt(name: str, code: str) -> Attempt:
    """Raises LabError if the code fails."""
    outcome = _attempt(name, code)
    if isinstance(outcome, LabError):
        raise outcome.with_traceback(None)
    return outcome


def goal(name: str) -> str:
    challenge = CHALLENGES[name]
    if not challenge.rival:
        return f"Send the evidence every time, in at most {challenge.budget} tokens."
    rival = _rival(name)
    often = f"more often than {challenge.rival} ({rival.right} of {rival.asked})"
    size = f"at most its {rival.mean_tokens} tokens on average"
    return f"Send the evidence {often}, in {size}."


@cache
def ours(name: str) -> dict[tuple[str, int], Score]:
    """By strategy and budget. Summarize is left out, because it needs a model."""
    budgets = sorted({CHALLENGES[name].budget, 200, 300})
    plan = [("none", 0), ("full", 0)]
    plan += [(each, budget) for each in ("trim", "retrieve") for budget in budgets]
    return {pair: _score(_trials(name, at_budget(*pair), UNSEEN)) for pair in plan}


@lru_cache(maxsize=512)
def _attempt(name: str, code: str) -> Attempt | LabError:
    settings = at_budget("mine", None, code)
    try:
        practice = _trials(name, settings, PRACTICE)
        score = _score(_trials(name, settings, UNSEEN))
    except LabError as error:
        return error
    passed = score.right == score.asked and not score.over_budget
    if CHALLENGES[name].rival:
        rival = _rival(name)
        passed = score.right > rival.right and score.mean_tokens <= rival.mean_tokens
    return Attempt(score, passed, practice)


cleared_on_erase(_attempt.cache_clear)


def _rival(name: str) -> Score:
    return ours(name)[CHALLENGES[name].rival, CHALLENGES[name].budget]


def _trials(name: str, settings: Settings, seeds: range) -> tuple[Trial, ...]:
    trials, deadline = [], time.monotonic() + MAX_SECONDS
    quote = QuoteResponder()
    for seed in seeds:
        chat = _chat(name, seed)
        past = History(chat.turns)
        asker = Conversation(quote, settings, history=past, find_embed=lambda: None)
        context = asker.build_context(chat.question)
        wrong, too_large = _wrong(chat, context), _too_large(name, context)
        trials.append(Trial(chat, context, wrong, too_large))
        if time.monotonic() > deadline:
            raise LabError(f"Scoring was stopped after {MAX_SECONDS} seconds.")
    return tuple(trials)


@cache
def _chat(name: str, seed: int) -> Chat:
    kinds = CHALLENGES[name].kinds
    return kinds[seed % len(kinds)](Author(seed))


def _wrong(chat: Chat, context: Context) -> str:
    if missing := unsent(context, *chat.needs):
        return f"“{missing[-1]}” was not sent"
    if chat.outdated and not unsent(context, chat.outdated):
        return f"the outdated “{chat.outdated}” was sent too"
    return ""


def _too_large(name: str, context: Context) -> str:
    challenge = CHALLENGES[name]
    if not challenge.rival and context.tokens > challenge.budget:
        return f"{context.tokens:,} tokens is over {challenge.budget}"
    return ""


def _score(trials: tuple[Trial, ...]) -> Score:
    tokens = sum(trial.context.tokens for trial in trials) / len(trials)
    right = sum(not trial.wrong for trial in trials)
    over = sum(bool(trial.too_large) for trial in trials)
    return Score(right, len(trials), round(tokens), over)
