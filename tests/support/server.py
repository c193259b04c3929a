"""A strict stand-in for the Responses API, on loopback."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from memory.config import load_config
from memory.long_term.extraction import forms
from memory.long_term.keys import kind_of
from memory.models.providers import responder_for

KEY = "sk-test-0123456789"
PROBES = ("/v1/models", "/props", "/api/ps", "/api/v0/models")


def as_json(value):
    return 200, "application/json", json.dumps(value)


def completed(text="", usage=None, content=None):
    content = content or [{"type": "output_text", "text": text, "annotations": []}]
    output = [{"type": "message", "role": "assistant", "content": content}]
    return {
        "type": "response.completed",
        "response": {"status": "completed", "output": output, "usage": usage},
    }


def delta(text):
    return {"type": "response.output_text.delta", "delta": text}


def http_error(status, message="no", code=None):
    return (
        status,
        "application/json",
        json.dumps({"error": {"message": message, "code": code, "type": code}}),
    )


class Server(ThreadingTCPServer):
    """Answers "Noted." unless `script` holds something else: a text, a list of events,
    or a whole response.

    It is no HTTPServer, because that looks up its own name, which is slow on macOS.
    """

    daemon_threads = True

    usual_reply = "Noted."
    wants_turns = True  # The app's own requests alternate. A student's need not.

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.server_port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.billed, self.fetched, self.script = [], [], [], deque()
        # What other paths answer: to a GET, and as a function of a POST's body.
        self.tells, self.routes, self.retry_after_ms = {}, {}, "1"
        self.may_finish = threading.Event()  # Clear it to hold a reply half way.
        self.may_finish.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_finish.set()
        self.shutdown()
        self.server_close()

    @property
    def env(self):
        names = {"MODEL": "talker", "SUMMARY_MODEL": "summarizer", "PROVIDER": "openai"}
        return names | {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}

    @property
    def replied_to(self):
        """The requests that were not the judge's."""
        return [body for body in self.bodies if "text" not in body]

    def responder(self, **flags):
        return responder_for(load_config(self.env | flags))

    def plan(self, body):
        if problem := malformed(body) or (self.wants_turns and out_of_turn(body)):
            return http_error(400, problem)
        self.bodies.append(body)
        step = self.script.popleft() if self.script else self.usual(body)
        if not isinstance(step, str):
            return step
        usage = {
            "input_tokens": len(json.dumps(body["input"])) // 3,
            "output_tokens": len(step),
        }
        self.billed.append(sum(usage.values()))
        return [delta(step[:3]), delta(step[3:]), completed(step, usage)]

    def usual(self, body):
        if "text" in body:
            return judged(body["input"][-1]["content"])
        return (
            "- The user asked." if body["model"] == "summarizer" else self.usual_reply
        )


def judged(items):
    """This judge knows the exact forms, and nothing else."""
    return json.dumps(dict(enumerate(map(_judgement, items.split("\n\n")), 1)))


def _judgement(item):
    *_, about, opening = item.splitlines()
    sentence = about.removeprefix("Sentence: ").split(") ")[-1]
    found = filter(None, map(forms.fact_in, forms.clauses(sentence)))
    facts = {each.key.replace("city", "lives_in"): each.value for each in found}
    if opening == "Label:":
        return "identity" if facts else "chat"
    if opening == "Facts:":
        return facts
    return _ends(item) if about.startswith("New: ") else "none"


def _ends(item):
    """A sentence ends a fact that has the same key and cannot have two values."""
    *_, old, new, _ = item.splitlines()
    old, new = (forms.fact_in(line.partition(": ")[2]) for line in (old, new))
    is_rival = old and new and old.key == new.key and kind_of(old.key).unique
    return "update" if is_rival else "other"


def malformed(body):
    if body.get("store") is not False:
        return "it must not be stored"
    if extra := set(body) - {
        "model",
        "input",
        "store",
        "stream",
        "text",
        "tools",
        "temperature",
        "max_output_tokens",
    }:
        return f"unexpected fields {extra}"
    if any(
        set(m) != {"type", "role", "content"} or not isinstance(m["content"], str)
        for m in body["input"]
    ):
        return "a message has the wrong shape"
    return ""


def out_of_turn(body):
    roles = " ".join(m["role"] for m in body["input"]).removeprefix("system ")
    return (
        ""
        if roles.replace("user assistant ", "") == "user"
        else f"roles out of order: {roles}"
    )


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path not in PROBES:
            self.server.fetched.append(self.path)
        told = self.server.tells.get(self.path)
        self.send(as_json(told) if told else http_error(404))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if route := self.server.routes.get(self.path):
            self.server.bodies.append(body)
            self.send(route(body))
        elif self.path == "/v1/responses":
            self.send(self.server.plan(body))
        else:
            self.send(http_error(404))

    def send(self, step):
        status, kind, text = (
            step if isinstance(step, tuple) else (200, "text/event-stream", None)
        )
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("retry-after-ms", self.server.retry_after_ms)
        self.end_headers()
        try:
            for chunk in (
                [text]
                if text is not None
                else (f"data: {json.dumps(e)}\n\n" for e in step)
            ):
                self.wfile.write(chunk.encode())
                self.server.may_finish.wait(30)
        except ConnectionError:
            pass  # The client gave up, as it does on a reset.
