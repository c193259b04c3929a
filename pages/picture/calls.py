"""Any one call to the model, as it was sent, and what came back."""

from collections import Counter

from memory.history import History
from memory.models.responder import Call
from memory.short_term.summary import Summary
from memory.text.words import counted
from pages.panels.markup import alert, bare, bold, hint, menu, tag, text
from pages.picture import exact, markdown
from pages.picture.exact import Form
from pages.picture.head import plain_head

_PURPOSES = {
    "reply": "Sent for turn",
    "summary": "Summarizer call after turn",
    "compaction": "Compaction call after turn",
    "extraction": "Learning call for turn",
    "judgement": "Judging call for turn",
}


def named(history: History) -> dict[str, Call]:
    """Newest first. No two have the same name."""
    calls, taken = {}, Counter[str]()
    for logged in history.calls:
        name = f"{_PURPOSES[logged.call.context.purpose]} {logged.turn_id}"
        name += ", not used" if logged.call.error else ""
        taken[name] += 1
        calls[name if taken[name] == 1 else f"{name} ({taken[name]})"] = logged.call
    return dict(reversed(calls.items()))


def picker(calls: dict[str, Call], chosen: str = "") -> str:
    """`chosen` is a call's id."""
    names = {call.id: name for name, call in calls.items()}
    first = {} if chosen in names else {"": "Open any call"}
    return menu("Any call to the model in this chat", "inspect", first | names, chosen)


def whole_call(
    call: Call, limit: int, form: Form, phrase: str, made: Summary | None
) -> str:
    """`made` is the summary that came of it, if one did."""
    sent = exact.in_form(form, call.context, call.options, phrase)
    request = plain_head("The request", call.context, limit) + tag("box", sent)
    return tag(
        "call",
        tag("", request),
        tag("scrolls", _kept_of(made, phrase), answered(call, phrase)),
    )


def answered(call: Call, highlight: str = "") -> str:
    words: str = text(call.answer.text, highlight)
    if call.context.purpose == "reply":
        words = markdown.rendered(call.answer.text, highlight)
    reply = alert(call.error) or tag("reply", words)
    odds = (f"{word} {share:.0%}" for word, share in call.answer.odds.items())
    reply += hint(" · ".join(odds))
    reasoning = ""
    if call.answer.reasoning:
        title = bare("summary", "Its reasoning, which is not sent again")
        words = tag("reply", text(call.answer.reasoning))
        reasoning = tag("hint", title, words, name="details")
    return tag("answer", reasoning, hint("It answered:"), reply, receipt(call))


def _kept_of(summary: Summary | None, phrase: str) -> str:
    """The app does not keep all that the model writes: a summary has a cap and a guard."""
    if not (summary and (summary.dropped or summary.carried)):
        return ""
    lines = (tag("words", text(f"- {line}", phrase)) for line in summary.lines)
    reasons = Counter(dropped.reason for dropped in summary.dropped)
    left_out = (f"{counted(n, 'note')} left out. {why}" for why, n in reasons.items())
    return tag(
        "sent summary", bold("The app kept this of it:"), *lines, *map(hint, left_out)
    )


def receipt(call: Call) -> str:
    """Who answered, and what it took."""
    answer, usage, context = call.answer, call.answer.usage, call.context
    parts = [f"{context.tokens:,} tokens sent ({context.counter.accuracy})"]
    if usage:
        read, written = usage.input_tokens, usage.output_tokens
        parts += [f"{read:,} in and {written:,} out (reported)"]
    if usage and usage.cached_tokens:
        parts += [f"{usage.cached_tokens:,} cached"]
    if answer.fresh_tokens:
        parts += [f"{answer.fresh_tokens:,} read afresh"]
    if answer.fresh_tokens and call.first_text_seconds:
        parts[-1] += f", first word in {call.first_text_seconds:.1f} s"
    if answer.reused:
        who = f"{call.responder} · reused from an identical request"
    else:
        who, parts = call.responder, [*parts, f"{call.seconds:.1f} s"]
    figures = tag("figure", text(" · " + " · ".join(parts)), name="span")
    return tag("receipt", text(who), figures)
