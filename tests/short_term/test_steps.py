"""A window in steps, and clearing old tool results."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from memory.activities.insight.evidence import at_budget
from memory.agents_sdk import TrimmingSession
from memory.history import History
from memory.labs.case_review.case import SAMPLES, load_case
from memory.labs.case_review.runner import USUAL, Plan
from memory.labs.replay import sweep
from memory.labs.replay.loading import AGENT_SAMPLE, conversations_in
from memory.models.quote import QuoteResponder
from memory.short_term.steps import CLEARED
from tests.support.fakes import chat_with, text_of

# A log is turns, a turn is steps, and a step is a number of calls made together.
LOGS = st.lists(st.lists(st.integers(1, 3), max_size=4), min_size=1, max_size=3)
OPTION = st.none() | st.integers(0, 8)


def items_of(log):
    items = []
    for turn, steps in enumerate(log):
        items.append({"role": "user", "content": f"Task {turn}"})
        for step, calls in enumerate(steps):
            ids = [f"{turn}.{step}.{n}" for n in range(calls)]
            items += [
                {"type": "function_call", "call_id": i, "arguments": i} for i in ids
            ]
            result = {"type": "function_call_output", "output": "long " * 20}
            items += [result | {"call_id": id} for id in reversed(ids)]
        items.append({"role": "assistant", "content": "Done."})
    return items


async def through_a_session(items, **options):
    session = TrimmingSession("s", 99, **options)
    await session.add_items(items)
    return await session.get_items()


@given(LOGS, OPTION, OPTION)
def test_a_call_is_never_parted_from_its_result(log, steps, keep):
    items = items_of(log)
    with ThreadPoolExecutor(1) as thread:
        work = through_a_session(items, max_steps=steps, keep_results=keep)
        got = thread.submit(asyncio.run, work).result()
    calls = [item["call_id"] for item in got if "arguments" in item]
    results = [item for item in got if "output" in item]
    assert sorted(calls) == sorted(item["call_id"] for item in results)
    assert not got or got[0]["role"] == "user"
    count = len({id.rpartition(".")[0] for id in calls})
    count += sum(item.get("role") == "assistant" for item in got)
    assert count == min(99 if steps is None else steps, sum(len(t) + 1 for t in log))
    whole = [item for item in results if item["output"] != CLEARED]
    assert whole == (
        results if keep is None else results[max(0, len(results) - keep) :]
    )

    chat = chat_with(max_turns=99, max_steps=steps, keep_results=keep)
    turns = conversations_in(json.dumps(items).encode())[0].read().transcript
    replayed = text_of(chat.fork(history=History(turns)).build_context())
    assert (replayed.count("(Called"), replayed.count("(Tool result:")) == (
        len(calls),
        len(whole),
    )


def test_on_the_sample_both_send_more_evidence_in_one_budget_than_whole_turns_do():
    log = conversations_in(AGENT_SAMPLE.read_bytes())[0].read()
    usual = at_budget("trim", 800)
    plan = [usual, replace(usual, max_steps=50), replace(usual, keep_results=1)]
    chat = chat_with().fork(history=History(log.transcript))
    turns, steps, cleared = sweep.sweep(chat, log.questions, plan)
    assert 0 == turns.share < min(steps.share, cleared.share)
    assert max(steps.mean_tokens, cleared.mean_tokens) <= 800


def test_the_case_review_can_keep_its_last_documents():
    case = load_case(SAMPLES / "supplier-payments")
    settings = replace(USUAL, strategy="full", keep_results=1)
    review = Plan(case, settings, limit_tokens=9000).start(QuoteResponder())
    for _ in range(3):
        review.step()
    request = text_of(review.build_context())
    assert (request.count("- read("), request.count(CLEARED)) == (3, 2)
