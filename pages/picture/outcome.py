"""Under a lane's box: the model, its reply, and whether the phrase reached it."""

from dataclasses import dataclass, replace

from memory.activities.insight.tracer import from_the_store, verdict
from memory.activities.insight.what_if import only_in
from memory.extras import extras_of
from memory.history import Exchange
from memory.long_term.facts import name_facts
from memory.models.relevance import NO_ROOM
from memory.short_term.chosen import strategy_of
from pages.panels.in_flight import progress
from pages.panels.markup import (
    alert,
    bold,
    caution,
    chip,
    hint,
    joined,
    remark,
    tag,
    text,
)
from pages.panels.tracer import verdict_line
from pages.picture import markdown
from pages.picture.calls import receipt
from pages.picture.following import Followed
from pages.picture.shown import Shown

CLICK_A_WORD = "Click a word to see where it came from."
_VERBS = {
    "sent": "saw",
    "sending": "sees",
    "next": "will see",
    "again": "will see",
    "never": "would have seen",
}


@dataclass(frozen=True)
class Outcome:
    """What is finished is worked out once. Only the work that goes on is drawn again."""

    shown: Shown
    kind: str  # A class, for its colour.
    finished: str

    @classmethod
    def of(
        cls,
        shown: Shown,
        followed: Followed,
        *,
        can_ask: bool = False,
        asked: range | None = None,
    ) -> "Outcome":
        """With `can_ask`, the reply's words can be clicked. `asked` is one that was."""
        if shown.excess:
            over = f"The request is {shown.excess:,} tokens over the limit."
            return cls(
                shown,
                "bad",
                tag("verdict too-large", bold("Too large to send. "), over),
            )
        if shown.error:
            return cls(shown, "bad", alert(shown.error))
        if not (exchange := shown.answered):
            return cls(shown, "plain", hint("Its reply will appear here."))
        if shown.moment != "sent":
            kind = "bad" if _has_failed(shown, exchange) else "question"
            return cls(shown, kind, _not_answered(shown, exchange))

        kind, judged = _judged(shown, exchange, followed)
        if can_ask:
            reply = markdown.with_words(exchange.turn.reply, followed.phrase, asked)
            words = tag("reply", reply, data_call=exchange.call.id, title=CLICK_A_WORD)
        else:
            words = tag(
                "reply", markdown.rendered(exchange.turn.reply, followed.phrase)
            )
        words += _about_the_reply(exchange, followed.phrase)
        return cls(shown, kind, _scrolling(exchange.call.id, words) + judged)

    def __str__(self) -> str:
        shown, live = self.shown, self.shown.live
        kind, inner = self.kind, self.finished + progress(live)
        if live and (live.question or live.again) and not shown.excess:
            so_far = tag("reply working", markdown.unfinished(live.reply))
            kind, inner = "question", tag("tail", so_far) + progress(live)
        words = f"The model {_VERBS[shown.moment]} only this box"
        if shown.excess:
            words = "The model sees nothing"
        model = tag("model idle" if shown.excess else "model", words)
        return tag("foot", model, tag(f"outcome {kind}", inner))


def _judged(shown: Shown, exchange: Exchange, followed: Followed) -> tuple[str, str]:
    if not followed.has_verdict_on(exchange.turn):
        return "plain", ""
    found = verdict(shown.chat.history, exchange.turn.id, followed.phrase)
    if found.place == "question":
        return "plain", ""
    if found.place == "window" and not strategy_of(exchange.settings).has_window:
        found = replace(found, place="turn")
    is_asked_for = bool(followed.question)
    kind = "good" if found.sent and found.used else "bad"
    if found.sent and not (found.used or is_asked_for):
        kind = "plain"
    return kind, verdict_line(found, followed.phrase, is_asked_for=is_asked_for)


def _about_the_reply(exchange: Exchange, phrase: str) -> str:
    hits = extras_of(exchange.call.context).hits
    parts: list[str] = [caution(exchange.call.answer.warning)]
    parts.append(caution(NO_ROOM) if hits and not any(x.sent for x in hits) else "")
    if used := from_the_store(exchange):
        parts.append(
            remark(chip(f"From the saved facts · {name_facts(used)}", "facts"))
        )
    if old := exchange.replaced:
        parts.append(_before(old.settings.strategy, old.call.answer.text, phrase))
    return joined(parts) + receipt(exchange.call)


def _not_answered(shown: Shown, exchange: Exchange) -> str:
    again = (
        (" Press " + bold("Ask again") + " to send it.")
        if shown.moment == "again"
        else ""
    )
    if not (lent := exchange.borrowed):
        lead = tag("", "The request has changed.", again) + _change(shown, exchange)
        old = _before(exchange.settings.strategy, exchange.turn.reply, "")
        return _scrolling("changed", lead + old)
    if exchange.is_example:
        return "This turn is an example, so no model answered it."

    name = shown.settings.strategy.capitalize()
    lead = joined(["This lane has not answered.", again])
    if _has_failed(shown, exchange):
        lead = bold(f"{name} failed.") + f" {lent.error}" + again
    mark = chip(f"Answered under {lent.strategy.capitalize()}")
    theirs = tag("before", mark, " ", text(markdown.plain(exchange.turn.reply)))
    return _scrolling("borrowed", tag("", lead) + theirs)


def _has_failed(shown: Shown, exchange: Exchange) -> bool:
    """After a change of settings, its failure is no longer about the request in the box."""
    lent = exchange.borrowed
    return bool(lent and lent.error) and exchange.settings == shown.chat.settings


def _change(shown: Shown, exchange: Exchange) -> str:
    if shown.summarizes_first:
        return ""
    was, now = exchange.call.context, shown.request
    gone = [chip(f"− {name}", "removed") for name in only_in(was, now)]
    new = [chip(f"+ {name}", "added") for name in only_in(now, was)]
    sizes = tag("", f"{was.tokens:,} → {shown.tokens:,} tokens", name="span")
    return tag("switch", *gone, *new, sizes)


def _before(strategy: str, reply: str, phrase: str) -> str:
    mark = chip(f"Before, under {strategy.capitalize()}")
    return tag("before", mark, " ", text(markdown.plain(reply), phrase))


def _scrolling(key: str, inner: str) -> str:
    """Under a new key, it starts at its top."""
    return tag("scrolls", inner, data_key=key)
