"""“Why did it say that?”: a bar for each trial, which fills in when the model has answered."""

from memory.runtime.inquiry import Inquiry
from memory.runtime.why import Trial, Why, as_percent
from pages.panels.markup import bold, button, hint, message, tag, text

LOOKING = "Looking for the word that depended most on the past"


def panel(inquiry: Inquiry, what_if: str) -> str:
    """`what_if` is the markup of a way on, for a responder that gives no odds."""
    why, close = inquiry.result, button("✕", "close why", aria_label="Close")
    stop = button("Stop", "stop") if inquiry.busy else ""
    title = "Why did it say that?"
    if why:
        title = f"How likely was “{why.word[:30]}”?"
    top = tag("heading", bold(title), tag("aside", stop, close))

    if inquiry.error:
        return tag("why", top, tag("scrolls", message(inquiry.error), what_if))
    if not why:
        return tag("why", top, tag("hint working", LOOKING) if inquiry.busy else "")
    bars = [_trial(why, trial, inquiry.busy) for trial in why.trials]
    return tag("why", top, tag("scrolls", *bars), _ending(inquiry, why))


def _trial(why: Why, trial: Trial, is_running: bool) -> str:
    found = trial.likelihood
    width = f"width:{100 * found.chance:.1f}%" if found else "width:0;min-width:0"
    chance = as_percent(found.chance) if found else "…" if is_running else "not tried"
    instead = ""
    if found and found.instead and why.is_lost_in(trial):
        instead = tag("hint instead", text(f"It would have said “{found.instead}…”"))
    is_deciding = trial is why.deciding and why.is_finished
    return tag(
        f"trial {trial.tests.source if trial.tests else 'question'}",
        tag("", bold(trial.name) if is_deciding else text(trial.name)),
        tag("track", tag("", name="i", style=width)),
        tag("chance", chance),
        instead if is_deciding or not why.deciding else "",
    )


def _ending(inquiry: Inquiry, why: Why) -> str:
    if inquiry.busy:
        return ""
    return (
        tag("conclusion", text(why.conclusion)) if why.is_finished else hint("Stopped.")
    )
