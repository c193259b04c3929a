"""Students' own programs against the app's /v1, on a real server on loopback."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import httpx2
import openai
import pytest
from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    SQLiteSession,
)

from memory.activities.course.sources import takeaway
from memory.activities.program import exporting
from memory.activities.program.keys import Keys
from memory.activities.program.notebook import starter
from memory.activities.program.record import Record
from memory.config import load_config
from memory.runtime.classroom.roll import Roll
from memory.runtime.reach import WholeWorkspace
from memory.saving.erasing import Eraser
from memory.saving.storage.choice import storage_for
from tests.support.browser import running_app
from tests.support.server import KEY, Server, http_error
from tests.support.workspaces import everything_in, open_workspace

HELLO = [{"role": "user", "content": "Hello"}]
JOIN_CODE = "OPEN-1234"


@dataclass
class Student:
    url: str
    server: Server
    config: object
    user: str

    @property
    def keys(self):
        return Keys(storage_for(self.config), JOIN_CODE)

    @property
    def client(self):
        key = self.keys.of(self.user)
        return openai.OpenAI(base_url=self.url, api_key=key, max_retries=0)

    @property
    def requests(self):
        return Record(open_workspace(self.config, self.user).work).read()

    @property
    def received(self):
        return [(x["role"], x["content"]) for x in self.server.bodies[-1]["input"]]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    env = {"MEMORY_HOME": str(tmp_path_factory.mktemp("v1")), "CLASS_MODE": "1"}
    env |= {"JOIN_CODE": JOIN_CODE, "STUDENT_TOKENS": "5000", "CONTEXT_LIMIT": "8000"}
    with Server() as server, running_app(**env | server.env) as url:
        server.wants_turns = False
        yield f"{url}/v1", server, env | server.env


@pytest.fixture
def student(served):
    url, server, env = served
    server.script.clear()
    return Student(url, server, load_config(env), os.urandom(16).hex())


def test_both_routes_answer_whole_and_streamed_and_name_the_real_model(student):
    client, asked = student.client, {"model": "gpt-4o"}
    whole = client.responses.create(input="Hello", instructions="Be kind.", **asked)
    assert student.received == [("system", "Be kind."), ("user", "Hello")]
    with client.responses.stream(input=HELLO, **asked) as stream:
        deltas = [x.delta for x in stream if x.type == "response.output_text.delta"]
        streamed = stream.get_final_response()
    chat = client.chat.completions.create(messages=HELLO, temperature=0.7, **asked)
    usage = {"stream_options": {"include_usage": True}}
    *chunks, last = client.chat.completions.create(
        messages=HELLO, stream=True, **usage, **asked
    )

    texts = [whole.output_text, "".join(deltas), streamed.output_text]
    texts.append(chat.choices[0].message.content)
    texts.append("".join(x.choices[0].delta.content or "" for x in chunks))
    assert texts == ["Noted."] * 5
    assert {whole.model, chat.model, *(x.id for x in client.models.list())} == {
        "talker"
    }
    assert {body["model"] for body in student.server.bodies} == {"talker"}
    assert last.usage.total_tokens == chat.usage.total_tokens > 0
    assert [asked.reply for asked in student.requests] == ["Noted."] * 4


def test_a_tutorials_shape_goes_as_it_came_and_the_page_says_what_openai_would_refuse(
    student,
):
    said = [("assistant", "Hi!"), ("system", "A."), ("system", "B."), ("user", "Well?")]
    items = [
        {"role": r, "content": [{"type": "input_text", "text": x}]} for r, x in said
    ]
    student.client.responses.create(model="any", input=items)
    assert student.received == said
    (remark,) = student.requests[-1].remarks
    assert "OpenAI would refuse" in remark
    assert "assistant must have the type output_text" in remark


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"tools": [{"type": "web_search"}]}, "“tools”"),
        ({"previous_response_id": "resp_1"}, "send the earlier messages yourself"),
        ({"text": {"format": {"type": "json_object"}}}, "“text”"),
        (
            {"input": [{"role": "user", "content": [{"type": "input_image"}]}]},
            "input_image",
        ),
        ({"input": [{"type": "function_call_output"}]}, "function_call_output"),
        ({"input": [{"role": "robot", "content": "x"}]}, "'robot'"),
        ({"input": "word " * 9000}, "the model takes"),
        ({"input": []}, "has no message"),
    ],
)
def test_what_is_not_supported_gets_a_400_that_names_it(student, more, words):
    calls = len(student.server.bodies)
    with pytest.raises(openai.BadRequestError, match=words):
        student.client.responses.create(**{"model": "any", "input": "Hi"} | more)
    assert len(student.server.bodies) == calls


def test_a_cap_on_the_reply_is_kept(student):
    student.server.script.append("one two three four five six seven eight")
    chat = student.client.chat.completions.create(
        model="x", messages=HELLO, max_tokens=1
    )
    assert chat.choices[0].finish_reason == "length"
    assert "eight" not in chat.choices[0].message.content


def test_only_a_present_students_present_key_is_let_in(student):
    def status(key):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        with httpx2.Client(trust_env=False) as direct:
            return direct.get(f"{student.url}/models", headers=headers).status_code

    old = student.keys.of(student.user)
    assert [status(key) for key in ("", "wrong", KEY, old)] == [401, 401, 401, 200]
    student.keys.renew(student.user)
    assert [status(old), status(new := student.keys.of(student.user))] == [401, 200]
    Roll(storage_for(student.config)).remove(student.user)
    assert status(new) == 401


def test_a_failure_names_its_cause_and_never_the_hosts_key(student):
    student.server.script.append(http_error(400, f"Bad key {KEY}"))
    with pytest.raises(openai.APIStatusError) as failure:
        student.client.responses.create(model="x", input="Hi", stream=True)
    assert KEY not in str(failure.value) + str(student.requests)
    assert student.requests[-1].error


def test_the_allowance_the_size_and_the_rate_are_limited(student):
    client = student.client
    with pytest.raises(openai.RateLimitError, match="Your allowance"):
        client.responses.create(model="x", input="word " * 5500)
    with pytest.raises(openai.APIStatusError, match="bytes"):
        client.responses.create(model="x", input="x" * 1_100_000)
    for _ in range(59):
        client.responses.create(model="x", input="Hi")
    with pytest.raises(openai.RateLimitError, match="a minute"):
        client.responses.create(model="x", input="Hi")


def test_an_erase_reaches_the_requests_and_no_export_has_the_key(student):
    student.client.responses.create(model="x", input="I am Wrenna.")
    workspace = open_workspace(student.config, student.user)
    assert "your own program" in WholeWorkspace(workspace).erase(Eraser(["Wrenna"]))
    assert "Wrenna" not in everything_in(student.config)
    work = str([workspace.work.get(name) for name in workspace.work.names()])
    assert student.keys.of(student.user) not in work


@pytest.mark.parametrize("kind", [OpenAIResponsesModel, OpenAIChatCompletionsModel])
def test_the_agents_sdk_keeps_a_session_whole_and_streamed(student, kind):
    async def talk():
        key = student.keys.of(student.user)
        async with openai.AsyncOpenAI(base_url=student.url, api_key=key) as client:
            agent = Agent(
                name="Helper", instructions="Be kind.", model=kind("any", client)
            )
            how = {
                "session": SQLiteSession("one"),
                "run_config": RunConfig(tracing_disabled=True),
            }
            await Runner.run(agent, "I am Bo.", **how)
            streamed = Runner.run_streamed(agent, "Who am I?", **how)
            async for _ in streamed.stream_events():
                pass
            return streamed.final_output

    with (
        ThreadPoolExecutor() as threads
    ):  # Playwright may have this thread's event loop.
        assert threads.submit(asyncio.run, talk()).result() == "Noted."
    assert [text for _, text in student.received] == [
        "Be kind.",
        "I am Bo.",
        "Noted.",
        "Who am I?",
    ]
    assert student.requests[-1].remarks == []


def jupyter_as_one_file():
    cells = json.loads(exporting.as_jupyter(starter().cells))["cells"]
    return "\n".join("".join(x["source"]) for x in cells if x["cell_type"] == "code")


@pytest.mark.parametrize(
    ("source", "remembered"),
    [
        (lambda: takeaway("rolling_window_chat.py"), "My name is Wren"),
        (lambda: takeaway("json_memory_chat.py"), '"name": "Wren"'),
        (lambda: takeaway("homework_solution.py"), "My name is Wren"),
        (lambda: exporting.as_python(starter().cells), "name: Wren"),
        (jupyter_as_one_file, "name: Sam"),
    ],
    ids=["window", "json", "homework", "my program", "my program for Jupyter"],
)
def test_what_students_take_home_runs_with_only_the_two_lines(
    student, tmp_path, source, remembered
):
    key = student.keys.of(student.user)
    (tmp_path / ".env").write_text(
        f"OPENAI_BASE_URL={student.url}\nOPENAI_API_KEY={key}\n"
    )
    (tmp_path / "chat.py").write_text(source(), "utf-8")
    typed = "My name is Wren\nWho am I?\nexit\n"
    done = subprocess.run(
        [sys.executable, "chat.py"], input=typed, capture_output=True, text=True
    )
    assert (done.stderr, "Noted." in done.stdout) == ("", True)
    if "Type a message" in done.stdout:
        assert len(student.requests) == 2
    assert remembered in "".join(text for _, text in student.requests[-1].said)
