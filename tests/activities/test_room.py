import csv
import io
from dataclasses import replace

import pytest

from memory.activities.course import printouts, ticking
from memory.activities.course.challenges import scoring
from memory.activities.course.loading import find_lesson, load_lessons
from memory.activities.course.results import Result
from memory.activities.course.workbook import Workbook
from memory.activities.insight.what_if import only_in
from memory.activities.room import experiments
from memory.activities.room.board import Board, Invitation
from memory.activities.room.standings import Standings
from memory.cli.main import main
from memory.config import load_config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.labs import lessons as labs
from memory.models.quote import QuoteResponder
from memory.runtime.classroom import host
from memory.runtime.classroom.allowance import Allowance, Metered
from memory.runtime.classroom.identity import Passes
from memory.runtime.classroom.roll import Roll
from memory.runtime.jobs import Live
from memory.saving.work import Work
from memory.settings import Settings


@pytest.fixture
def lessons(tmp_path):
    return load_lessons(tmp_path)[0]


def test_only_the_printed_key_makes_an_instructor(storage):
    roll = Roll(storage)
    for wrong in ("", "OPEN-1234", "é" * 32):
        with pytest.raises(LabError, match="not the room's link"):
            roll.admit_instructor("ann", wrong, "here")
    roll.enrol("bo")
    roll.admit_instructor("bo", Passes.of(storage).instructor_key, "here")
    assert (roll.is_instructor("ann"), roll.is_instructor("bo")) == (False, True)
    assert roll.students() == {}


def test_nicknames_are_distinct_and_the_instructor_has_the_last_word(storage):
    roll = Roll(storage)
    roll.rename("a", "  Wren\u202e\n")
    roll.enrol("b")
    for taken, words in (("WREN", "already"), ("x" * 25, "24 characters")):
        with pytest.raises(LabError, match=words):
            roll.rename("b", taken)
    assert [each.name for each in roll.students().values()] == ["Wren", "Student 2"]
    roll.rename("a", "", by_instructor=True)
    with pytest.raises(LabError, match="instructor has set"):
        roll.rename("a", "Wren")
    assert roll.enrol("a").name == "Student 1"


def test_a_vote_counts_once_and_only_while_its_question_is_open(storage, lessons):
    board, lesson = Board(storage), find_lesson(lessons, "1")
    board.ask(poll := experiments.poll_for(lesson, 0))
    for user, choice in (("a", "Yes"), ("a", "No"), ("a", "No"), ("b", "No")):
        board.vote(poll, user, choice)
    closed = board.close(poll)
    with pytest.raises(LabError, match="closed"):
        board.vote(poll, "c", "Yes")
    assert board.tally() == {"No": 2}

    board.ask(experiments.poll_for(lesson, 1))
    with pytest.raises(LabError):  # A slow run of the last question.
        board.reveal(closed, Result(answer="No", because=""))
    with pytest.raises(LabError):
        board.vote(poll, "a", "No")
    assert (board.tally(), board.result()) == ({}, None)


def test_every_question_for_the_room_runs_and_its_answer_is_a_choice(lessons):
    asked = 0
    for lesson in lessons.values():
        if lesson.name[:2] in ("15", "16", "19"):  # They need a language model.
            continue
        for i in experiments.askable(lesson).values():
            quote = QuoteResponder()
            result = experiments.run(
                lesson, i, Conversation(quote), Live(), quote, labs.run
            )
            poll = experiments.poll_for(lesson, i)
            if poll.is_ticked:
                assert ticking.is_an_answer(result.answer, poll.choices)
                assert len(result.fates) == len(poll.choices)
                assert poll.lines[-1] == ticking.messages_at(lesson, i)[-1]
            else:
                assert set(result.answer.split(" and ")) <= set(poll.choices)
            asked += 1
    assert asked > 30


def test_only_a_first_prediction_on_an_unedited_step_is_tallied(storage, lessons):
    standings, lesson = Standings(storage), find_lesson(lessons, "3")
    book = Workbook(lesson, Work(storage, "a"))
    book.edit(1, trace="my own secret")
    for user, guess in (("a", "Yes"), ("a", "No"), ("b", "Yes"), ("c", "No")):
        for work in book.cells[:2]:
            work.result = Result(guess=guess, answer="No", because="")
        standings.note_prediction(user, book, 0)
        standings.note_prediction(user, book, 1)
    assert standings.mistakes() == [(lesson.name, "Trim", "Yes", 2, 3)]


def test_the_csv_has_each_best_score_and_a_nickname_stays_text(storage, lessons):
    standings = Standings(storage)
    Roll(storage).rename("a", "=1+1")
    Roll(storage).rename("b", 'Zoë, "Z"')
    Work(storage, "b").mark_done("03-secret-code", "Trim")
    for user, turns in (("a", "[]"), ("b", "turns[:1]"), ("b", "[]")):
        code = f"def choose(turns, question):\n    return {turns}"
        standings.note_score(user, "code", scoring.attempt("code", code))
    assert list(standings.leaders("code")) == ["b", "a"]
    text = standings.students_csv(lessons).decode("utf-8-sig")
    first, second = csv.DictReader(io.StringIO(text))
    assert (first["nickname"], second["nickname"]) == ("'=1+1", 'Zoë, "Z"')
    assert (second["03-secret-code: Trim"], second["steps done"]) == ("1", "1")
    assert int(second["code right"]) > int(first["code right"])


def test_a_switch_names_what_left_and_what_entered():
    chat = Conversation(QuoteResponder(), Settings(strategy="full", long_term=False))
    for number in range(5):
        chat.send(f"Locker {number} is free.")
    full = chat.build_context()
    chat.switch(replace(chat.settings, strategy="summarize"))
    chat.refresh()
    summarized = chat.build_context()
    assert only_in(full, summarized) == ["turns 1–3"]
    assert only_in(summarized, full) == ["summary of turns 1–3"]


def test_votes_are_predictions_and_a_new_class_keeps_them(storage, lessons):
    board, roll, standings = Board(storage), Roll(storage), Standings(storage)
    lesson, quote = find_lesson(lessons, "3"), QuoteResponder()
    board.ask(poll := experiments.poll_for(lesson, 0))
    board.invite(Invitation(page="lessons", query={}))
    for user, vote in (("a", "1, 2, 3"), ("b", "2, 3")):
        roll.rename(user, user.upper())
        roll.see(user)
        board.vote(poll, user, vote)
    with pytest.raises(LabError):
        board.vote(poll, "a", "2, 9")
    result = experiments.run(lesson, 0, Conversation(quote), Live(), quote)
    board.reveal(board.close(poll), result)
    board.ask(experiments.poll_for(lesson, 1))
    assert standings.mistakes() == [(lesson.name, "Trim", "1, 2, 3", 1, 2)]
    assert standings.done() == {user: {(lesson.name, "Trim")} for user in "ab"}
    (book := Workbook(lesson, Work(storage, "b"))).take_votes()
    assert [work.guess for work in book.cells[:2]] == ["2, 3", ""]

    board.start_class(lessons)
    assert (board.news(), roll.students(), standings.mistakes()) == (
        (None, None),
        {},
        [],
    )
    roll.see("b")
    assert roll.enrol("b").name == "Student 1"
    roll.rename("b", "A")  # The nickname is free again.
    assert ([x.name for x in roll.students().values()], roll.here()) == (["A"], 1)
    assert Roll(storage, lambda: roll.clock() + 200).here() == 0
    assert "Trim" not in standings.mistakes_csv().decode()
    assert 'Trim,"1, 2, 3",1,2,1' in standings.mistakes_csv(1).decode()
    assert standings.done() == {"b": set()}
    assert len(standings.students_csv(lessons).splitlines()) == 2
    assert len(standings.earlier_csv(1).splitlines()) == 3
    assert "My vote:</b> 1, 2, 3" in printouts.report([], Work(storage, "a"))
    roll.remove("b")
    assert roll.students() == {}


def test_the_instructor_is_neither_metered_nor_listed(storage):
    config, roll = load_config({"STUDENT_TOKENS": 1}), Roll(storage)
    roll.admit_instructor("tea", Passes.of(storage).instructor_key, "here")
    roll.rename("a", "Wren")
    chat = Conversation(Metered(QuoteResponder(), Allowance(config, storage, "tea")))
    assert chat.send("Hello.").turn.reply == "OK."
    storage.write({"user:tea": {"open": ""}})
    shown = host.usage(config, storage)
    assert ("Wren" in shown, "tea" in shown, "Students: 1." in shown) == (
        True,
        False,
        True,
    )


def test_a_wipe_prints_the_new_link_and_code(storage, capsys):
    storage.write({"installation": {"links": "http://127.0.0.1:8501"}})
    old = Passes.of(storage).instructor_key
    assert main(["class", "wipe", "--yes"]) == 0
    shown, new = capsys.readouterr().out, Passes.of(storage).instructor_key
    assert (f"8501/room?key={new}" in shown, old == new) == (True, False)
    assert storage.get("installation", "join code") in shown
