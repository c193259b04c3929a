"""Hosted compaction, and what a cache does to the bill."""

from dataclasses import replace

import pytest

from memory.activities.insight import cost
from memory.activities.insight.caching import Cache, cached_tokens, repeated_tokens
from memory.activities.insight.tracer import verdict
from memory.config import load_config
from memory.extras import extras_of
from memory.models.responder import raw_request
from tests.support.fakes import Fake, chat_with, say, sent, tagged
from tests.support.server import as_json, completed
from tests.support.workspaces import everything_in, open_workspace, tell

ITEM = {"id": "c1", "type": "compaction", "encrypted_content": "gAAAAsealed"}


@pytest.fixture
def compacting(server):
    usage = {"input_tokens": 60, "output_tokens": 31}
    server.routes["/v1/responses/compact"] = lambda _: as_json(
        {"output": [ITEM], "usage": usage}
    )
    server.routes["/v1/responses"] = lambda _: [completed("Noted.")]
    return server


def test_the_sealed_item_is_sent_as_shown_and_the_tracer_cannot_see_in(compacting):
    config = load_config(compacting.env)
    tell(open_workspace(config), "/strategy hosted", *tagged(6))
    history = open_workspace(config).chat.conversation.history
    calls = [logged.call for logged in history.calls]
    assert compacting.bodies == [raw_request(c.context, c.options) for c in calls]
    first, second = (
        body["input"] for body in compacting.bodies if "stream" not in body
    )
    assert (len(first), second[0], len(second)) == (2, ITEM, 5)
    last = history.exchanges[-1].call.context
    assert (
        raw_request(last, {})["input"][1],
        last.tokens_by_source()["compacted"],
    ) == (ITEM, 31)
    assert sum(block.tokens for block in last.blocks()) == last.tokens
    assert verdict(history, 6, "T1X").reason == "cannot be seen"


def test_no_turn_is_lost_to_a_switch_a_take_back_or_an_erase(compacting):
    config = load_config(compacting.env)
    workspace = tell(open_workspace(config), "/strategy hosted", *tagged(3))
    chat = workspace.chat.conversation
    assert "T1X" not in sent(chat.fork().send("Now?"))
    elsewhere = replace(chat.fork(), responder=Fake())
    assert "T1X" in sent(elsewhere.send("Now?"))
    say(elsewhere, "And?")
    assert "needs the openai" in elsewhere.history.warning
    tell(workspace, "/erase T2X")
    assert "gAAAA" not in everything_in(config)
    assert "T1X" in sent(workspace.chat.conversation.fork().send("Now?"))
    tell(workspace, "/compact", *["/undo"] * 3)
    assert extras_of(workspace.chat.conversation.build_context()).sealed is None


def test_a_server_without_the_route_says_so_and_the_turns_are_still_sent(server):
    chat = chat_with(server.responder(), strategy="hosted")
    assert "T1X" in sent(say(chat, *tagged(4)))
    assert "no hosted compaction" in chat.history.warning


def test_full_history_repeats_its_last_request_and_trim_only_its_instructions():
    full, trim = chat_with(strategy="full"), chat_with()
    for chat in (full, trim):
        say(chat, *(f"Word{n} " * 30 for n in range(30)))
    before, after = (exchange.call.context for exchange in full.history.exchanges[-2:])
    assert repeated_tokens(before, after) == before.tokens - before.counter.reply_start
    assert cached_tokens(trim.history, Cache())[-1] == after.blocks()[0].tokens
    assert set(cached_tokens(trim.history, Cache(min_tokens=1024))) == {0}

    def ratio(cache):
        calls = cost.calls_table(
            {"full": full.history, "trim": trim.history}, {}, cache
        )
        billed = calls.groupby("lane")["billed_tokens"].sum()
        return billed["full"] / billed["trim"]

    assert ratio(Cache(0.9)) < 1.5 < 4 < ratio(Cache(0))


def test_a_servers_own_count_of_cached_tokens_wins(server):
    usage = {"input_tokens": 100, "output_tokens": 5}
    usage["input_tokens_details"] = {"cached_tokens": 64}
    server.script.append([completed("Ok.", usage)])
    say(chat := chat_with(server.responder()), "Hi.")
    row = cost.calls_table({"a": chat.history}, {}, Cache(0.5)).iloc[0]
    assert (row["cached_tokens"], row["billed_tokens"]) == (64, 73)
