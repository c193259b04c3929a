"""The real SDK, against a strict server on loopback."""

import socket

import pytest

from memory.errors import LabError
from memory.models.responder import raw_request
from tests.support.fakes import chat_with, say, tagged
from tests.support.server import KEY, completed, delta, http_error

FAILED = {
    "type": "response.failed",
    "response": {"error": {"code": "server_error", "message": "boom"}},
}
INCOMPLETE = {
    "type": "response.incomplete",
    "response": {"incomplete_details": {"reason": "max_output_tokens"}},
}
FAULTS = {
    "did not accept the API key": http_error(401, f"Incorrect key {KEY}"),
    "out of quota": http_error(429, code="insufficient_quota"),
    "Add credit": [{"error": {"message": "no", "code": "credit_balance_exhausted"}}],
    "rate limit": http_error(429),
    "does not know the model “talker”": http_error(404, code="model_not_found"),
    "no Responses API at that address": http_error(404),
    "too long for talker": http_error(400, code="context_length_exceeded"),
    "Shrink the window": http_error(
        400, "3000 tokens exceed 2048", "exceed_context_size_error"
    ),
    "lower CONTEXT_LIMIT": [
        {"type": "error", "code": "context_length_exceeded", "message": "long"}
    ],
    "rejected the request": http_error(403, f"{KEY} may not"),
    "fault of its own": http_error(500),
    "refused: “Not that.”": [
        completed(content=[{"type": "refusal", "refusal": "Not that."}])
    ],
    "empty answer": [completed("")],
    "failed part-way": [delta("Hal"), FAILED],
    "stopped before it finished": [delta("Hal"), INCOMPLETE],
    "cut off": [delta("Hal")],
    "not a Responses API stream": (200, "text/html", "<html>Sign in</html>"),
    "sign-in page": (200, "text/event-stream", "data: {broken\n\n"),
}


def test_the_server_gets_exactly_the_raw_json_that_the_panel_shows(server):
    chat = chat_with(server.responder(), strategy="summarize")
    say(chat, *tagged(4))
    assert server.bodies == [
        raw_request(c.call.context, c.call.options) for c in chat.history.calls
    ]
    assert [body["model"] for body in server.bodies] == ["talker"] * 3 + [
        "summarizer",
        "talker",
    ]


def test_a_reply_streams_and_its_usage_is_reported(server):
    pieces = []
    call = chat_with(server.responder()).send("Hi", pieces.append).call
    assert [piece for piece in pieces if piece] == ["Not", "ed."]
    assert (call.accuracy, call.usage.input_tokens + call.usage.output_tokens) == (
        "reported",
        server.billed[0],
    )


def test_text_that_comes_only_at_the_end_is_read(server):
    server.script.append([completed("All at once.")])
    exchange = chat_with(server.responder()).send("Hi")
    assert (exchange.turn.reply, exchange.call.accuracy) == (
        "All at once.",
        "estimated",
    )


@pytest.mark.parametrize("words", FAULTS)
def test_each_fault_has_its_own_message_and_changes_nothing(server, store, words):
    server.script.extend([FAULTS[words]] * 2)
    chat = chat_with(server.responder(), store)
    with pytest.raises(LabError, match=words) as failure:
        chat.send("My name is Bo.")
    assert (len(chat.history.transcript), store.load()) == (0, ())
    assert KEY not in str(failure.value) + repr(chat.history)


def test_a_dead_server_is_named(server):
    # Bound by us and never listening, so a connection is refused.
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        responder = server.responder(
            OPENAI_BASE_URL=f"http://127.0.0.1:{ours.getsockname()[1]}/v1"
        )
        with pytest.raises(LabError, match=r"Could not reach 127\.0\.0\.1"):
            chat_with(responder).send("Hi")


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr("memory.models.providers.TIMEOUT_SECONDS", 0.1)
    server.may_finish.clear()
    with pytest.raises(LabError, match="took too long"):
        chat_with(server.responder()).send("Hi")


def test_a_server_that_cuts_silently_is_noticed(server):
    server.script.append([completed("Ok.", {"input_tokens": 512, "output_tokens": 2})])
    assert (
        "read only 512"
        in chat_with(server.responder()).send("word " * 2000).call.answer.warning
    )


def test_a_key_with_a_curly_quote_is_explained(server):
    with pytest.raises(LabError, match="curly quote"):
        server.responder(OPENAI_API_KEY="“sk-abc”")
