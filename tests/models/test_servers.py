"""Servers as people run them, each imitated on loopback."""

import json

import pytest

from memory.config import load_config
from memory.errors import LabError
from memory.models.responder import raw_request
from memory.runtime.classroom.allowance import Allowance
from memory.saving.storage.choice import storage_for
from tests.support.fakes import chat_with, say, sent
from tests.support.server import Server, completed, delta, http_error
from tests.support.workspaces import open_workspace, tell

CHAT = "/v1/chat/completions"


def chunks(*deltas, reason="stop"):
    usage = {"prompt_tokens": 50, "completion_tokens": 9}
    usage["prompt_tokens_details"] = {"cached_tokens": 32}
    return [
        *({"choices": [{"delta": each}]} for each in deltas),
        {"choices": [{"delta": {}, "finish_reason": reason}]},
        {"choices": [], "usage": usage},
    ]


def test_a_server_with_only_chat_completions_is_found_once_and_its_body_is_shown(
    server,
):
    server.routes["/v1/responses"] = lambda body: http_error(404)
    server.routes[CHAT] = lambda body: chunks({"reasoning": "Hm."}, {"content": "Hi."})
    chat = chat_with(server.responder())
    call = say(chat, "One.", "Two.").call
    assert ["messages" in body for body in server.bodies] == [False, True, True]
    assert server.bodies[-1] == raw_request(call.context, call.options)
    assert (call.answer.text, call.answer.reasoning) == ("Hi.", "Hm.")
    assert call.usage.cached_tokens == 32


def test_a_setting_forces_either_api(server):
    server.routes[CHAT] = lambda body: chunks({"content": "Chat."})
    assert (
        say(chat_with(server.responder(OPENAI_API="chat")), "Hi").turn.reply == "Chat."
    )
    server.script.append(http_error(404))
    with pytest.raises(LabError, match="no Responses API"):
        say(chat_with(server.responder(OPENAI_API="responses")), "Hi")


@pytest.mark.parametrize(
    "text", ["<think>Psst.</think>\n\nYes.", "\n<thinking>Psst.</thinking>Yes."]
)
@pytest.mark.parametrize("size", [1, 3, 99])
def test_reasoning_is_not_shown_or_resent_however_it_is_split(server, text, size):
    pieces = [delta(text[i : i + size]) for i in range(0, len(text), size)]
    server.script.append([*pieces, completed(text)])
    chat, shown = chat_with(server.responder()), []
    answer = chat.send("Well?", shown.append).call.answer
    assert ("".join(shown), answer.text, answer.reasoning) == ("Yes.", "Yes.", "Psst.")
    assert "Psst" not in sent(chat.send("And?"))


def test_commentary_is_kept_apart_from_the_reply(server):
    end = completed("Done.")
    aside = completed("Let me see.")["response"]["output"][0] | {"phase": "commentary"}
    end["response"]["output"].insert(0, aside)
    added = {"type": "response.output_item.added", "output_index": 0, "item": aside}
    server.script.append([added, delta("Let me see.") | {"output_index": 0}, end])
    shown = []
    answer = chat_with(server.responder()).send("Hi", shown.append).call.answer
    assert ("".join(shown), answer.reasoning) == ("Done.", "Let me see.")


def test_an_incomplete_reply_is_charged_to_the_allowance(server):
    usage = {"input_tokens": 40, "output_tokens": 2000}
    server.script.append(
        [{"type": "response.incomplete", "response": {"usage": usage}}]
    )
    config = load_config(server.env | {"CLASS_MODE": "1"})
    chat = tell(open_workspace(config), "Hi.").chat.conversation
    assert Allowance(config, storage_for(config), "wren").used == 2040
    assert chat.history.calls[0].call.usage.output_tokens == 2000
    assert server.bodies[0]["max_output_tokens"] == 2000


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("/v1/models", {"data": [{"id": "talker", "max_model_len": 4096}]}),
        ("/props", {"default_generation_settings": {"n_ctx": 4096}}),
        ("/api/ps", {"models": [{"name": "talker:latest", "context_length": 4096}]}),
        ("/api/v0/models", {"data": [{"id": "talker", "loaded_context_length": 4096}]}),
    ],
    ids=["vLLM", "llama.cpp", "Ollama", "LM Studio"],
)
def test_the_limit_is_learned_from_the_server(server, path, told):
    server.tells = {"/v1/models": {"data": [{"id": "talker"}]}} | {path: told}
    chat = chat_with(responder := server.responder())
    with pytest.raises(LabError, match=r"Not sent.*4,096"):
        chat.send("word " * 5000)
    call = chat.send("word " * 2000).call
    assert call.context.tokens + server.bodies[0]["max_output_tokens"] <= 4096
    assert responder.about.models == ("talker",)
    assert server.responder(CONTEXT_LIMIT="999").context_limit == 999


def test_ollama_tells_its_limit_once_the_model_is_loaded(server):
    server.tells["/api/ps"] = {"models": []}
    chat = open_workspace(
        load_config(server.env | {"CLASS_MODE": "1"})
    ).chat.conversation
    assert chat.responder.context_limit == 128_000
    server.tells["/api/ps"] = {"models": [{"name": "talker", "context_length": 4096}]}
    chat.send("Hi.")
    assert chat.responder.context_limit == 4096


def test_a_schema_goes_by_chat_completions_where_only_that_enforces_it(server, store):
    server.tells["/props"] = {"default_generation_settings": {"n_ctx": 4096}}
    server.routes[CHAT] = lambda body: chunks({"content": '{"1": "chat"}'})
    say(chat_with(server.responder(), store), "Hi.")
    assert "input" in server.bodies[0]
    assert server.bodies[1]["response_format"]["json_schema"]["strict"]


@pytest.mark.parametrize("name", ["HTTP_PROXY", "ALL_PROXY", "all_proxy"])
@pytest.mark.parametrize("scheme", ["http", "socks5", "socks"])
def test_a_server_on_this_computer_is_reached_past_a_proxy(
    server, monkeypatch, name, scheme
):
    with Server() as proxy:
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{proxy.server_port}")
        for exception in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(exception, raising=False)
        assert say(chat_with(server.responder()), "Hi").turn.reply == "Noted."


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (http_error(404, "No deployment", "DeploymentNotFound"), "your deployment"),
        (http_error(413, "Too large on TPM", "rate_limit_exceeded"), "will not help"),
        (http_error(402, "More credits needed"), "Add credit"),
        (http_error(400, "The prompt exceeds max_model_len"), "too long for talker"),
        (http_error(400, "Filtered", "content_filter"), "content filter"),
        ((404, "application/json", '{"error": "model x not found"}'), "not know"),
        ((500, "application/json", '{"error": "no memory"}'), "It said: no memory"),
    ],
)
def test_the_advice_fits_the_fault_and_a_dummy_key_garbles_nothing(
    server, fault, advice
):
    server.script.extend([fault] * 2)
    with pytest.raises(LabError, match=advice) as failure:
        say(chat_with(server.responder(OPENAI_API_KEY="e")), "Hi")
    assert "[key]" not in str(failure.value)


def test_tool_calls_are_read_from_chat_completions_too(server, store):
    arguments = json.dumps({"key": "city", "value": "Oslo"})
    parts = [
        {"name": "add"},
        {"arguments": arguments[:9]},
        {"arguments": arguments[9:]},
    ]
    calls = [{"tool_calls": [{"index": 0, "function": part}]} for part in parts]
    server.routes[CHAT] = lambda body: (
        chunks(*calls, reason="tool_calls")
        if "tools" in body
        else chunks({"content": "Ok"})
    )
    chat = chat_with(server.responder(OPENAI_API="chat"), store, extractor="tools")
    say(chat, "Oslo is home.")
    assert [fact.line for fact in store.load()] == ["city: Oslo"]
