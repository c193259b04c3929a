"""The model's tool calls are proposals: checked, approved and undone like any other."""

import json

import pytest

from memory.models.responder import raw_request
from memory.runtime import redo
from tests.support.fakes import chat_with, facts_of, lines, say, text_of
from tests.support.server import completed


def calling(server, store, *calls, **settings):
    store.update(lambda _: facts_of({"city": "Ghent", "allergy": ["kiwi", "milk"]}))
    end = completed("I will note that.")
    end["response"]["output"] += [
        {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        for name, arguments in calls
    ]
    server.script += ["Noted.", [end]]
    return chat_with(server.responder(), store, extractor="tools", **settings)


def test_add_update_and_delete_are_real_tool_calls_and_can_be_taken_back(server, store):
    chat = calling(
        server,
        store,
        ("add", {"key": "pet", "value": "axolotl"}),
        ("update", {"key": "city", "value": "Porto"}),
        ("delete", {"key": "allergy_2"}),
    )
    before = store.load()
    call = say(chat, "Porto now, with an axolotl, and milk is fine.").learned.calls[0]
    assert lines(store) == ["city: Porto", "allergy: kiwi", "pet: axolotl"]
    assert server.bodies[1] == raw_request(call.context, call.options)
    assert [t["name"] for t in server.bodies[1]["tools"]] == ["add", "update", "delete"]
    assert "allergy_2: milk" in text_of(call.context)
    assert sum(block.tokens for block in call.context.blocks()) == call.context.tokens
    redo.take_back(chat, store)
    assert store.load() == before


@pytest.mark.parametrize(
    ("call", "message", "settings"),
    [
        (("add", {"key": "pin", "value": "4471"}), "My pin is 4471.", {}),
        (("add", {"key": "job", "value": "pilot"}), "Nice day.", {}),
        (("delete", {"key": "name"}), "Hello.", {}),
        (("update", {"key": "city", "value": "Rome"}), "Rome now.", {"review": True}),
        (("delete", {"key": "city"}), "I left.", {"review": True}),
        (("drop_table", {"key": "city"}), "Hello.", {}),
    ],
)
def test_a_call_that_is_declined_or_held_changes_nothing(
    server, store, call, message, settings
):
    chat = calling(server, store, call, **settings)
    before, learned = store.load(), say(chat, message).learned
    assert store.load() == before
    assert learned.declined or learned.held or learned.warning


def test_the_local_model_can_only_write_the_same_calls(local, store):
    store.update(lambda _: facts_of({"city": "Ghent"}))
    learned = say(
        chat_with(local, store, extractor="tools"), "I moved to Porto."
    ).learned
    assert (learned.warning, "json_schema" in learned.calls[0].options) == ("", True)
    assert list(json.loads(learned.calls[0].answer.text)) == ["calls"]
