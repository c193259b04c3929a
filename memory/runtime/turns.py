"""A turn in the app: reply in each lane → learn facts once → refresh the summaries.

These are the steps of `Conversation.send`. Each is taken in all the lanes that are
shown, and is saved and published, before the next begins.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.learning import NOT_YET, Learned
from memory.long_term.store import Snapshot
from memory.models.quote import QuoteResponder
from memory.more_settings import typed_in
from memory.runtime import read_ahead, recording, redo
from memory.runtime.chat import Chat
from memory.runtime.jobs import InHand, Live, Outgoing, Round, View, until_ready
from memory.runtime.script import is_ours
from memory.runtime.side_by_side import Outcome, side_by_side
from memory.saving.record import Action
from memory.short_term import limits
from memory.short_term.chosen import strategy_of

LEARNING = "Looking for facts in your message"
MAX_LEARNING_SECONDS = 60  # The longest that leaving a chat waits for that.


def send(chat: Chat, message: Outgoing) -> None:
    is_typed = message.script_line is None  # A script's next click plays a line again.
    with chat.together():
        if is_typed:
            chat.outbox = [*chat.outbox, message]
        chat.last_sent, run = message, partial(_answer, chat, message)
        chat.submit(Round(run, message, message.script_line, is_in_sequence=True))
    if is_typed:
        chat.save()


def send_again(chat: Chat, messages: Sequence[Outgoing], view: View) -> None:
    for message in chat.discard(messages):
        send(chat, replace(message, view=view))


def _answer(chat: Chat, message: Outgoing, lanes: list[InHand]) -> None:
    first, shown = lanes[0], lanes[: message.view.lanes]
    until_ready(*first)
    learn_now(chat, lanes)  # From the last message, if that was stopped.
    chat.review.fold_audit()
    can_be_shared = message.is_unchanged and has_only_our_words(chat, message.script)

    def reply(lane: Conversation, live: Live) -> None:
        lane.use(caller=replace(lane.caller, is_public=can_be_shared))
        lane.reply(message.text, live.add_text)

    outcomes = side_by_side(shown, _facts_for(chat, message.view), reply)
    with chat.changing(first.live):
        _append_turn(chat, message, shown, outcomes)
    _show_replies(chat, shown)
    learn_now(chat, lanes, is_judged=message.is_judged, is_public=can_be_shared)
    _refresh(chat, shown, message.view, can_be_shared)
    if message is chat.last_sent:
        for lane, _ in shown:
            read_ahead.next_request(lane.fork(store=chat.store_for(message.view)))


def _facts_for(chat: Chat, view: View) -> Snapshot:
    """They are read once, so that every lane is sent the same."""
    return Snapshot(chat.store_for(view).load())


def _append_turn(
    chat: Chat, message: Outgoing, shown: list[InHand], outcomes: list[Outcome]
) -> None:
    """If no lane has answered, only their failed calls are kept."""
    origin = {"script": message.script, "script_line": message.script_line or 0}
    answers = [each.history.exchanges[-1] for each in outcomes if not each.error]
    for (lane, _), (history, error) in zip(shown, outcomes, strict=True):
        if error and answers:
            history = history.with_borrowed(answers[0], lane.settings, str(error))
        lane.restore(history.with_last(**origin) if answers else history)
    if not answers and (error := outcomes[0].error):
        raise error
    chat.outbox = [each for each in chat.outbox if each is not message]
    chat.note_played(message.script_line)
    if chat.settings.long_term:
        chat.conversation.restore(chat.history.with_last(learned=NOT_YET))


def _show_replies(chat: Chat, shown: list[InHand]) -> None:
    chat.save()
    with chat.changing(shown[0].live):
        chat.is_tidying = True
        for lane in shown:
            lane.live.end_reply()


def _refresh(
    chat: Chat, shown: list[InHand], view: View, can_be_shared: bool = False
) -> None:
    def refresh(lane: Conversation, live: Live) -> None:
        lane.use(caller=replace(lane.caller, is_public=can_be_shared))
        lane.refresh_if_due()

    if due := with_a_summary(shown):
        _commit(chat, due, side_by_side(due, chat.store_for(view), refresh))


def with_a_summary(lanes: list[InHand]) -> list[InHand]:
    return [lane for lane in lanes if strategy_of(lane.chat.settings).has_summary]


def _commit(chat: Chat, lanes: list[InHand], outcomes: list[Outcome]) -> None:
    with chat.changing(lanes[0].live):
        for lane, outcome in zip(lanes, outcomes, strict=True):
            lane.chat.restore(outcome.history)


def has_only_our_words(chat: Chat, script: str) -> bool:
    """Only then may its answers be shared between students, and kept on disk."""
    if not (script and chat.play):
        return False
    exchanges, changes = chat.history.exchanges, chat.conversation.store.ledger.changes
    scripts = {script, *(each.script for each in exchanges)}
    causes = {exchange.learned.id for exchange in exchanges} - {""}
    return (
        all(map(is_ours, scripts))
        and all(change.cause in causes for change in changes)
        and not any(map(_has_typed_text, chat.lanes))
    )


def _has_typed_text(lane: Conversation) -> bool:
    return bool(
        typed_in(lane.settings)
        or lane.settings.strategy == "mine"
        or lane.history.task.as_notes()
        or any(summary.is_edited for summary in lane.history.summaries)
    )


# Learning. A turn is saved as not yet learned from, so a stop or a crash only delays it.


def learn_now(
    chat: Chat, lanes: list[InHand], *, is_judged: bool = True, is_public: bool = False
) -> None:
    """For a job."""
    first, live = lanes[0]
    if not first.history.is_unlearned:
        return
    until_ready(first, live)
    live.set_status(LEARNING)
    responder = first.responder if is_judged else QuoteResponder()
    caller = replace(
        live.caller,
        is_public=is_public,
        on_progress=lambda _: live.set_status(LEARNING),
    )
    learned = replace(first, responder=responder, caller=caller).learn()
    chat.review.note(learned)
    with chat.changing(live):
        for lane in chat.lanes:
            if lane is first or not lane.history.exchanges[-1].borrowed:
                lane.restore(lane.history.with_learned(learned))
    live.set_status("")
    chat.save()
    chat.news.publish()


def resume_learning(chat: Chat) -> None:
    with chat.together():
        if chat.history.is_unlearned and not chat.busy:
            chat.submit(Round(partial(learn_now, chat)))


def finish_learning(chat: Chat) -> None:
    """Leaving a chat just after a reply must not lose what the user told us."""
    resume_learning(chat)
    chat.wait(MAX_LEARNING_SECONDS, until=lambda: not chat.history.is_unlearned)


def give_up_learning(chat: Chat) -> None:
    with chat.together():
        if chat.history.is_unlearned:
            chat.conversation.restore(chat.history.with_learned(Learned()))


# Recovering. If the last message failed, these two are about that message.


def take_back(chat: Chat) -> None:
    if failed := chat.discard(_failed_last(chat)):
        chat.notice = f"Taken back: “{failed[0].text}”"
    else:
        chat.submit(Round(partial(_take_back, chat), is_in_sequence=True))


def _take_back(chat: Chat, lanes: list[InHand]) -> str:
    first, live = lanes[0]
    fork = first.fork(store=first.store)
    taken = redo.take_back(fork, first.store)
    with chat.changing(live):
        first.restore(fork.history)
        for lane in chat.lanes[1:]:
            lane.restore(redo.without_last_turn(lane.history))
        chat.actions = recording.up_to(chat.actions, len(fork.history.transcript))
        if taken.keeps_an_edit:
            chat.record(recording.summary_edit(fork.history))
        if chat.play and taken.exchange.script == chat.play.script:
            chat.note_played(taken.exchange.script_line - 1)
    chat.review.drop_held(taken.exchange.learned)
    return redo.describe(taken)


def ask_again(chat: Chat, view: View, script_line: int | None = None) -> None:
    if script_line is None and (failed := _failed_last(chat)):
        send_again(chat, failed, view)
    else:
        run = partial(_ask_again, chat, view)
        chat.submit(Round(run, script_line=script_line, is_in_sequence=True))


def _ask_again(chat: Chat, view: View, lanes: list[InHand]) -> None:
    first, shown = lanes[0], lanes[: view.lanes]
    until_ready(*first)
    learn_now(chat, lanes)
    chat.review.fold_audit()

    def again(lane: Conversation, live: Live) -> None:
        live.begin_reply()
        redo.replace_reply(lane, live.add_text)

    outcomes = side_by_side(shown, _facts_for(chat, view), again)
    _commit(chat, shown, outcomes)
    if not outcomes[0].error:
        chat.record(Action(len(first.chat.history.transcript), "/again"))
    _show_replies(chat, shown)
    _raise_failure(shown, outcomes)
    _refresh(chat, shown, view)


def _raise_failure(shown: list[InHand], outcomes: list[Outcome]) -> None:
    """If only some lanes have failed, it says which. One that is too large shows that."""
    errors = [outcome.error for outcome in outcomes]
    if errors[0] and all(errors):
        raise errors[0]
    for (lane, _), error in zip(shown, errors, strict=True):
        if error and not isinstance(error, limits.TooLarge):
            raise LabError(f"{lane.settings.strategy.capitalize()} failed. {error}")


def _failed_last(chat: Chat) -> list[Outgoing]:
    return [message for message in chat.unsent if message is chat.last_sent]
