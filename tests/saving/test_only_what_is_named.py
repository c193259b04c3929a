"""Forgetting and erasing remove what they name, and nothing else."""

import json

import pytest

from memory.config import load_config
from memory.labs.case_review import keeping as case_keeping
from memory.labs.case_review.case import load_cases
from memory.labs.case_review.runner import Plan, ReviewRunner
from memory.labs.replay import keeping
from memory.labs.replay.player import Player
from memory.long_term.file.cutting import without
from memory.long_term.file.reader import read_facts
from memory.runtime import playing, privacy
from memory.runtime.reach import WholeWorkspace
from memory.runtime.worker import Worker
from memory.saving.erasing import Eraser
from memory.saving.record import Play
from tests.support.fakes import chat_with, lines, say
from tests.support.workspaces import open_workspace, said, survivors, tell


@pytest.fixture
def workspace():
    return open_workspace(load_config())


def test_the_audit_spares_another_facts_value_and_a_word_used_elsewhere(workspace):
    note = "Remember that Tom visits Porto in May."
    tell(workspace, "I live in Porto.", note, "May I ask something?", "/forget note")
    review = workspace.fact_review
    assert "May" in review.forgotten
    assert "Porto" not in review.forgotten
    WholeWorkspace(workspace).erase(
        Eraser(review.suggested(workspace.chat.history.transcript))
    )
    assert lines(workspace.store) == ["city: Porto"]
    assert said(workspace) == [
        "I live in Porto.",
        "Remember that [erased].",
        "May I ask something?",
    ]


def test_the_audit_in_a_scripts_session_spares_the_users_own_fact(workspace):
    tell(workspace, "I live in Porto.")
    playing.begin(workspace, Play("mine", "A demo"), [workspace.usual_settings])
    tell(workspace, "I live in Porto.", "My name is Ines.", "/forget everything")
    assert workspace.fact_review.forgotten == ("Ines",)
    assert "in your own saved facts, which stay" in workspace.chat.notice
    assert lines(workspace.own_store) == ["city: Porto"]


def test_the_audit_does_not_offer_to_erase_the_mark_of_an_erase(workspace):
    tell(workspace, "I live in Porto.", "/erase Porto", "/forget city")
    assert lines(workspace.store) == []
    assert workspace.fact_review.forgotten == ()


def test_the_audit_names_a_place_once_for_all_of_the_lanes(workspace):
    tell(workspace, "I live in Porto.", "My name is Ines.", "Hello.", "/forget city")
    places = [place.split(" at turn")[0] for place in survivors(workspace)]
    assert "Chat: the lab's note of what was stored" in places
    assert len(places) == len(set(places))


def test_the_audit_says_what_a_session_with_no_turns_holds(workspace):
    tell(workspace, "I live in Porto.", "/reset").saving.rename("Cleared")
    workspace.saving.new_session()
    (place,) = survivors(tell(workspace, "/forget city"))
    assert place.startswith("the saved session “Cleared”")
    assert place.endswith("the record of what this session changed in the store")


KEY, BINS = "the spare key is under the blue pot", "the bins go out on Tuesday"


@pytest.mark.parametrize("request_", [f"Forget that {KEY}.", f"Forget “{KEY}”"])
def test_one_note_of_two_can_be_forgotten(store, request_):
    chat = chat_with(store=store)
    say(chat, f"Remember that {KEY}.", f"Remember that {BINS}.")
    (hint,) = say(chat, "Forget the pot.").learned.why_declined()
    assert hint.endswith(f"one of these: “{KEY}”, “{BINS}”.")
    say(chat, request_)
    assert lines(store) == [f"note: {BINS}"]


def test_forgetting_takes_only_that_fact_out_of_undo_and_the_original(store):
    store.place.path.parent.mkdir()
    store.place.path.write_text(
        '{\n  // mine\n  "job": "vet",\n  "pet": "vet\'s cat"\n}'
    )
    chat = chat_with(store=store)
    say(chat, "I live in Oslo.")
    privacy.forget_now(store, "job")
    original = store.place.read("original").decode()
    assert original.split() == ["{", "//", "mine", '"pet":', "\"vet's", 'cat"', "}"]
    store.undo()
    assert lines(store) == ["pet: vet's cat"]
    assert not store.can_undo


@pytest.mark.parametrize(
    "document",
    [
        {"a": 1, "job": "vet"},
        {"job": "vet", "b": "vet"},
        {"preferences": {"job": "vet", "c": 2}},
        {"job": ["cook", "vet", "pilot"]},
        [{"key": "job", "value": "vet"}, {"key": "d", "value": "vet"}],
        {
            "version": 1,
            "facts": [{"key": "e", "value": 3}, {"key": "job", "value": "vet"}],
        },
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_fact_is_cut_out_of_each_shape_and_strict_json_stays_strict(document, indent):
    data = json.dumps(document, indent=indent).encode()
    facts = read_facts(data).facts
    cut = without(data, tuple(fact for fact in facts if fact.line == "job: vet"))
    json.loads(cut)
    assert read_facts(cut).facts == tuple(f for f in facts if f.line != "job: vet")


def test_a_pasted_log_outlasts_the_erasure_of_a_speaker(workspace):
    player, work = Player(Worker(chat_with())), workspace.work
    log = "Marta: My gate is B12.\nTom: Noted.\nMarta: Thanks.\nTom: Fine."
    keeping.open_file(player, work, log.encode(), 10**6)
    keeping.add_question(player, work, "Which gate? => B12")
    tell(workspace, "/erase Marta")
    keeping.restore(player := Player(Worker(chat_with())), work)
    assert player.recording.sides == {"[erased]": "user", "Tom": "assistant"}
    assert (len(player.recording.transcript), player.asked.text) == (2, "Which gate?")

    tell(workspace, "/erase Tom")
    keeping.restore(player := Player(Worker(chat_with())), work)
    assert player.worker.notice.startswith("Your file is still saved")


def test_an_erase_leaves_a_case_as_its_files_have_it(workspace):
    plan = Plan(*load_cases(load_config().home)[0].values())
    runner = ReviewRunner(plan, workspace.responder, workspace.work)
    runner.instruction = "Ask the supplier."
    case_keeping.keep(runner)
    tell(workspace, "/erase supplier")
    case_keeping.restore(runner)
    assert (runner.plan.case, runner.instruction) == (plan.case, "Ask the [erased].")


def test_an_audit_lists_a_longer_word_and_an_erase_leaves_it(workspace):
    tell(workspace, "The word is kiwi42, not kiwi.", "/erase kiwi", "/audit kiwi")
    notice = workspace.chat.notice
    assert notice.startswith("It stands nowhere alone. It is part of “kiwi42”")
    assert said(workspace) == ["The word is kiwi42, not [erased]."]


@pytest.mark.parametrize("line", ["/forget job", "Forget my job."])
def test_forgetting_says_when_another_fact_still_has_the_words(line):
    workspace = open_workspace(load_config())
    tell(workspace, "I work as a baker.", "/close", "/keep all", line)
    warnings = [each.learned.warning for each in workspace.chat.history.exchanges]
    assert "stays: session outcome" in " ".join([workspace.chat.notice, *warnings])


def test_a_note_that_was_removed_does_not_return_in_the_outcome():
    workspace = tell(open_workspace(load_config()), "Remember that I take insulin.")
    workspace.store.update(lambda facts: ())
    tell(workspace, "/close", "/keep all")
    assert "insulin" not in str(workspace.store.load())
