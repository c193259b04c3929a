"""Files from the Hugging Face Hub: pinned, resumed where they stopped, and checked."""

import hashlib
import io
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from itertools import product
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from huggingface_hub import HfApi, HfFileMetadata, hf_hub_url
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined, unused-ignore]
from tqdm import tqdm

from memory.config import load_config
from memory.errors import LabError
from memory.models.download import Progress, Report

PINNED = {
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "ggml-org/SmolLM3-3B-GGUF": "4965cb60b150737b68a0408c36aeefb65078f894",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF": "2d4a76a30b4af41ecd395c35725ac11688d4cfe4",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "HuggingFaceTB/SmolLM2-360M-Instruct-GGUF": "593b5a2e04c8f3e4ee880263f93e0bd2901ad47f",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
}
# A mirror may have only the newest revision. These files must be the same in it.
CHECKSUMS = {
    "ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf": (
        "8334b850b7bd46238c16b0c550df2138f0889bf433809008cc17a8b05761863e"
    ),
}
NOT_SERVED, BUSY = (401, 403, 404), (408, 429, 500, 502, 503, 504)
WAITS = (2, 5, 15, 30, 60)  # The seconds before each further try.
FILTERED = (
    "Something between this computer and {host} refused it (HTTP 403), such as a "
    "school's web filter. Ask for that address to be allowed, or use another network, "
    "or set MODELS_FOLDER to a folder made by `python -m memory pack`."
)
P = ParamSpec("P")
T = TypeVar("T")


class NotServed(LabError):
    pass


def _patient(ask: Callable[P, T]) -> Callable[P, T]:
    """A class that starts together is often told to wait."""

    @wraps(ask)
    def again_and_again(*args: P.args, **kwargs: P.kwargs) -> T:
        waits = iter(WAITS)
        while True:
            try:
                return ask(*args, **kwargs)
            except HfHubHTTPError as error:
                if (status := error.response.status_code) == 403:
                    raise _filtered(error) from None
                if status not in BUSY:
                    raise
            if (seconds := next(waits, None)) is None:
                raise LabError(
                    f"The hub is busy (HTTP {status}). Try again in a few minutes, and "
                    "the download carries on from where it stopped."
                )
            time.sleep(seconds)

    return again_and_again


@dataclass(frozen=True)
class Repo:
    name: str
    revision: str
    files: tuple[str, ...]
    api: HfApi

    @_patient
    def size_of(self, filename: str) -> int:
        return self._about(filename).size or 0

    @_patient
    def fetch(self, filename: str, folder: Path, report: Report) -> Path:
        about = self._about(filename)
        size, checksum = about.size or 0, about.etag or ""
        pinned = CHECKSUMS.get(f"{self.name}/{filename}", "")
        if pinned and len(checksum) == 64 and checksum != pinned:
            raise LabError(f"This hub has another {filename} than the one that we pin.")
        checksum = pinned or checksum
        target = folder / Path(filename).name
        # The name holds the version, so a file that has changed is never resumed.
        version = hashlib.sha256(f"{filename} {checksum}".encode()).hexdigest()[:16]
        part = folder / f"{version}.part"
        if target.exists():
            return target
        folder.mkdir(parents=True, exist_ok=True)
        with part.open("ab") as file:
            check_space(folder, size - file.tell())
            http_get(
                self._url(filename),
                file,
                resume_size=file.tell(),
                expected_size=about.size,
                headers=build_hf_headers(token=self.api.token),
                tqdm_class=_bar(Progress("Downloading", report)),
            )
        # The hub gives one for large files only.
        if len(checksum) == 64 and _sha256(part) != checksum:
            part.unlink()
            raise LabError(f"{filename} was damaged on the way. Try again.")
        return part.rename(target)

    def _about(self, filename: str) -> HfFileMetadata:
        try:
            return self.api.get_hf_file_metadata(url=self._url(filename))
        except HfHubHTTPError as error:
            if not (
                error.response.status_code == 401 or isinstance(error, GatedRepoError)
            ):
                raise
            raise LabError(
                f"“{self.name}” is gated. Accept its terms on its page at the hub, and "
                "put a valid token in HF_TOKEN."
            ) from None

    def _url(self, filename: str) -> str:
        server = self.api.endpoint
        return hf_hub_url(self.name, filename, revision=self.revision, endpoint=server)


def find(name: str) -> Repo | None:
    """None if the hub does not serve it. A mirror may serve only some names."""
    try:
        return require(name)
    except NotServed:
        return None


@_patient
def require(name: str) -> Repo:
    """A mirror may have only the newest revision, and then that will do.

    The hub refuses an old token even for a public model, so the second try has none.
    """
    config = load_config({"PROVIDER": "local"})
    revisions = dict.fromkeys([PINNED.get(name), None])
    advice = "Check the name; a private model needs HF_TOKEN."
    refusal = NotServed(f"The hub does not serve “{name}”. {advice}")
    for revision, token in product(revisions, (config.hf_token or None, False)):
        api = HfApi(config.hf_endpoint.rstrip("/") or None, token)
        try:
            info = api.model_info(name, revision=revision, timeout=30)
        except HfHubHTTPError as error:
            if error.response.status_code not in NOT_SERVED:
                raise
            # With no token, the hub's own answer for a missing name is 401.
            if error.response.status_code == 403 and token is False:
                refusal = _filtered(error)
        else:
            files = tuple(file.rfilename for file in info.siblings or ())
            return Repo(name, info.sha or "main", files, api)
    raise refusal


def _filtered(error: HfHubHTTPError) -> NotServed:
    return NotServed(FILTERED.format(host=error.response.url.host))


def check_space(folder: Path, needed_bytes: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed_bytes:
        raise LabError(
            f"It needs {needed_bytes / 1e6:,.0f} MB in {folder.parent}, and "
            f"{free / 1e6:,.0f} MB are free."
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _bar(progress: Progress) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs |= {"disable": False, "file": io.StringIO()}
            super().__init__(*args, **kwargs)

        def display(self, *_: Any, **__: Any) -> None:
            # The small files would only make the bar jump.
            if self.total and self.total > 1e7:
                done = f"{self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB"
                progress.show(self.n / self.total, done)

    return Bar
