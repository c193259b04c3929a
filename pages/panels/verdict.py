"""Which of three things happened to what a question asked for."""

from memory.activities.insight.tracer import PLACES, Verdict
from pages.panels.markup import chip, good_or_bad, tag, text


def verdict_line(verdict: Verdict, phrase: str) -> str:
    if verdict.place == "sealed":
        reply = f"The reply {'has' if verdict.used else 'does not have'} “{phrase}”."
        why = f" Only the server can read its compacted item. {reply}"
        return tag("verdict", chip("? Cannot be seen"), text(why))
    if verdict.sent:
        missed = "✗ Sent, and the model missed it"
        mark = good_or_bad(verdict.used, "✓ Sent and used", missed)
        return tag("verdict", mark, text(f" “{phrase}” was {PLACES[verdict.place]}."))
    guessed = "is in the reply all the same, so that was a guess."
    why = guessed if verdict.used else f"was {verdict.reason}."
    if verdict.invented:
        why += f" The model made up “{verdict.invented[0]}”."
    return tag("verdict", chip("✗ Not sent", "bad"), text(f" “{phrase}” {why}"))
