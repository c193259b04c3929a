"""The files that Replay wants from an export's zip."""

import io
import re
import zipfile
import zlib

from memory.errors import LabError

ZIP = b"PK\x03\x04"  # How every zip starts.
MAX_ZIP_DEPTH = 3  # An export's zip may itself be inside a zip.
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


def unzipped(data: bytes, max_bytes: int) -> list[bytes]:
    """A zip's own word for its size is not trusted: reading stops at the limit."""
    room = max_bytes

    def read(archive: zipfile.ZipFile, name: str) -> bytes:
        nonlocal room
        with archive.open(name) as file:
            inner = file.read(room + 1)
        if (room := room - len(inner)) < 0:
            limit = f"the limit of {max_bytes // 1_000_000} MB"
            raise LabError(f"The zip unpacks to more than {limit}.")
        return inner

    def inside(zipped: bytes, depth: int) -> list[bytes]:
        if not zipped.startswith(ZIP):
            return [zipped]
        if depth == MAX_ZIP_DEPTH:
            raise LabError("It is a zip inside a zip, too many times. Unpack it first.")
        with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
            files = [read(archive, name) for name in _wanted(archive.namelist())]
        return [each for file in files for each in inside(file, depth + 1)]

    try:
        files = inside(data, 0)
    except _FAULTS as error:
        cause = "it has a password" if "password" in str(error) else str(error)
        raise LabError(f"The zip could not be opened: {cause}.") from None
    if not files:
        raise LabError("The zip has no conversations.json.")
    return files


def _wanted(names: list[str]) -> list[str]:
    files = sorted(n for n in names if not re.search(r"(?:^|/)(?:__|\.)|/$", n))
    in_json = r"(?:^|/)conversations(?:-\d+)?\.json$"
    for pattern in (in_json, r"conversation[^/]*\.zip$", r"\.zip$"):
        if found := [name for name in files if re.search(pattern, name, re.IGNORECASE)]:
            return found
    return files if len(files) == 1 else []
