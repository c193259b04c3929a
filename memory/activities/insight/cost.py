"""What a strategy costs in all, with the summarizer's and the extractor's calls."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from memory.activities.insight.caching import Cache, cached_tokens
from memory.history import History
from memory.models.responder import Call, raw_request
from memory.text.spreadsheet import as_csv

Lanes = Mapping[str, History]
CALL_COLUMNS = [
    *("lane", "turn", "purpose", "model", "input_tokens", "output_tokens", "accuracy"),
    *("seconds", "reused", "shared", "dollars", "question", "answer", "error"),
    *("cached_tokens", "billed_tokens", "first_text_seconds"),
]
NO_CACHE = Cache(discount=0)


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float


# Starting points only: prices change, so the page lets you edit them.
PRICES = {
    "gpt-5.4-mini": Price(0.75, 4.50),
    "gpt-5.6-luna": Price(0.20, 1.20),
    "gpt-6-luna": Price(0.10, 0.50),
}


def calls_table(
    lanes: Lanes, prices: Mapping[str, Price], cache: Cache = NO_CACHE
) -> pd.DataFrame:
    """One row a call and lane. A call is `shared` if an earlier lane has it too."""
    rows, seen = [], set()
    for lane, history in lanes.items():
        hits = cached_tokens(history, cache)
        for logged, cached in zip(history.calls, hits, strict=True):
            call = logged.call
            row = {"lane": lane, "turn": logged.turn_id, "shared": call.id in seen}
            rows.append(row | _row(call, prices.get(call.model), cache, cached))
            seen.add(call.id)
    kinds = {"dollars": float, "shared": bool, "first_text_seconds": float}
    return pd.DataFrame(rows, columns=CALL_COLUMNS).astype(kinds)


def _row(call: Call, price: Price | None, cache: Cache, cached: int) -> dict[str, Any]:
    billed, output = cache.billed(call, cached), call.usage.output_tokens
    first = call.first_text_seconds
    return {
        "purpose": call.context.purpose,
        "model": call.model,
        "input_tokens": call.usage.input_tokens,
        "output_tokens": output,
        "accuracy": call.accuracy,
        "seconds": round(call.seconds, 3),
        "reused": call.answer.reused,
        "dollars": price and (billed * price.input + output * price.output) / 1e6,
        "question": call.context.question,
        "answer": call.answer.text,
        "error": call.error,
        "cached_tokens": cached,
        "billed_tokens": round(billed + output, 2),
        "first_text_seconds": first and round(first, 3),
    }


def grand_total(calls: pd.DataFrame) -> tuple[int, int]:
    """The calls that were really made, and their tokens."""
    made = calls[~calls["shared"]]
    return len(made), int((made["input_tokens"] + made["output_tokens"]).sum())


def cumulative(calls: pd.DataFrame) -> pd.DataFrame:
    """As they are billed, which is all of them unless a cache gives a discount."""
    by_turn = calls.groupby(["lane", "turn"])["billed_tokens"].sum()
    so_far = by_turn.groupby("lane").cumsum()
    return so_far.round().astype(int).reset_index(name="tokens")


def sources_table(lanes: Lanes) -> pd.DataFrame:
    rows = [
        (lane, exchange.turn.id, source, tokens)
        for lane, history in lanes.items()
        for exchange in history.exchanges
        if not exchange.borrowed
        for source, tokens in exchange.call.context.tokens_by_source().items()
    ]
    return pd.DataFrame(rows, columns=["lane", "turn", "source", "tokens"])


def savings(history: History) -> list[int]:
    """After each turn, the tokens saved so far against sending this transcript in full.

    Both sides use our own count, so a server's figure is never set against an estimate.
    """
    summarizing = Counter[int]()
    for logged in history.calls:
        if logged.call.context.purpose in ("summary", "compaction"):
            summarizing[logged.turn_id] += _own_count(logged.call)

    saved, past, result = 0, 0, []
    for exchange in history.exchanges:
        context = exchange.call.context
        # A lane that borrowed a reply sent nothing, and so saved nothing.
        in_full = context.without_past().tokens + (0 if exchange.borrowed else past)
        saved += in_full - context.tokens - summarizing[exchange.turn.id]
        past += context.counter.turn(exchange.turn)
        result.append(saved)
    return result


def break_even(history: History) -> int | None:
    """The turn, if any, from which its total has stayed below that of full history."""
    saved = savings(history)
    behind = [turn for turn, tokens in enumerate(saved, 1) if tokens <= 0]
    last_behind = max(behind, default=0)
    return last_behind + 1 if last_behind < len(saved) else None


def to_csv(calls: pd.DataFrame) -> bytes:
    rows = calls.astype(object).where(calls.notna(), "").to_numpy()
    return as_csv([calls.columns, *rows])


def to_json(
    lanes: Lanes, prices: Mapping[str, Price], cache: Cache = NO_CACHE
) -> bytes:
    """The same rows, each with its whole request."""
    rows = json.loads(calls_table(lanes, prices, cache).to_json(orient="records"))
    calls = [logged.call for history in lanes.values() for logged in history.calls]
    for row, call in zip(rows, calls, strict=True):
        row["request"] = raw_request(call.context, call.options)
    document = {"version": 1, "calls": rows}
    return json.dumps(document, indent=2, ensure_ascii=False).encode()


def _own_count(call: Call) -> int:
    if call.error:  # One that was stopped or taken back was still paid for.
        return call.usage.input_tokens + call.usage.output_tokens
    if call.context.purpose == "compaction":  # We cannot count what it wrote.
        return call.context.tokens + call.usage.output_tokens
    return call.context.tokens + call.context.counter.text(call.answer.text)
