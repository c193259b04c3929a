"""python -m memory replay: put each of a file's questions to the responder, on a fork
of its conversation.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from memory.activities.replay import sweep
from memory.activities.replay.loading import MAX_BYTES, conversations_in
from memory.activities.replay.recording import Choice, Question, Recording
from memory.cli.answering import answer, wait_for_model
from memory.cli.terminal import aside, write
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.short_term.summarizer import calls_needed


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--conversation",
        metavar="N",
        help="which of the file's conversations, by number or title",
    )
    parser.add_argument(
        "--question",
        action="append",
        metavar="'TEXT => PHRASE'",
        help="ask this instead; repeatable",
    )


def replay(chat: Conversation, args: argparse.Namespace) -> int:
    try:
        with args.file.open("rb") as file:
            choices = conversations_in(file.read(MAX_BYTES + 1))
        recordings = _chosen(
            choices, args.conversation, must_choose=bool(args.question)
        )
    except OSError as error:
        raise LabError(f"{args.file}: {error.strerror}.") from None
    except LabError as error:
        raise LabError(f"{args.file}: {error}") from None
    if args.question:
        typed = tuple(
            sweep.typed_question(line, recordings[0].transcript)
            for line in args.question
        )
        recordings = [replace(recordings[0], questions=typed)]
    results = [_replay(chat, recording, args.json) for recording in recordings]
    return int(not all(results))


def _chosen(
    choices: list[Choice], wanted: str | None, must_choose: bool
) -> list[Recording]:
    """With no choice made, a file that brings its own questions is replayed whole."""
    named = [
        c
        for n, c in enumerate(choices, 1)
        if wanted and wanted.casefold() in (str(n), c.title.casefold())
    ]
    if len(named) == 1 or (len(choices) == 1 and not wanted):
        return [(named or choices)[0].read()]
    if not (wanted or must_choose) and any(choice.has_questions for choice in choices):
        return [choice.read() for choice in choices]
    listed = "".join(
        f"\n{n:4}. {choice.title}" for n, choice in enumerate(choices[:200], 1)
    )
    raise LabError(
        f"Choose one of its {len(choices):,} conversations with --conversation "
        f"N:{listed}"
    )


def _replay(chat: Conversation, recording: Recording, as_json: bool) -> bool:
    """Whether every question was answered."""
    turns, questions = recording.transcript, recording.questions
    if as_json:
        about = {
            "title": recording.title,
            "turns": len(turns),
            "questions": len(questions),
            "read": recording.contents,
        }
        print(json.dumps(about | {"left_out": recording.remarks}), flush=True)
    aside(f"{recording.title}: turns: {len(turns):,}; questions: {len(questions):,}.")
    aside(f"Read: {recording.contents}.")
    for remark in recording.remarks or ["nothing"]:
        aside(f"Left out: {remark}")
    if not questions:
        aside("Ask one with --question 'TEXT => PHRASE'.")
        return True
    wait_for_model(chat.responder)
    chat = chat.fork(history=History(turns))
    if chat.settings.strategy == "summarize":
        waiting = sweep.to_summarize(chat, 0, chat.settings, questions)
        aside(
            "Summarizing takes "
            f"{calls_needed(waiting, chat.settings, chat.responder):,} calls."
        )
        summary = sweep.summarized(
            chat, chat.history.summary, waiting, chat.settings, lambda _: None
        )
        chat.restore(History(turns).with_summary(summary))
    results = [_ask(chat.fork(), question, as_json) for question in questions]
    if marked := [sent for _, sent in results if sent is not None]:
        aside(
            f"Evidence sent: {sum(marked):,} of {len(marked):,} questions "
            f"({sum(marked) / len(marked):.1%})."
        )
    return all(answered for answered, _ in results)


def _ask(
    fork: Conversation, question: Question, as_json: bool
) -> tuple[bool, bool | None]:
    if not as_json:
        write(f"> {question.text}\n")
    result, sent = answer(question.text, fork, as_json), None
    if question.evidence:
        calls = [
            logged.call
            for logged in fork.history.calls
            if logged.call.context.purpose == "reply"
        ]
        sent = bool(calls) and not sweep.unsent_evidence(calls[-1].context, question)
    if as_json:
        print(
            json.dumps(result | {"question": question.text, "evidence_sent": sent}),
            flush=True,
        )
    elif sent is not None:
        write(
            "(The evidence was sent.)\n" if sent else "(Some evidence was not sent.)\n"
        )
    if result["error"]:
        aside(result["error"])
    return not result["error"], sent
