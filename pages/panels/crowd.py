"""A whole class shares one core, and drawing a page is most of the work.

So the more students are waiting for replies, the fewer half-way states each page draws.
"""

import time

from memory.workbench.lab import Lab

RECENT_SECONDS, MOST = 2, 40
_last_busy: dict[str, float] = {}


def others_active(lab: Lab) -> int:
    """How many other users have lately been waiting for a reply. Asking counts this one in, if they are waiting."""
    now = time.monotonic()
    if lab.busy:
        _last_busy[lab.saving.shelf.user] = now
    recent = [user for user, at in _last_busy.copy().items() if now - at < RECENT_SECONDS]
    return min(MOST, sum(user != lab.saving.shelf.user for user in recent))
