"""Hosted services and Ollama, each imitated on loopback as its documentation says."""

import json

import pytest

from memory.errors import LabError
from memory.extras import extras_of
from memory.models.responder import raw_request
from memory.models.server.client import address
from tests.models.test_servers import CHAT, chunks
from tests.support.fakes import chat_with, say, sent
from tests.support.server import as_json, completed, http_error, judged


def from_gemini(status, message):
    body = [{"error": {"code": status, "message": message, "status": "FAILED"}}]
    return status, "application/json", json.dumps(body)


def only_chat(server, route):
    server.routes = {"/v1/responses": lambda _: (404, "text/html", ""), CHAT: route}


def test_the_default_cap_leaves_most_of_a_free_minute_for_the_request(server):
    def groq(body):
        if len(json.dumps(body["input"])) // 4 + body["max_output_tokens"] > 6000:
            return http_error(413, "Request too large on tokens per minute (TPM)")
        return [completed("Hello.")]

    server.routes["/v1/responses"] = groq
    assert say(chat_with(server.responder()), "word " * 2500).turn.reply == "Hello."


@pytest.mark.parametrize("refused", [{"json_schema"}, {"json_schema", "json_object"}])
def test_a_model_that_refuses_a_schema_still_learns_and_is_asked_so_only_once(
    server, store, refused
):
    def groq(body):
        if body.get("response_format", {}).get("type") in refused:
            return http_error(400, "This model does not support response format")
        asked = body["messages"][-1]["content"]
        if not asked.startswith("Item 1"):
            return chunks({"content": "Ok"})
        return chunks({"content": f"Sure:\n```json\n{judged(asked)}\n```"})

    only_chat(server, groq)
    chat = chat_with(server.responder(), store)
    say(chat, "I live in Ulm.")
    server.bodies.clear()
    calls = say(chat, "My name is Oda.").learned.calls
    assert [fact.value for fact in store.load()] == ["Ulm", "Oda"]
    assert server.bodies[1:] == [raw_request(x.context, x.options) for x in calls]


def test_a_refusal_with_another_cause_does_not_switch_the_schema_off(server, store):
    chat = chat_with(server.responder(), store)
    server.script.extend(["Ok", *[http_error(400, "Bad day")] * 3])
    say(chat, "I row on Sundays.", "I own a tandem.")
    assert server.bodies[-1]["text"]["format"]["type"] == "json_schema"


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_parallel_tool_calls_stay_apart_whatever_their_index(server, store, index):
    facts = [{"key": "city", "value": "Oslo"}, {"key": "pet", "value": "cat"}]
    parts = [
        index | {"function": {"name": "add", "arguments": json.dumps(x)}} for x in facts
    ]
    calls = [{"tool_calls": [part]} for part in parts]
    only_chat(server, lambda x: chunks(*calls if "tools" in x else [{"content": "Ok"}]))
    say(chat_with(server.responder(), store, extractor="tools"), "Oslo, with a cat.")
    assert [fact.line for fact in store.load()] == ["city: Oslo", "pet: cat"]


def test_thinking_that_is_only_in_the_total_is_counted(server):
    stream = chunks({"content": "Hi."})
    stream[-1]["usage"]["total_tokens"] = 459
    only_chat(server, lambda _: stream)
    assert say(chat_with(server.responder()), "Hi").call.usage.output_tokens == 409


@pytest.mark.parametrize(
    ("fault", "status", "words", "advice"),
    [
        (from_gemini, 404, "models/x is not found for API version v1", "not know"),
        (
            from_gemini,
            404,
            "This model models/x is no longer available to new users",
            "not know",
        ),
        (
            from_gemini,
            429,
            "Quota exceeded for metric: requests, limit: 0",
            "will not help",
        ),
        (
            http_error,
            400,
            "prompt is too long: 210000 tokens > 200000",
            "Shrink the window",
        ),
        (
            from_gemini,
            400,
            "API key not valid. Please pass a valid one.",
            "the API key",
        ),
        (from_gemini, 429, "You exceeded your current quota.", "rate limit"),
        (http_error, 402, "You can only afford 3919.", "Lower MAX_OUTPUT_TOKENS"),
        (http_error, 404, "No endpoints found for x.", "not know the model"),
        (http_error, 429, "Request too large for x on TPM.", "waiting will not help"),
        (http_error, 404, "Resource not found", "/openai/v1"),
        (http_error, 401, "User not found.", "the API key"),
    ],
)
def test_the_advice_is_right_and_the_service_is_quoted(
    server, fault, status, words, advice
):
    only_chat(server, lambda _: fault(status, words))
    with pytest.raises(LabError, match=advice) as failure:
        say(chat_with(server.responder()), "Hi")
    assert str(failure.value).endswith(f"It said: {words}")


def test_a_refused_model_brings_the_servers_own_list(server):
    server.tells["/v1/models"] = {"data": [{"id": "new-b"}, {"id": "new-a"}]}
    server.script.append(from_gemini(404, "This model is no longer available."))
    with pytest.raises(LabError, match="The server lists: new-a, new-b"):
        say(chat_with(server.responder()), "Hi")


def test_the_judge_reserves_little_unless_the_model_needs_room_to_reason(server, store):
    chat = chat_with(server.responder(), store)
    say(chat, "I live in Ulm.")
    reply, *judging = (body["max_output_tokens"] for body in server.bodies)
    assert (reply, len(judging), max(judging) < 400) == (2000, 2, True)

    server.bodies.clear()
    all_spent = completed("", {"input_tokens": 900, "output_tokens": 400})
    server.script.extend(["Ok", [all_spent]])
    calls = say(chat, "My name is Oda.").learned.calls
    assert [fact.value for fact in store.load()] == ["Ulm", "Oda"]
    assert [body["max_output_tokens"] for body in server.bodies[2:]] == [2000, 2000]
    assert calls[0].usage.output_tokens > 400


def test_an_answer_that_fills_the_cap_is_not_taken_for_whole(server):
    at_the_cap = [completed("- The user", {"input_tokens": 30, "output_tokens": 2000})]
    chat = chat_with(
        server.responder(), strategy="summarize", max_turns=1, refresh_every=1
    )
    server.script.extend([at_the_cap, "Ok.", "Ok.", at_the_cap])
    with pytest.raises(LabError, match="stopped before it finished"):
        chat.send("Hi")
    say(chat, "The code is 4417.", "Thanks.")
    assert not chat.history.summary.covers
    assert "4417" in sent(chat.send("Which code?"))


@pytest.mark.parametrize(
    "path",
    ["", "/", "/openai/v1/", "/openai/deployments/a/chat/completions?api-version=1"],
)
def test_every_address_of_an_azure_resource_leads_to_its_v1(path):
    home = "https://school.openai.azure.com"
    assert address(home + path)["base_url"] == f"{home}/openai/v1"


def test_azure_is_reached_with_a_version_and_its_catalogue_is_not_offered(server):
    server.routes["/openai/v1/responses"] = lambda _: [completed("Hello.")]
    model = {"id": "dall-e-3", "lifecycle_status": "generally-available"}
    server.tells["/openai/v1/models"] = {"data": [model]}
    url = server.url.replace("/v1", "/openai/responses?api-version=2025-04-01-preview")
    responder = server.responder(OPENAI_BASE_URL=url)
    assert say(chat_with(responder), "Hi").turn.reply == "Hello."
    assert "/openai/v1/models" in server.fetched
    assert responder.about.models == ()


@pytest.mark.parametrize("api", ["chat", "auto"])
def test_hosted_memory_is_shown_only_where_it_can_be_sent(server, api):
    item = {"type": "compaction", "id": "c", "encrypted_content": "sealed"}
    server.routes["/v1/responses/compact"] = lambda _: as_json({"output": [item]})
    chat = chat_with(
        server.responder(), strategy="hosted", max_turns=1, refresh_every=1
    )
    say(chat, "The code is 4417.", "Thanks.")
    assert extras_of(chat.build_context()).sealed
    only_chat(server, lambda _: chunks({"content": "Ok"}))
    chat.responder = server.responder(OPENAI_API=api, SUMMARY_MODEL="another")
    if api == "auto":
        with pytest.raises(LabError, match="Send the message again"):
            chat.send("Which code?")
    assert not extras_of(chat.send("Which code?").call.context).sealed
    assert "4417" in json.dumps(server.bodies[-1])
