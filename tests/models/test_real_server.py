"""llama.cpp's own HTTP server, on loopback, as the openai responder's server."""

import os
import subprocess
import sys

import pytest

from memory import Conversation, Settings
from memory.config import load_config
from memory.models.local import catalog, sizes
from memory.models.providers import responder_for
from memory.models.responder import raw_request
from tests.conftest import downloaded
from tests.support import ROOT

SERVE = """
import sys, xllamacpp
params = xllamacpp.CommonParams()
params.model.path, params.hostnames, params.port = sys.argv[1], ["127.0.0.1"], 0
params.n_ctx, params.n_parallel, params.n_predict, params.verbosity = 1024, 1, 120, 0
params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
params.sampling.temp = 0
server = xllamacpp.Server(params)
print(server.listening_address, flush=True)
input()
"""


@pytest.fixture(scope="module")
def address():
    downloaded(model := catalog.download_of(sizes.SMALL))
    command = [sys.executable, "-c", SERVE, str(model.folder / "model.gguf")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        yield f"{process.stdout.readline().strip()}/v1"
        process.kill()


@pytest.mark.parametrize(
    ("api", "field"), [("responses", "input"), ("chat", "messages")]
)
def test_a_chat_over_either_api_with_the_servers_own_limit(address, api, field):
    flags = {"PROVIDER": "openai", "OPENAI_BASE_URL": address, "OPENAI_API": api}
    config = load_config(flags)
    chat = Conversation(responder_for(config), Settings(long_term=False))
    chat.send("My name is Wren.")
    call = chat.send("What is the capital of France?").call
    assert "Paris" in call.answer.text
    assert (call.accuracy, chat.responder.room < 1024) == ("reported", True)
    assert field in raw_request(call.context, call.options)


@pytest.mark.parametrize("script", ["rolling_window_chat", "json_memory_chat"])
def test_the_standalone_scripts_get_a_reply(address, script):
    path = ROOT / "memory/activities/course/takeaway" / f"{script}.py"
    printed = subprocess.check_output(
        [sys.executable, path],
        input="What is the capital of France?\nexit\n",
        env=os.environ | {"OPENAI_BASE_URL": address},
        text=True,
    )
    assert "Paris" in printed
