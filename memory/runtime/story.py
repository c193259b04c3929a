"""“Why not send everything?”: one button steps through what each strategy gives up."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from memory.context import Context
from memory.conversation import Conversation
from memory.history import EXAMPLE, Borrowed, History
from memory.long_term.file.profile import from_profile
from memory.long_term.selection import Selection
from memory.models.responder import Answer, Call, Usage
from memory.runtime import playing, redo, turns
from memory.runtime.chat import Chat
from memory.runtime.jobs import InHand, Outgoing, Round, View, until_ready
from memory.runtime.overrides import override
from memory.runtime.script import STORY
from memory.runtime.workspace import Workspace
from memory.saving.record import Play
from memory.settings import Settings
from memory.text.toml_files import read_toml

Ending = Literal["fits", "too_large", "not_sent", "used", "missed"]


class Step(BaseModel):
    button: str  # The words of the button that leads to it.
    lanes: tuple[str, ...]  # Their strategies.
    question: str
    trace: str
    headlines: dict[Ending, str]
    example_turns: int = 0  # The example chat grows to this length.
    is_sent: bool = True  # Or else its request is only shown.
    is_tomorrow: bool = False

    @property
    def view(self) -> View:
        return View(len(self.lanes), has_facts_switch=True)


class Story(BaseModel):
    title: str
    facts: dict[str, Any]
    example: tuple[tuple[str, str], ...]
    settings: dict[str, Any]
    steps: tuple[Step, ...] = Field(alias="step")


@cache
def load() -> Story:
    file = Path(__file__).with_suffix(".toml")
    return read_toml(file.read_bytes(), Story.model_validate)


def place(chat: Chat) -> int:
    """How many steps have been taken, or are about to be. Zero outside the story."""
    return chat.lines_played if chat.play and chat.play.script == STORY else 0


def step_of(chat: Chat) -> Step | None:
    """The step that the story is at."""
    return (
        load().steps[number - 1]
        if 0 < (number := place(chat)) <= len(load().steps)
        else None
    )


def start(workspace: Workspace) -> None:
    story = load()
    settings = override(Settings(), story.settings)
    lanes = [replace(settings, strategy=name) for name in ("full", "trim")]
    facts = tuple(from_profile(story.facts))
    playing.begin(workspace, Play(STORY, story.title, facts=facts), lanes)
    _take_step(workspace, 0)


def go_on(workspace: Workspace) -> None:
    if 0 < (number := place(workspace.chat)) < len(load().steps):
        _take_step(workspace, number)


def _take_step(workspace: Workspace, number: int) -> None:
    chat, step = workspace.chat, load().steps[number]
    is_unchanged = True
    if step.is_tomorrow and chat.play:
        workspace.settle()  # The new session gets the facts, but not who made them.
        is_unchanged = turns.has_only_our_words(chat, STORY)
        playing.next_day(workspace, replace(chat.play, lines_played=number))
    with chat.together():
        line = None if step.is_sent else number
        prepare = partial(_prepare, chat, step)
        chat.submit(Round(prepare, script_line=line, is_in_sequence=True))
        if step.is_sent:
            turns.send(
                chat, Outgoing(step.question, step.view, STORY, number, is_unchanged)
            )


def _prepare(chat: Chat, step: Step, lanes: list[InHand]) -> None:
    first, live = lanes[0]
    with chat.changing(live):
        last = first.history.exchanges[-1:]
        # Each question is put to the example chat, and not after an earlier answer.
        if any(each.script == STORY and not each.is_example for each in last):
            for lane, _ in lanes:
                lane.restore(redo.without_last_turn(lane.history))
        first.restore(_with_example(first, step.example_turns))
        pairs = zip(lanes, step.lanes, strict=False)
        switched = [
            lane
            for lane, name in pairs
            if lane.chat.switch(replace(lane.chat.settings, strategy=name))
        ]
    chat.news.publish()
    is_public = turns.has_only_our_words(chat, STORY)
    for lane, live in switched:
        until_ready(lane, live)
        lane.use(caller=replace(live.caller, is_public=is_public))
        lane.refresh(step.question)
        lane.use(caller=live.caller)


def _with_example(lane: Conversation, count: int) -> History:
    history = lane.history
    told = {turn.question for turn in history.transcript}
    for question, reply in load().example[:count]:
        if question not in told:
            asked = Context((), (), question, lane.responder.counter)
            options = {"model": EXAMPLE}
            call = Call(asked, EXAMPLE, options, Answer(reply), "", 0, Usage(0, 0))
            history = history.with_turn(
                call,
                lane.settings,
                Selection(),
                script=STORY,
                borrowed=Borrowed(EXAMPLE),
            )
    return history
