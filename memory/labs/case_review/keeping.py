"""A person's run and memo, so that they are still there after a restart."""

from contextlib import suppress
from dataclasses import replace

from pydantic import AliasChoices, BaseModel, Field

from memory.errors import LabError, Unavailable
from memory.labs.case_review.memo import Memo
from memory.labs.case_review.reading import Read
from memory.labs.case_review.review import Compacted, Ending
from memory.labs.case_review.runner import Plan, ReviewRunner
from memory.labs.case_review.state import State
from memory.labs.case_review.tips import Proposed
from memory.saving.journal import ChatState, from_fields, to_fields

_OF_THE_REVIEW = ("tips", "state", "place", "events", "files", "ending", "times_lost")


class _Run(BaseModel):
    plan: Plan
    instruction: str
    proposed: list[Proposed] | None
    approved: Memo | None
    chat: dict[str, str]  # As journal.py writes it.
    tips: tuple[str, ...] = Field(validation_alias=AliasChoices("tips", "lessons"))
    state: State
    place: int
    events: tuple[Read | Compacted | str, ...]
    files: tuple[tuple[str, str], ...]
    ending: Ending
    times_lost: int


def keep_each_change(runner: ReviewRunner) -> None:
    kept = progress_of(runner)

    def keep_if_new() -> None:
        nonlocal kept
        with suppress(LabError):  # The page's banner says that saving has failed.
            if (progress := progress_of(runner)) != kept:
                keep(runner)
                kept = progress

    runner.worker.save = keep_if_new


def keep(runner: ReviewRunner) -> None:
    review = runner.review.snapshot()
    run = _Run(
        plan=runner.plan,
        instruction=runner.instruction,
        proposed=runner.proposed,
        approved=runner.approved,
        chat=to_fields({"chat": ChatState(review.history, review.chat.settings)}),
        **{name: getattr(review, name) for name in _OF_THE_REVIEW},
    )
    runner.work.put("review", run.model_dump(mode="json"))


def restore(runner: ReviewRunner) -> None:
    """Take up the run that was kept, if there is one. This calls no model."""
    if not (data := runner.work.get("review")):
        return
    try:
        run = _Run.model_validate(data)
        history = from_fields(run.chat)["chat"].history
    except Unavailable:
        raise
    except (ValueError, KeyError, LabError):
        runner.worker.error = "Your last run could not be read, so this is a new one."
        return
    runner.start_over(run.plan)
    runner.review.chat.restore(history)
    fields = {name: getattr(run, name) for name in _OF_THE_REVIEW}
    runner.review = replace(runner.review, **fields)
    runner.instruction, runner.proposed = run.instruction, run.proposed
    runner.approved = run.approved


def progress_of(runner: ReviewRunner) -> object:
    """It differs whenever there is something new to keep."""
    from_the_person = (runner.plan, runner.instruction, runner.approved)
    return from_the_person, runner.proposed, runner.review.state, runner.review.events
