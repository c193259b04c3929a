"""Our sessions under the SDK's real Runner, against a loopback server, with tracing
off.
"""

import asyncio
import inspect
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import agents
import openai
import pytest
from agents import Agent, OpenAIResponsesModel, Runner, function_tool
from agents.memory import (
    OpenAIResponsesCompactionSession,
    Session,
    SessionSettings,
    openai_responses_compaction_session,
)
from agents.sandbox import Manifest, MemoryGenerateConfig, SandboxAgent, capabilities
from hypothesis import given
from hypothesis import strategies as st

from memory.agents_sdk import SummarizingSession, TrimmingSession
from memory.runtime.script import load_script
from tests.support import ROOT
from tests.support.server import KEY, Server

SCRIPT = load_script("secret_code")
agents.set_tracing_disabled(True)


class AgentServer(Server):
    """The SDK does not stream, and sends tools.

    Our own summary calls are still held to our strict shape.
    """

    def plan(self, body):
        if body["model"] == "summarizer":
            return super().plan(body)
        self.bodies.append(body)
        text = {"type": "output_text", "text": "Noted.", "annotations": []}
        item = {
            "type": "message",
            "id": f"m{len(self.bodies)}",
            "role": "assistant",
            "content": [text],
        }
        if "weather" in str(body["input"][-1].get("content")):
            item = {
                "type": "function_call",
                "call_id": f"c{len(self.bodies)}",
                "name": "weather",
                "arguments": "{}",
            }
        response = {
            "id": "r",
            "object": "response",
            "created_at": 0,
            "model": "talker",
            "status": "completed",
        }
        return (
            200,
            "application/json",
            json.dumps(response | {"output": [item | {"status": "completed"}]}),
        )

    @property
    def last_input(self):
        return [body for body in self.bodies if body["model"] != "summarizer"][-1][
            "input"
        ]


@pytest.fixture
def server(monkeypatch):
    with AgentServer() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running


@function_tool
def weather() -> str:
    """Today's weather."""
    return "Hail, at 7 degrees"


def run(work):
    # Playwright may be keeping a loop running in this one.
    with ThreadPoolExecutor(1) as own_thread:
        return own_thread.submit(asyncio.run, work).result()


def talk(server, session, *lines):
    async def conversation():
        async with openai.AsyncOpenAI(base_url=server.url, api_key=KEY) as client:
            agent = Agent(
                name="Test",
                model=OpenAIResponsesModel("talker", client),
                tools=[weather],
            )
            for line in lines:
                await Runner.run(agent, line, session=session)

    run(conversation())
    return server.last_input


def turn(n):
    return [
        {"role": "user", "content": f"Here is T{n}X."},
        {"role": "assistant", "content": "Noted."},
    ]


def test_trim_forgets_the_secret_code_and_summarize_keeps_it(server):
    trim, summarize = (
        TrimmingSession("a", max_turns=2),
        SummarizingSession("b", max_turns=2, refresh_every=2),
    )
    assert isinstance(trim, Session)
    assert isinstance(summarize, Session)
    assert SCRIPT.trace not in str(sent := talk(server, trim, *SCRIPT.lines))
    assert [item["role"] for item in sent] == [
        "user",
        "assistant",
        "user",
        "assistant",
        "user",
    ]
    summary, *rest = talk(server, summarize, *SCRIPT.lines)
    assert (summary["role"], SCRIPT.trace in summary["content"], len(rest)) == (
        "system",
        True,
        5,
    )
    assert [body["model"] for body in server.bodies].count("summarizer") == 1


def test_a_tool_call_and_its_result_leave_the_window_together(server):
    session = TrimmingSession("a", max_turns=1)
    kinds = [
        item.get("type")
        for item in talk(server, session, "What is the weather?", "Thanks.")
    ]
    assert kinds[1:3] == ["function_call", "function_call_output"]
    assert "call_id" not in str(talk(server, session, "Bye."))


def test_the_summarizer_reads_a_tools_result(server):
    prompts = []
    session = SummarizingSession(
        "a", 0, 1, summarizer=lambda prompt: prompts.append(prompt) or "- It is hail"
    )
    assert (
        "It is hail"
        in talk(server, session, "What is the weather?", "Thanks.")[0]["content"]
    )
    assert "Hail, at 7 degrees" in prompts[0]


@given(
    st.lists(
        st.sampled_from(["user", "assistant", "call", "result", "pop"]), max_size=20
    ),
    st.integers(0, 3),
)
def test_a_result_is_never_sent_without_its_call(actions, max_turns):
    async def play():
        session, held = TrimmingSession("a", max_turns), []
        for n, action in enumerate(actions):
            ids = [item["call_id"] for item in held if "call_id" in item]
            unanswered = [id for id in ids if ids.count(id) == 1]
            if action == "pop":
                assert await session.pop_item() == (held.pop() if held else None)
            elif action != "result" or unanswered:
                item = {"role": action, "content": str(n)}
                if action == "call":
                    item = {
                        "type": "function_call",
                        "call_id": str(n),
                        "name": "f",
                        "arguments": "",
                    }
                if action == "result":
                    item = {
                        "type": "function_call_output",
                        "call_id": unanswered[0],
                        "output": "",
                    }
                held.append(item)
                await session.add_items([item])
            sent = await session.get_items()
            assert sent == held[len(held) - len(sent) :]
            calls = {
                item["call_id"] for item in sent if item.get("type") == "function_call"
            }
            assert {item["call_id"] for item in sent if "output" in item} <= calls

    run(play())


def test_limits_pops_clears_and_a_failing_async_summarizer(caplog):
    answers = [TimeoutError("slow"), "- They said T1X and T2X"]

    async def summarizer(prompt):
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    async def play():
        session = SummarizingSession(
            "a", max_turns=0, refresh_every=1, summarizer=summarizer
        )
        await session.add_items(turn(1))
        assert (await session.get_items(), "TimeoutError" in caplog.text) == (
            turn(1),
            True,
        )
        assert (await session.get_items(1), await session.get_items(0)) == (
            turn(1)[1:],
            [],
        )
        await session.add_items(turn(2))
        assert [item["role"] for item in await session.get_items()] == ["system"]
        assert await session.pop_item() == turn(2)[1]
        assert await session.get_items() == [*turn(1), turn(2)[0]]
        await session.clear_session()
        assert (await session.get_items(), await session.pop_item()) == ([], None)

    run(play())


def test_the_docs_example_runs_and_we_never_import_the_sdk(server):
    example = re.search(
        r"```python\n(.*?)```",
        (ROOT / "docs/agents-sdk.md").read_text("utf-8"),
        re.DOTALL,
    )[1]
    first = "import sys, memory.agents_sdk; assert 'agents' not in sys.modules\n"
    env = os.environ | {"PYTHONPATH": str(ROOT), "OPENAI_AGENTS_DISABLE_TRACING": "1"}
    subprocess.run([sys.executable, "-c", first + example], env=env, check=True)
    assert "ZX-81" in server.last_input[0]["content"]


def test_what_the_docs_say_of_the_sdk_is_true_of_the_installed_one():
    def takes(thing):
        return inspect.signature(thing).parameters

    docs = (ROOT / "docs/agents-sdk.md").read_text("utf-8")
    table = docs.partition("| In the SDK |")[2].partition("\n\n")[0]
    theirs = " ".join(row.split("|")[2] for row in table.strip().splitlines())
    session = OpenAIResponsesCompactionSession
    places = (agents, agents.sandbox, capabilities, session)
    known = {*takes(session), *(name for place in places for name in dir(place))}
    named = re.findall(r"`(\w+)", theirs)
    missing = [name for name in named if not (name in known or hasattr(agents, name))]
    assert (len(named) > 8, missing) == (True, [])
    assert re.findall(r"\((\d[^)]*)\)", theirs) == [
        f"{openai_responses_compaction_session.DEFAULT_COMPACTION_THRESHOLD} items",
        f"{takes(capabilities.DynamicCompactionPolicy)['threshold'].default:.0%}",
        f"{capabilities.StaticCompactionPolicy().threshold:,}",
    ]
    memory = capabilities.Memory(
        generate=MemoryGenerateConfig(extra_prompt="No case facts.")
    )
    agent = SandboxAgent(
        name="A",
        default_manifest=Manifest(),
        capabilities=[capabilities.Compaction(), memory],
    )
    assert len(agent.capabilities) == 2
    assert (
        "encrypted_content"
        in openai.types.responses.ResponseCompactionItem.model_fields
    )
    assert agents.RunConfig(tracing_disabled=True).tracing_disabled
    assert agents.ModelSettings(store=False).store is False


def test_turns_that_end_on_a_tool_result_and_a_long_paragraph_are_still_summarized():
    paragraph = " ".join(
        f"The user asked about {word} again and again."
        for word in ["T1X"] * 30 + ["the rain"] * 30
    )

    async def play():
        session = SummarizingSession("a", 1, 1, summarizer=lambda prompt: paragraph)
        for id in "abc":
            await session.add_items(turn(1)[:1])
            call = {
                "type": "function_call",
                "call_id": id,
                "name": "f",
                "arguments": "",
            }
            await session.add_items(
                [
                    call,
                    {"type": "function_call_output", "call_id": id, "output": "rain"},
                ]
            )
        return await session.get_items()

    assert "the rain" in run(play())[0]["content"]


def ours_and_the_sdks(**options):
    async def notes(prompt):
        await asyncio.sleep(0.01)
        return "- They chatted."

    return [
        agents.SQLiteSession("s", **options),
        TrimmingSession("s", 99, **options),
        SummarizingSession("s", 99, 1, notes, **options),
    ]


ACTIONS = st.one_of(
    st.tuples(st.just("add_items"), st.integers(0, 3).map(lambda n: turn("é😊")[:n])),
    st.tuples(st.just("get_items"), st.none() | st.integers(-1, 5)),
    st.sampled_from([("pop_item",), ("clear_session",)]),
)


@given(
    st.lists(ACTIONS, max_size=8),
    st.sampled_from([None, {"limit": 2}, SessionSettings(limit=0)]),
)
def test_with_nothing_to_trim_they_behave_as_the_sdks_own_session(actions, settings):
    async def results(session):
        got = [await getattr(session, name)(*given) for name, *given in actions]
        got.append(await session.get_items())
        session.close()
        return got

    theirs, *ours = (
        run(results(s)) for s in ours_and_the_sdks(session_settings=settings)
    )
    assert ours == [theirs, theirs]


def test_many_threads_with_loops_of_their_own_lose_nothing():
    async def notes(prompt):
        await asyncio.sleep(0.02)
        return "- They chatted."

    session = SummarizingSession("s", 1, 1, notes)
    with ThreadPoolExecutor(5) as threads:
        added = threads.map(
            lambda n: asyncio.run(session.add_items(turn(n))), range(20), timeout=20
        )
        assert len(list(added)) == 20
    kept = str(run(session.get_items()))
    assert [n for n in range(20) if f"T{n}X" not in kept] == []
