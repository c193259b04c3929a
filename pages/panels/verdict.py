"""Which of three things happened to what a question asked for."""

from memory.activities.insight.tracer import PLACES, Verdict
from pages.panels.markup import chip, tag, text


def verdict_line(verdict: Verdict, phrase: str) -> str:
    if verdict.place == "sealed":
        reply = "has" if verdict.used else "does not have"
        why = f" Only the server can read its compacted item. The reply {reply} “{phrase}”."
        return tag("verdict", chip("? Cannot be seen"), text(why))
    if verdict.sent:
        outcome = (
            chip("✓ Sent and used", "good")
            if verdict.used
            else chip("✗ Sent, and the model missed it", "bad")
        )
        return tag(
            "verdict", outcome, text(f" “{phrase}” was {PLACES[verdict.place]}.")
        )
    if verdict.used:
        why = "is in the reply all the same, so that was a guess."
    else:
        why = f"was {verdict.reason}."
        why += f" {verdict.failed.capitalize()} failed." if verdict.failed else ""
    if verdict.invented:
        why += f" The reply’s “{verdict.invented[0]}” is nowhere in the request."
    return tag("verdict", chip("✗ Not sent", "bad"), text(f" “{phrase}” {why}"))
