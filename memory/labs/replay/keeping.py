"""What a person opened and typed in Replay, so that it is there after a restart."""

import base64
import zlib
from contextlib import suppress

from memory.errors import LabError, prefixed
from memory.labs.replay.player import Player
from memory.labs.replay.recording import Question, Sides
from memory.labs.replay.sweep import typed_question
from memory.saving.work import Work

MAX_PACKED_BYTES = 20_000_000


def open_file(player: Player, work: Work, data: bytes | None, max_bytes: int) -> None:
    """None stands for the sample."""
    with prefixed("Nothing was opened."):
        player.open(data, max_bytes)
    packed = zlib.compress(data, 1) if data else b""
    fits = len(packed) <= MAX_PACKED_BYTES
    work.put("replay", base64.b64encode(packed).decode() if fits else "")
    for name in ("replay choice", "replay sides", "replay questions"):
        work.put(name, None)
    player.is_too_large_to_save = not fits
    if not fits:
        limit = f"{MAX_PACKED_BYTES // 10**6} MB"
        raise LabError(f"It is open, but not saved. Compressed, it is over {limit}.")


def choose(player: Player, work: Work, number: int) -> None:
    """Open another conversation of the file, with the questions that were typed for it."""
    player.choose(number)
    work.put("replay choice", number)
    for line in (work.get("replay questions") or {}).get(str(number), ()):
        with suppress(LabError):  # An erase may have taken its phrase.
            player.add_question(line)


def add_question(player: Player, work: Work, line: str) -> None:
    player.add_question(line)
    typed = work.get("replay questions") or {}
    typed.setdefault(str(player.chosen), []).append(line)
    work.put("replay questions", typed)


def remove_question(player: Player, work: Work, question: Question) -> None:
    turns, typed = player.recording.transcript, work.get("replay questions") or {}

    def is_another(line: str) -> bool:
        with suppress(LabError):  # An erase may have taken its phrase.
            return typed_question(line, turns) != question
        return False

    lines = filter(is_another, typed.get(str(player.chosen), ()))
    work.put("replay questions", typed | {str(player.chosen): list(lines)})
    player.remove_question(question)


def set_sides(player: Player, work: Work, sides: Sides) -> None:
    """Read the pasted text again, with these speakers."""
    if not work.get("replay"):
        raise LabError("This file is too large to read again. Change its labels.")
    _reopen(player, work, sides)
    work.put("replay sides", list(map(list, sides.items())))


def restore(player: Player, work: Work) -> None:
    player.open()
    try:
        _reopen(player, work, dict(work.get("replay sides") or ()))
    except (LabError, ValueError, TypeError, IndexError, zlib.error) as error:
        kept = (
            "Your file is still saved, but could not be opened, so this is the sample."
        )
        player.worker.notice = f"{kept} {error}"


def _reopen(player: Player, work: Work, sides: Sides) -> None:
    if packed := work.get("replay"):
        player.open(zlib.decompress(base64.b64decode(packed)), sides=sides)
    if work.get("replay choice") or work.get("replay questions"):
        choose(player, work, work.get("replay choice") or player.chosen)
