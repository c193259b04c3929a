"""As much of the Hugging Face Hub as a download needs, on loopback."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


class Hub:
    def __init__(self):
        self.repos = {}  # Each is a dict of file names to bytes.
        # The ones that it has besides the newest. None means all.
        self.revisions = None
        self.requests = []
        self.damaged = False
        self.refusals = []  # The statuses of its next answers.
        self.blocked = None  # A filter refuses every path that has this in it.
        self.token, self.gated = "hf_valid", set()
        # It sends this many bytes of a file, and then fails until this is cleared.
        self.stops_at = None
        self._server = ThreadingTCPServer(
            ("127.0.0.1", 0), type("Bound", (_Handler,), {"hub": self})
        )
        self._server.daemon_threads = True
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(
            target=self._server.serve_forever, args=(0.01,), daemon=True
        ).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub = self.hub
        hub.requests.append((self.command, self.path, self.headers.get("Range")))
        if hub.refusals and not self.path.startswith("/unused"):
            return self.send(hub.refusals.pop(0))
        if hub.blocked and hub.blocked in self.path:
            return self.send(403, b"<h1>This site is blocked.</h1>")
        given = self.headers.get("Authorization", "").removeprefix("Bearer ")
        is_gated = self.path.partition("/resolve/")[0][1:] in hub.gated
        if given != hub.token and (given or is_gated):
            return self.send(401)
        if about := re.fullmatch(
            r"/api/models/([^/]+/[^/?]+)(?:/revision/(\w+))?\??.*", self.path
        ):
            name, revision = about.groups()
            if name not in hub.repos or not (
                hub.revisions is None or revision in (None, *hub.revisions)
            ):
                return self.send(404)
            files = [{"rfilename": file} for file in hub.repos[name]]
            return self.send(
                200,
                json.dumps(
                    {"id": name, "sha": revision or "f" * 40, "siblings": files}
                ).encode(),
            )
        name, revision, file = re.fullmatch(
            r"/([^/]+/[^/]+)/resolve/(\w+)/(.+)", self.path
        ).groups()
        data = hub.repos[name][file]
        start = int(re.sub(r"\D", "", self.headers.get("Range", "0")))
        if start and hub.stops_at:
            return self.send(403)
        headers = {"ETag": hashlib.sha256(data).hexdigest(), "X-Repo-Commit": revision}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        return self.send(
            206 if start else 200,
            data[::-1] if hub.damaged else data[start:],
            headers,
            hub.stops_at,
        )

    do_HEAD = do_GET

    def send(self, status, data=b"", headers=(), stop=None):
        self.send_response(status)
        for name, value in dict(headers, **{"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data[:stop])
