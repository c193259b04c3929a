"""python -m memory replay: ask each of a file's questions, on a fork of its chat."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from memory.activities.insight.evidence import unsent
from memory.cli.answering import answer, wait_for_model
from memory.cli.terminal import aside, write
from memory.conversation import Conversation
from memory.errors import LabError, prefixed
from memory.history import History
from memory.labs.replay import sweep
from memory.labs.replay.loading import MAX_BYTES, conversations_in
from memory.labs.replay.recognising import Choice
from memory.labs.replay.recording import Question, Recording
from memory.models.caller import ignore
from memory.short_term.summarizer import calls_needed
from memory.short_term.summary import Summary


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path)
    add("--conversation", metavar="N", help="which of them, by number or title")
    shape = "'TEXT => PHRASE'"
    add("--question", action="append", metavar=shape, help="ask this instead")


def replay(chat: Conversation, args: argparse.Namespace) -> int:
    with prefixed(f"{args.file}:"), args.file.open("rb") as file:
        recordings = _chosen(conversations_in(file.read(MAX_BYTES + 1)), args)
    if args.question:
        turns = recordings[0].transcript
        typed = tuple(sweep.typed_question(line, turns) for line in args.question)
        recordings = [replace(recordings[0], questions=typed)]
    results = [_replay(chat, recording, args.json) for recording in recordings]
    return int(not all(results))


def _chosen(choices: list[Choice], args: argparse.Namespace) -> list[Recording]:
    """With no choice made, a file that brings its own questions is replayed whole."""
    name = (args.conversation or "").casefold()
    numbered = list(enumerate(choices, 1))
    named = [c for n, c in numbered if name and name in (str(n), c.title.casefold())]
    if len(named) == 1 or (len(choices) == 1 and not name):
        return [(named or choices)[0].read()]
    if not (name or args.question) and any(choice.has_questions for choice in choices):
        return [choice.read() for choice in choices]
    listed = "".join(f"\n{n:4}. {choice.title}" for n, choice in numbered[:200])
    ask = f"Choose one of its {len(choices):,} conversations with --conversation N:"
    raise LabError(ask + listed)


def _replay(chat: Conversation, recording: Recording, as_json: bool) -> bool:
    """Whether every question was answered."""
    turns, questions = recording.transcript, recording.questions
    if as_json:
        size = {"turns": len(turns), "questions": len(questions)}
        report = {"read": recording.contents, "left_out": recording.remarks}
        print(json.dumps({"title": recording.title} | size | report), flush=True)
    aside(f"{recording.title}: turns: {len(turns):,}; questions: {len(questions):,}.")
    aside(f"Read: {recording.contents}.")
    if recording.doubt:
        aside(recording.doubt)
    if recording.speakers:
        aside(f"Speakers: {recording.speakers}.")
    for remark in recording.remarks or ["nothing"]:
        aside(f"Left out: {remark}")
    if not questions:
        aside("Ask one with --question 'TEXT => PHRASE'.")
        return True
    wait_for_model(chat.responder)
    chat = chat.fork(history=History(turns))
    if chat.settings.strategy == "summarize":
        waiting = sweep.to_summarize(chat, 0, chat.settings, questions)
        calls = calls_needed(waiting, chat.settings, chat.responder)
        aside(f"Summarizing takes {calls:,} calls.")
        summary = sweep.summarized(chat, Summary(), waiting, chat.settings, ignore)
        chat.restore(History(turns).with_summary(summary))
    results = [_ask(chat.fork(), question, as_json) for question in questions]
    if marked := [sent for _, sent in results if sent is not None]:
        share = f"{sum(marked) / len(marked):.1%}"
        aside(f"Evidence sent: {sum(marked):,} of {len(marked):,} questions ({share}).")
    return all(answered for answered, _ in results)


def _ask(
    fork: Conversation, question: Question, as_json: bool
) -> tuple[bool, bool | None]:
    if not as_json:
        write(f"> {question.text}\n")
    result, sent = answer(question.text, fork, as_json), None
    if question.evidence:
        contexts = [logged.call.context for logged in fork.history.calls]
        asked = [context for context in contexts if context.purpose == "reply"]
        if asked:  # A question that was refused is no miss of the strategy's.
            sent = not unsent(asked[-1], *question.evidence)
    if as_json:
        result |= {"question": question.text, "evidence_sent": sent}
        print(json.dumps(result), flush=True)
    elif sent is not None:
        verdict = "The evidence was sent." if sent else "Some evidence was not sent."
        write(f"({verdict})\n")
    if result["error"]:
        aside(result["error"])
    return not result["error"], sent
