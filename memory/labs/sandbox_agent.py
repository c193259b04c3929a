"""The agent, its sandbox, and the run. Compare `labs/case_review/review.py`."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import agents
import httpx2
import openai
from agents import ModelSettings, OpenAIResponsesModel, RunConfig, Runner
from agents.memory import OpenAIResponsesCompactionSession, SQLiteSession
from agents.memory.openai_responses_compaction_session import is_openai_model_name
from agents.sandbox import (
    Manifest,
    MemoryGenerateConfig,
    SandboxAgent,
    SandboxError,
    SandboxRunConfig,
    WorkspaceReadNotFoundError,
    capabilities,
)
from agents.sandbox.config import DEFAULT_PYTHON_SANDBOX_IMAGE
from agents.sandbox.entries import BaseEntry, Dir, File

from memory.config import Config
from memory.errors import LabError
from memory.labs.case_review import prompts
from memory.labs.case_review.case import Case
from memory.labs.case_review.findings import checked
from memory.labs.case_review.tips import about_the_case
from memory.models.openai_errors import explain_exception
from memory.models.responder import OnText
from memory.models.server.client import connection, is_nearby

MAX_STEPS = 40  # For one batch.
MAX_FILE_BYTES = 200_000
MEMO = "outputs/memo.md"
TIPS = ("memories/MEMORY.md", "memories/memory_summary.md")
_CITATION = re.compile(r"\[([\w.-]{1,40}): *[\"“]([^\n]{1,700}?)[\"”]\]")


@dataclass(frozen=True)
class Plan:
    config: Config
    case: Case
    folder: Path
    trigger: str
    tokens: int

    @property
    def log(self) -> Path:
        return self.folder / "requests.jsonl"


async def review(plan: Plan, on_host: bool, on_progress: OnText) -> dict[str, str]:
    """The memo and the tips that it wrote, by path."""
    # For the whole process, as the SDK makes its memories in runs of its own.
    agents.set_tracing_disabled(True)
    try:
        async with _client(plan) as client, _sandbox(plan, on_host) as sandbox:
            await _work(plan, client, sandbox, on_progress)
            on_progress("Drawing tips from the run")
            await sandbox.run_pre_stop_hooks()
            return {path: await _read(sandbox, path) for path in (MEMO, *TIPS)}
    except openai.OpenAIError as error:
        raise LabError(explain_exception(error, plan.config.model)) from None
    except (agents.AgentsException, SandboxError) as error:
        raise LabError(f"The agent stopped: {error}") from None


async def _work(plan: Plan, client: Any, sandbox: Any, on_progress: OnText) -> None:
    model = plan.config.model
    # The SDK's session refuses a name that does not look like one of OpenAI's.
    if not is_openai_model_name(model):
        raise LabError(f"Compaction needs one of OpenAI's models, and not “{model}”.")
    agent = _agent(plan, OpenAIResponsesModel(model, client))
    session = OpenAIResponsesCompactionSession(
        "review",
        SQLiteSession("review"),
        client=client,
        model=model,
        compaction_mode="input",
        should_trigger_compaction=lambda _: False,
    )
    config = RunConfig(sandbox=SandboxRunConfig(session=sandbox), group_id="review")

    async def ask(words: str) -> None:
        await Runner.run(
            agent, words, session=session, run_config=config, max_turns=MAX_STEPS
        )

    for batch in range(1, plan.case.documents[-1].batch + 1):
        on_progress(f"Reading batch {batch}")
        await ask(prompts.SANDBOX_BATCH.format(batch=batch))
        if plan.trigger == "phase":
            await session.run_compaction({"force": True})
    on_progress("Writing the memo")
    await ask(prompts.SANDBOX_MEMO.format(path=MEMO))


def _agent(plan: Plan, model: OpenAIResponsesModel) -> SandboxAgent[None]:
    settings = ModelSettings(
        store=False,
        max_tokens=plan.config.max_output_tokens,
        response_include=["reasoning.encrypted_content"],
    )
    tips = MemoryGenerateConfig(
        phase_one_model=model,
        phase_one_model_settings=settings,
        phase_two_model=model,
        phase_two_model_settings=settings,
        phase_two_max_turns=MAX_STEPS,
        extra_prompt=prompts.DO_NOT_STORE,
    )
    # Left to itself, it compacts at 90% of the model's window.
    at_tokens = capabilities.StaticCompactionPolicy(threshold=plan.tokens)
    policy = at_tokens if plan.trigger == "tokens" else None
    questions = "\n".join(f"{each.id}. {each.ask}" for each in plan.case.questions)
    return SandboxAgent(
        name="Reviewer",
        instructions=f"{prompts.INSTRUCTIONS}\n{questions}",
        model=model,
        model_settings=settings,
        capabilities=[
            capabilities.Filesystem(),
            capabilities.Shell(),
            capabilities.Compaction(policy=policy),
            capabilities.Memory(generate=tips),
        ],
    )


def _manifest(plan: Plan) -> Manifest:
    """The documents, and the tips that an earlier run left in the folder."""
    entries: dict[str | Path, BaseEntry] = {"outputs": Dir(), "notes": Dir()}
    for document in plan.case.documents:
        text = f"# {document.id}, {document.title}\n\n{document.text}"
        path = f"documents/batch-{document.batch}/{document.id}.md"
        entries[path] = File(content=text.encode())
    for path in TIPS:
        with suppress(FileNotFoundError):
            entries[path] = File(content=(plan.folder / path).read_bytes())
    return Manifest(entries=entries)


@asynccontextmanager
async def _sandbox(plan: Plan, on_host: bool) -> AsyncIterator[Any]:
    client, options = _on_host() if on_host else _in_docker()
    sandbox = await client.create(manifest=_manifest(plan), options=options)
    try:
        async with sandbox:
            yield sandbox
    finally:
        await client.delete(sandbox)


def _in_docker() -> tuple[Any, Any]:
    try:
        import docker
        from agents.sandbox.sandboxes import docker as sdk

        daemon = docker.from_env()
    except Exception:  # The library, the daemon, or the right to use it.
        raise LabError(
            'Docker is not available. Start it, and pip install ".[agents]". Or pass '
            "--on-host, to let the model run shell commands on this computer."
        ) from None
    image = DEFAULT_PYTHON_SANDBOX_IMAGE
    options = sdk.DockerSandboxClientOptions(image, network_mode="none")
    return sdk.DockerSandboxClient(daemon), options


def _on_host() -> tuple[Any, Any]:
    try:
        from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
    except ImportError:
        raise LabError("--on-host needs Linux or macOS. Use Docker.") from None
    # Or its commands could read the API key.
    return UnixLocalSandboxClient(inherit_host_environment=False), None


def _client(plan: Plan) -> openai.AsyncOpenAI:
    """It writes each request and its answer to the log, which holds no header."""

    async def record(response: httpx2.Response) -> None:
        await response.aread()
        with suppress(ValueError), plan.log.open("a", encoding="utf-8") as log:
            request = json.loads(response.request.content)
            if response.is_success and response.url.path.endswith("/responses"):
                call = {"request": request, "response": response.json()}
                print(json.dumps(call), file=log)

    options = connection(plan.config)
    http: dict[str, Any] = {"event_hooks": {"response": [record]}}
    if is_nearby(options["base_url"]):
        http["transport"] = httpx2.AsyncHTTPTransport()
    http_client = openai.DefaultAsyncHttpxClient(**http)
    return openai.AsyncOpenAI(**options, http_client=http_client)


async def _read(sandbox: Any, path: str) -> str:
    try:
        with await sandbox.read(Path(path)) as file:
            return bytes(file.read(MAX_FILE_BYTES)).decode("utf-8", "replace")
    except WorkspaceReadNotFoundError:
        return ""


def keep(case: Case, files: dict[str, str], folder: Path) -> tuple[list[str], bool]:
    """Save what leaves the sandbox, checked by code as on the Compaction page.

    Returns a report, and whether the memo's citations all hold.
    """
    report = []
    for path in TIPS:
        kept = []
        for line in files[path].split("\n"):
            if why := about_the_case(line, case, prompts.DO_NOT_STORE):
                report.append(f"Left out of {path}: “{line.strip()[:80]}” {why}")
            else:
                kept.append(line)
        _write(folder / path, "\n".join(kept))
    if not files[MEMO].strip():
        return [*report, f"The agent wrote no {MEMO}."], False
    _write(folder / MEMO, files[MEMO])
    citations = _CITATION.findall(files[MEMO])
    faults = []
    for id, quotation in citations:
        try:
            checked(case, case.questions[0], id, quotation)
        except LabError as fault:
            faults.append(f"✗ {id}: “{quotation[:80]}” {fault}")
    count = f"{len(citations) - len(faults)} of {len(citations)} citations hold"
    draft = f"{folder / MEMO}: {count}. It is a draft until a person approves it."
    return [*report, *faults, draft], bool(citations) and not faults


def _write(path: Path, text: str) -> None:
    if text.strip():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
