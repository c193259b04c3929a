"""An erase takes what it names, everywhere, and nothing else."""

import base64
import io
import json
import re
import zipfile
import zlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.activities.course.loading import find_lesson, load_lessons
from memory.activities.course.workbook import Workbook
from memory.config import load_config
from memory.conversation import Conversation
from memory.labs.case_review import keeping as reviews
from memory.labs.case_review.case import load_cases
from memory.labs.case_review.runner import Plan, ReviewRunner
from memory.labs.replay import keeping as replays
from memory.labs.replay.player import Player
from memory.models.quote import QuoteResponder
from memory.runtime import demos, following, own_code, playing
from memory.runtime.drafts import Drafts
from memory.runtime.jobs import ALL_LANES, Outgoing
from memory.runtime.script import Script
from memory.runtime.worker import Worker
from memory.saving.storage.choice import storage_for
from memory.settings import Settings
from tests.support.workspaces import (
    everything_in,
    open_workspace,
    settled,
    survivors,
    tell,
)

CODE = "def choose(turns, question):\n    return turns[-max(1, 2):]\n"


def new_runner(workspace):
    case = next(iter(load_cases(workspace.config.home)[0].values()))
    return ReviewRunner(Plan(case), QuoteResponder(), workspace.work)


def new_player():
    return Player(Worker(Conversation(QuoteResponder())))


def log_with(word, zipped=False):
    said = [("user", f"Hello,\n{word} here."), ("assistant", "Hi.")]
    data = json.dumps([{"role": role, "content": text} for role, text in said]).encode()
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", data)
    return out.getvalue() if zipped else data


def change(workspace, **values):
    workspace.chat.change(replace(workspace.chat.settings, **values))


def full_workspace(config, words):
    """It has something of every kind. Each kind has one of the words in it."""
    workspace, word = open_workspace(config), iter(words * 30).__next__
    workspace.store.place.path.parent.mkdir(parents=True)
    workspace.store.place.path.write_text(f'{{"pet": "cat"}} // {word()}', "utf-8")
    tell(workspace, f"I live in {word()}.", f"I live in {word()}.")
    workspace.saving.rename(f"About {word()}")
    workspace.saving.checkpoint()
    workspace.saving.new_session()
    workspace.use_code(CODE)
    change(workspace, strategy="summarize", max_turns=0, instructions=f"Be {word()}.")
    tell(workspace, f"Ask {word()}.", "Fine.", f"/note Call {word()}")
    change(workspace, review=True, welcome=f"Welcome, {word()}!")
    tell(workspace, f"My name is {word()}.")
    tell(workspace, f"Tell {word()}.", f"Or {word()}.", view=ALL_LANES)
    script = Script("A script", "", (f"I live in {word()}.",), {})
    playing.play(workspace, script, 1, ALL_LANES, [Settings()])
    tell(settled(workspace), f"I work as a {word()}.").leave_script()
    workspace.chat.outbox = [Outgoing(f"Unsent for {word()}")]
    work, chat = workspace.work, workspace.chat
    demos.save(work, demos.record(chat.states()[0], f"Demo {word()}", ""))
    following.follow(workspace, {"max_turns": "3"})
    work.put("code word", word())
    Workbook(find_lesson(load_lessons(config.home)[0], "1"), work).answer(
        0, "", f"I say {word()}."
    )
    replays.open_file(player := new_player(), work, log_with(word(), True), 10**6)
    replays.add_question(player, work, f"Who is {word()}?")
    (runner := new_runner(workspace)).run()
    assert runner.worker.wait(20)
    runner.instruct(f"Do not store {word()}.")
    runner.approved = runner.memo
    reviews.keep(runner)
    drafts = workspace.drafts["tab"] = Drafts()
    drafts.receive("box", drafts.open("box", (), "").serial, f"Draft on {word()}")
    return tell(workspace)


def contents(workspace):
    """All that the user has, as a restart would find it, and what is only in memory."""
    again = open_workspace(workspace.config)
    saved, work = again.saving.session_store, again.work
    kept = {name: work.get(name) for name in work.names()}
    log = zipfile.ZipFile(io.BytesIO(zlib.decompress(base64.b64decode(kept["replay"]))))
    kept["replay"] = json.loads(log.read("conversations.json"))
    reviews.restore(runner := new_runner(again))
    kept["review"] = reviews.progress_of(runner)
    kept["held"] = again.fact_review.held
    sessions = [(x.id, x.name, saved.load(x.id)[1]) for x in saved.infos()]
    store, draft = workspace.store, workspace.drafts["tab"].get("box").content
    whole = (sorted(sessions), kept, store.load(), store.earlier, store.as_written())
    text = ascii((*whole, draft, workspace.chats(), workspace.fact_review.held))
    return re.sub(r" at 0x\w+", "", text)


WORDS = ["Quokka", "Brindle", "Tarn-7741", "Ottoline", "Wexcombe"]


def test_an_erase_changes_the_phrase_and_nothing_else(tmp_path_factory):
    @settings(max_examples=6)
    @given(st.permutations(WORDS), st.integers(1, len(WORDS)))
    def check(words, count):
        config = replace(load_config(), home=tmp_path_factory.mktemp("home"))
        workspace, word = full_workspace(config, words[:count]), words[0]
        storage = storage_for(config)
        stored = {key: storage.read(key) for key in storage.keys_like("")}
        before = contents(workspace)

        notice = tell(workspace, "/erase xylophone").chat.notice
        assert notice == "Nothing here had that phrase."
        assert {key: storage.read(key) for key in storage.keys_like("")} == stored
        assert contents(workspace) == before

        listed = tell(workspace, f"/audit {word}").chat.notice
        listed = listed.removeprefix("It survives in: ").split(". Use /erase")[0]
        report = tell(workspace, f"/erase {word}").chat.notice
        assert report == f"Erased from {listed.replace(word, '[erased]')}."
        assert word.lower() not in everything_in(config).lower()
        assert contents(workspace) == re.sub(word, "[erased]", before, flags=re.I)

    check()


def test_whatever_word_of_ours_is_erased_everything_still_opens():
    workspace = full_workspace(config := load_config(), WORDS)
    for word in "user window summary trim summarize yes no finished 1 careful".split():  # noqa: SIM905
        assert "not yet" not in tell(workspace, f"/erase {word}").chat.notice
    again = open_workspace(config)
    reviews.restore(runner := new_runner(again))
    replays.restore(player := new_player(), again.work)
    following.go_back(again)
    assert (runner.worker.error, runner.review.ending) == ("", "finished")
    assert player.recording.transcript[0].reply == "Hi."
    assert len(demos.saved(again.work)) == len(again.fact_review.held) == 1
    assert len(again.chat.history.transcript) == 5


def test_code_is_listed_and_is_changed_only_on_request():
    workspace = open_workspace(load_config())
    workspace.use_code(CODE + "# First")
    workspace.use_code(CODE)
    workspace.work.put("offered", CODE)
    notice = tell(workspace, "My name is Max.", "/erase Max").chat.notice
    assert notice.endswith("To change it too, type /erase --code PHRASE.")
    assert workspace.code == workspace.work.get("offered") == CODE
    assert own_code.versions(workspace.work) == [CODE, CODE + "# First"]
    assert tell(workspace, "/erase --code Max").chat.notice == "Erased from your code."
    assert "max(" not in everything_in(load_config())
    assert len(own_code.versions(workspace.work)) == 2


@pytest.mark.parametrize(
    "data",
    [
        log_with("Zoë"),
        log_with("Zoë", True),
        "User: Hello,\nZoë here.\nAI: Hi.".encode(),
    ],
)
def test_the_file_in_replay_is_erased_and_stays_open(data):
    workspace = open_workspace(load_config())
    replays.open_file(new_player(), workspace.work, data, 10**6)
    assert (
        tell(workspace, "/erase zoë").chat.notice == "Erased from the file in Replay."
    )
    replays.restore(player := new_player(), workspace.work)
    assert player.recording.transcript[0].question == "Hello,\n[erased] here."


def test_the_audit_sees_drafts_and_unsent_messages_and_can_be_opened_again():
    workspace = tell(open_workspace(load_config()), "I live in Ghent.", "/forget city")
    workspace.saving.delete(workspace.saving.session.info.id)
    workspace.chat.outbox = [Outgoing("Is Ghent far?")]
    drafts = workspace.drafts["tab"] = Drafts()
    drafts.receive("box", drafts.open("box", (), "").serial, "Ghent")
    expected = ["a message that was not sent", "a draft that is open in an editor"]
    assert survivors(workspace) == expected
    workspace.fact_review.close_audit()
    assert workspace.fact_review.forgotten == ()
    assert survivors(tell(workspace, "/audit")) == expected


def test_what_a_server_has_received_is_named(server):
    workspace = tell(open_workspace(load_config(server.env)), "Hello, Brindle.")
    notice = tell(workspace, "/erase Brindle").chat.notice
    assert notice.endswith(
        "Out of reach: what the model's server has already received."
    )


def test_redis_rewrites_its_log_after_a_rewrite_that_was_running(redis_server):
    config = load_config({"REDIS_URL": redis_server.url})
    workspace, client = (
        tell(open_workspace(config), "Hi, Brindle."),
        redis_server.client,
    )
    client.config_set("save", "3600 1", "rdbcompression", "no")
    client.save()
    client.config_set("rdb-key-save-delay", 50_000)
    client.bgrewriteaof()
    assert tell(workspace, "/erase Brindle").chat.notice.startswith("Erased from Chat")
    files = [path for path in redis_server.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"Brindle" in path.read_bytes()] == []

    client.execute_command("ACL", "SETUSER", "default", "-bgrewriteaof")
    assert "Out of reach: Redis's own log" in tell(workspace, "/erase Hi").chat.notice
