"""llama.cpp's server, inside this process, on a private socket and behind our key."""

import atexit
import json
import secrets
import socket
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
import xllamacpp

from memory.errors import LabError
from memory.models import download
from memory.models.local import computer

# It reports its progress, and notices a stop, after reading this many tokens. On a CPU
# a larger batch is no quicker. A GPU, such as Apple's, needs one to be kept busy.
CPU_BATCH, GPU_BATCH = 32, 512


class Server:
    def __init__(self, model: Path, slots: int, cache_tokens: int) -> None:
        # Only this user can open it.
        self._folder = TemporaryDirectory(prefix="memory-lab-")
        params, key = _params(model, slots, cache_tokens), secrets.token_urlsafe()
        # Python on Windows has no such sockets. There it is a port on loopback, and the
        # key is its guard.
        path = f"{self._folder.name}/llama.sock" if hasattr(socket, "AF_UNIX") else None
        params.hostnames = [path or "127.0.0.1"]
        params.api_keys = [key]
        params.ui = False
        self.slot_folder = _slot_folder(otherwise=Path(self._folder.name))
        params.slot_save_path = f"{self.slot_folder}/"
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError:
            raise LabError(
                f"{model} is not a whole GGUF model, or is too large for the free "
                "memory."
            ) from None
        # Its threads must stop while Python is still whole, or they abort the process.
        atexit.register(self.close)
        # The server may close a connection that is kept open just as we use it again.
        limits = httpx2.Limits(max_keepalive_connections=0)
        self._client = httpx2.Client(
            base_url="http://localhost" if path else self._server.listening_address,
            transport=httpx2.HTTPTransport(uds=path, limits=limits),
            headers={"Authorization": f"Bearer {key}"},
            timeout=None,
            trust_env=False,  # A school's proxy has no part in this.
        )

    def close(self) -> None:
        """This gives the model's memory back."""
        self._server = None

    def post(self, route: str, **body: Any) -> Any:
        return _checked(self._client.post(route, json=body).json())

    def stream(self, route: str, **body: Any) -> Generator[Any, None, None]:
        """Closing this stops the work."""
        body["stream"] = True
        with self._client.stream("POST", route, json=body) as response:
            # `iter_lines` would also end a line at a separator that the model wrote.
            unfinished = b""
            for chunk in response.iter_bytes():
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                for line in lines:
                    if line.startswith(b"data: "):
                        yield _checked(json.loads(line.removeprefix(b"data: ")))
            if response.is_error:
                _checked(json.loads(unfinished))


def _slot_folder(otherwise: Path) -> Path:
    folder = download.own_cache_folder() / "prompts"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return otherwise
    return folder


def _params(model: Path, slots: int, cache_tokens: int) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.n_parallel, params.n_ctx = slots, cache_tokens
    params.kv_unified = True  # The slots share one cache.
    params.cache_ram_mib = 0  # An erase could not reach a second one.
    has_gpu = any("GPU" in each["type"].name for each in xllamacpp.get_device_info())
    params.n_batch = params.n_ubatch = GPU_BATCH if has_gpu else CPU_BATCH
    threads = computer.cores()
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    # Loading rearranges the weights, so a mapped file would be in memory twice.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.fit_params = params.warmup = False
    params.verbosity = 0
    return params


def _checked(answer: Any) -> Any:
    if "error" in answer:
        raise LabError(answer["error"]["message"])
    return answer
