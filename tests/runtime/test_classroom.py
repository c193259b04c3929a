"""Passes, codes, allowances, the queue, and the instructor's commands."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.cli.classroom import room_links
from memory.cli.main import main
from memory.config import load_config
from memory.errors import LabError
from memory.models.responder import Answer
from memory.runtime.classroom.allowance import Allowance, Metered
from memory.runtime.classroom.identity import (
    WRONG_A_MINUTE,
    WRONG_A_MINUTE_IN_ALL,
    Passes,
    admit,
)
from memory.runtime.jobs import ALL_LANES
from memory.saving.storage.choice import storage_for
from memory.saving.storage.in_sqlite import SqliteStorage
from tests.support.fakes import Fake, chat_with
from tests.support.server import http_error
from tests.support.workspaces import everything_in, open_workspace, said, tell

PASSES = Passes.of(SqliteStorage(None))
REAL = PASSES.issue()


@pytest.fixture
def clock():
    return SimpleNamespace(now=6000.0)


@pytest.fixture
def passes(storage, clock):
    return replace(Passes.of(storage), clock=lambda: clock.now)


@given(
    st.text()
    | st.from_regex(r"([0-9a-f]{32}\.){2}[0-9a-f]{32}", fullmatch=True)
    | st.none()
)
def test_a_made_up_pass_is_nobodys(cookie):
    assert PASSES.user_of(cookie) is None


def test_knowing_a_users_id_is_not_enough():
    user, other = PASSES.user_of(REAL), PASSES.issue()
    forged = [
        user,
        user + other[32:],
        Passes.of(SqliteStorage(None)).issue(user),
        REAL + "\n",
    ]
    assert (len(user), [PASSES.user_of(cookie) for cookie in forged]) == (
        32,
        [None] * 4,
    )


def test_a_device_code_works_once_and_not_late(passes, clock):
    code = passes.offer("wren")
    assert passes.redeem(f" {code.lower().replace('-', ' ')} ", "here") == "wren"
    replaced, late = passes.offer("wren"), passes.offer("wren")
    clock.now += 601
    for wrong in (code, replaced, late):
        with pytest.raises(LabError, match="wrong, used"):
            passes.redeem(wrong, "here")


def test_joining_keeps_a_returning_user_and_a_new_code_asks_again(passes):
    issued = admit(passes, "abcd efgh", "ABCD-EFGH", user := "a" * 32, "here")
    assert (passes.user_of(issued), passes.has_joined(issued, "ABCD-EFGH")) == (
        user,
        True,
    )
    assert not passes.has_joined(issued, "ABCD-2222")
    assert not passes.has_joined(passes.issue(user), "ABCD-EFGH")


def test_wrong_codes_are_limited_for_each_address_and_right_ones_are_not(passes, clock):
    for _ in range(WRONG_A_MINUTE):
        admit(passes, "RIGHT1", "RIGHT1", "", "here")
        with pytest.raises(LabError, match="not the join code"):
            admit(passes, "wröng", "RIGHT1", "", "here")
    with pytest.raises(LabError, match="Try again in 60 seconds"):
        admit(passes, "RIGHT1", "RIGHT1", "", "here")
    assert admit(passes, "RIGHT1", "RIGHT1", "", "there")
    clock.now += 60
    assert admit(passes, "RIGHT1", "RIGHT1", "", "here")


def test_wrong_codes_from_many_addresses_are_limited_too():
    passes = replace(Passes.of(SqliteStorage(None)), clock=lambda: 0)
    for n in range(WRONG_A_MINUTE_IN_ALL):
        passes.guess(str(n), lambda: None)
    with pytest.raises(LabError, match="Too many"):
        passes.guess("new", lambda: "right")


def in_class(server, **more):
    return load_config(server.env | {"CLASS_MODE": 1} | more)


def test_an_allowance_counts_every_call_that_the_server_billed(
    backend, storage, server
):
    workspace = tell(
        open_workspace(config := in_class(server)),
        "One.",
        "Two.",
        "Three.",
        "/strategy summarize",
    )
    tell(workspace, "Four.", view=ALL_LANES)
    server.script.append(http_error(400))
    tell(workspace, "This one fails, and is free.")
    assert Allowance(config, storage, "wren").used == sum(server.billed) > 0


def test_a_spent_allowance_stops_one_student_and_keeps_their_message(backend, server):
    config = in_class(server, STUDENT_TOKENS=120)
    workspace = tell(open_workspace(config), "One.", "Two.")
    assert (
        "Your allowance has" in workspace.chat.error,
        workspace.chat.unsent[0].text,
    ) == (True, "Two.")
    assert (
        said(tell(open_workspace(config, "ash"), "Hello.")),
        len(server.bodies),
    ) == (["Hello."], 2)
    workspace.use_provider("quote")
    assert said(tell(workspace, "Two.")) == ["One.", "Two."]


def test_requests_at_the_same_moment_cannot_overdraw_the_class(backend, storage):
    def reserve(n):
        try:
            return Allowance(
                replace(backend, class_tokens=500), storage, str(n)
            ).reserve(100)
        except LabError as error:
            return str(error)[:11]

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(reserve, range(16)))
    assert (results.count(None), results.count("The class's")) == (5, 11)


def test_a_reused_answer_is_free():
    responder, allowance = (
        Fake(),
        Allowance(config := load_config(), storage_for(config), "wren"),
    )
    responder.answer = lambda *_: Answer("Again.", reused=True)
    chat_with(Metered(responder, allowance)).send("Hello.")
    assert allowance.used == 0


def test_a_student_cannot_choose_another_model(server):
    with pytest.raises(LabError, match="the instructor chooses"):
        open_workspace(in_class(server)).use_provider("local")


def test_usage_shows_counts_and_no_words_and_wipe_leaves_nothing(
    backend, storage, server, capsys
):
    workspace = tell(
        open_workspace(in_class(server), "0123456789"), "My name is Brindle."
    )
    workspace.saving.rename("Brindle")
    (lessons := backend.home / "lessons").mkdir(parents=True)
    assert main(["class", "usage"]) == 0
    shown = capsys.readouterr().out
    assert shown.splitlines()[1].split()[:4] == [
        "01234567",
        "1",
        "1",
        f"{sum(server.billed):,}",
    ]
    assert "Brindle" not in shown
    assert (main(["class", "renew"]), storage.read("tokens")) == (0, {})
    assert (main(["class", "wipe"]), "Brindle" in everything_in(backend)) == (1, True)
    issued = Passes.of(storage).issue()
    assert main(["class", "wipe", "--yes"]) == 0
    workspace.saving.catch_up()  # Its tab is still open.
    assert (said(workspace), "Brindle" in everything_in(backend), lessons.exists()) == (
        [],
        False,
        True,
    )
    assert Passes.of(storage).user_of(issued) is None


def test_the_room_gets_a_link_for_each_network_and_none_for_loopback(monkeypatch):
    def interface(address):
        return [
            SimpleNamespace(family=SimpleNamespace(name="AF_INET"), address=address)
        ]

    networks = {"lo": "127.0.0.1", "wifi": "192.0.2.7", "cable": "192.0.2.8"}
    monkeypatch.setattr(
        psutil,
        "net_if_addrs",
        lambda: {name: interface(a) for name, a in networks.items()},
    )
    monkeypatch.setattr(
        psutil,
        "net_if_stats",
        lambda: {n: SimpleNamespace(isup=n != "cable") for n in networks},
    )
    assert room_links("0.0.0.0", "8501") == ["http://192.0.2.7:8501"]


def test_more_calls_than_connections_wait_for_a_redis_that_is_paused(redis_server):
    storage = storage_for(load_config({"REDIS_URL": redis_server.url}))
    storage.add("counts", "calls", 0)
    with ThreadPoolExecutor(130) as threads:
        redis_server.client.client_pause(400)
        counts = threads.map(lambda _: storage.add("counts", "calls", 1), range(130))
    assert max(counts) == 130
