"""Each kind of thing in a user's `Work`: what it is called, and how long it is kept.

To save something new, add its row here. Expiry, the audit and an erase all read it.
"""

from typing import Literal, NamedTuple

# "work" is deleted after the retention, like a session. The other two stay.
Area = Literal["work", "course", "user"]
Form = Literal["json", "code", "packed file", "review"]


class Kind(NamedTuple):
    about: str  # As an audit names it.
    area: Area
    form: Form = "json"  # It says how a phrase is taken out.


# By the part of a name that comes before any "/".
KINDS = {
    "unsent": Kind("a message that was not sent", "work"),
    "held": Kind("a fact that waits for approval", "work"),
    "code word": Kind("your code word", "work"),
    "own settings": Kind("the settings that you set aside", "work"),
    "program requests": Kind("a request from your own program", "work"),
    "review": Kind("the case review", "work", "review"),
    "replay": Kind("the file in Replay", "work", "packed file"),
    "replay choice": Kind("your choice in Replay", "work"),
    "replay sides": Kind("the speakers in Replay", "work"),
    "replay questions": Kind("your questions in Replay", "work"),
    "lessons": Kind("the case review's tips", "user"),
    "lesson": Kind("your work in a lesson", "course"),
    "vote": Kind("your vote in the room", "course"),
    "code": Kind("your code", "course", "code"),
    "offered": Kind("your code", "course", "code"),
    "program file": Kind("memory.json in My program", "course"),
    "demo": Kind("a saved demo", "course"),
    "name": Kind("the name on your report", "course"),
}
_UNKNOWN = Kind("your saved work", "course")  # A later release may have saved it.


def kind_of(name: str) -> Kind:
    return KINDS.get(name.partition("/")[0], _UNKNOWN)
