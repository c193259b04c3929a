"""The real SandboxAgent, with a scripted model on loopback."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memory.cli.main import main
from memory.labs.case_review.case import SAMPLES, load_case
from memory.labs.case_review.findings import passages
from memory.labs.replay.loading import conversations_in
from tests.support import ROOT
from tests.support.server import KEY, as_json

pytestmark = pytest.mark.skipif(os.name == "nt", reason="--on-host needs Unix.")
D7 = load_case(SAMPLES / "supplier-payments").document("D7")
TRUE = max(passages(D7), key=len)
TIP = "- Read every batch before you answer."


def scripted(memo):
    def model(body):
        last, n = body["input"][-1], len(json.dumps(body))
        asked = str(last.get("content"))
        command = ""
        if "text" in body:
            parts = dict.fromkeys(
                ("rollout_slug", "rollout_summary", "raw_memory"), "run"
            )
            return answer(json.dumps(parts))
        if asked.startswith("Read each file"):
            command = "cat documents/batch-3/D7.md; echo key=$OPENAI_API_KEY"
        elif asked.startswith("From the notes"):
            command = f"cat > outputs/memo.md <<'END'\n{memo}\nEND"
        elif last.get("role") == "user":
            tips = f"{TIP}\n- D7 shows a violation."
            command = (
                f"echo '{tips}' | tee memories/MEMORY.md memories/memory_summary.md"
            )
        if not command:
            return answer("Done.")
        arguments = json.dumps({"cmd": command, "login": False})
        call = {"type": "function_call", "name": "exec_command", "arguments": arguments}
        return response(call | {"call_id": f"c{n}"})

    return model


def answer(text):
    part = {"type": "output_text", "text": text, "annotations": []}
    return response({"type": "message", "role": "assistant", "content": [part]})


def response(item):
    item |= {"id": f"i{os.urandom(4).hex()}", "status": "completed"}
    return as_json(
        {"id": "r", "object": "response", "status": "completed", "output": [item]}
    )


def review(server, memo, *options):
    sealed = {"id": "c", "type": "compaction", "encrypted_content": "gAAAA"}
    server.routes["/v1/responses"] = scripted(memo)
    server.routes["/v1/responses/compact"] = lambda _: as_json({"output": [sealed]})
    env = os.environ | server.env | {"MODEL": "gpt-5.4-mini", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "memory", "sandbox", "out", "--on-host", *options]
    done = subprocess.run(command, env=env, text=True, capture_output=True)
    assert "Traceback" not in done.stderr
    return done


def test_a_run_leaves_a_checked_memo_clean_tips_and_a_log_that_replay_opens(server):
    done = review(server, f'No. [D7: "{TRUE}"]')
    assert (done.returncode, "1 of 1 citations hold" in done.stdout) == (0, True), done
    assert Path("out/memories/MEMORY.md").read_text().strip() == TIP
    assert (
        sum("tools" not in body for body in server.bodies) == 3
    )  # One for each batch.
    assert any("Do not store facts" in str(body) for body in server.bodies)
    assert {body["store"] for body in server.bodies if "tools" in body} == {False}
    log = Path("out/requests.jsonl").read_bytes()
    assert KEY.encode() not in log
    first = conversations_in(log)[0].read().transcript[0]
    assert (TRUE in first.reply, len(first.step_starts)) == (True, 2)

    server.bodies.clear()
    memo = f'[D7: "{TRUE}"] [D7: "Everybody approved of it."]'
    done = review(server, memo, "--trigger", "tokens", "--tokens", "2000")
    assert (done.returncode, "quotation is not in D7" in done.stdout) == (1, True)
    assert TIP in server.bodies[0]["instructions"]
    assert server.bodies[0]["context_management"][0]["compact_threshold"] == 2000


def test_with_no_memo_the_auto_trigger_still_runs_and_the_run_fails(server):
    done = review(server, "", "--trigger", "auto")
    assert (done.returncode, "wrote no outputs/memo.md" in done.stdout) == (1, True)
    assert server.bodies[0]["context_management"][0]["compact_threshold"] == 360_000


@pytest.mark.parametrize(
    ("env", "flags", "words"),
    [({}, [], "--on-host"), ({"CLASS_MODE": "1"}, ["--on-host"], "class mode")],
)
def test_nothing_runs_on_the_host_unasked_or_in_a_class(
    server, monkeypatch, capsys, env, flags, words
):
    monkeypatch.setitem(sys.modules, "docker", None)  # As if it were not installed.
    for name, value in (server.env | env).items():
        monkeypatch.setenv(name, value)
    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop in this one.
        assert thread.submit(main, ["sandbox", "out", *flags]).result() == 1
    assert (words in capsys.readouterr().err, server.bodies) == (True, [])
