"""The file that a person opened in Replay, so that it is still there after a
restart.
"""

import base64
import zlib
from contextlib import suppress

from memory.activities.replay.player import Player
from memory.errors import LabError
from memory.saving.kept_work import KeptWork

MAX_PACKED_BYTES = 20_000_000


def keep_file(kept: KeptWork, data: bytes | None) -> None:
    """None stands for the sample."""
    packed = zlib.compress(data, 1) if data else b""
    fits = len(packed) <= MAX_PACKED_BYTES
    kept.put("replay", base64.b64encode(packed).decode() if fits else "")
    kept.put("replay choice", 0)
    if not fits:
        raise LabError(f"Compressed, it is over {MAX_PACKED_BYTES // 10**6} MB.")


def restore(player: Player, kept: KeptWork) -> None:
    player.open()
    with suppress(LabError, ValueError, TypeError, IndexError, zlib.error):
        if packed := kept.get("replay"):
            player.open(zlib.decompress(base64.b64decode(packed)))
        if number := kept.get("replay choice"):
            player.choose(number)
