"""What surrounds the models: the download, the reuse of answers, the estimate, and
Quote.
"""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory.errors import LabError
from memory.models.caller import ignore
from memory.models.download import Download
from memory.models.estimate import estimate_tokens
from memory.models.quote import NO_MATCH, QuoteResponder
from memory.models.reuse import SharedAnswers
from tests.support import ROOT
from tests.support.fakes import chat_with, say


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "memory.models.download.cache_folder", lambda: tmp_path / "cache"
    )
    return tmp_path / "cache"


def toy(builds):
    def build(downloads, target, report):
        builds.append(target)
        (target / "weights").write_text("whole")

    return Download(
        "toy", build, lambda folder: sorted(path.name for path in folder.iterdir())
    )


def test_two_starts_at_once_build_one_model(cache):
    builds = []
    with ThreadPoolExecutor() as pool:
        assert (
            list(pool.map(Download.wait, [toy(builds) for _ in range(4)]))
            == [["weights"]] * 4
        )
    assert len(builds) == 1


def test_a_start_that_was_killed_leaves_no_half_model(cache):
    dies = (
        "import os, sys, pathlib, memory.models.download as d\n"
        "d.cache_folder = lambda: pathlib.Path(sys.argv[1])\n"
        "d.Download('toy', lambda _, target, report: ((target / 'half').touch(), "
        "os._exit(9)), str).wait()"
    )
    assert subprocess.run([sys.executable, "-c", dies, cache], cwd=ROOT).returncode == 9
    assert toy([]).wait() == ["weights"]


def test_a_failed_download_says_why_and_can_be_retried(cache):
    outcomes = [OSError("No route"), None]

    def build(*_):
        if error := outcomes.pop(0):
            raise error

    download = Download("toy", build, lambda folder: "loaded")
    with pytest.raises(LabError, match=r"could not be downloaded \(No route\)"):
        download.wait()
    download.start(retry=True)
    assert download.wait() == "loaded"


def test_identical_requests_that_arrive_together_are_computed_once():
    answers, runs, all_reading = SharedAnswers(), [], threading.Barrier(6)

    def produce():
        runs.append(1)
        yield "a"
        all_reading.wait(10)
        yield "b"

    def read(_):
        return answers.read(
            "key", produce, lambda piece: piece == "a" and all_reading.wait(10)
        )

    with ThreadPoolExecutor(5) as pool:
        results = list(pool.map(read, range(5)))
    assert (sorted(results), runs) == (
        [(["a", "b"], False)] + [(["a", "b"], True)] * 4,
        [1],
    )


def test_the_cache_is_bounded_and_can_be_cleared():
    answers = SharedAnswers(max_answers=2)

    def reused(key):
        return answers.read(key, lambda: (piece for piece in key), ignore)[1]

    assert [reused(key) for key in "abacab"] == [False, False, True, False, True, False]
    answers.clear()
    assert not reused("b")


def test_an_abandoned_answer_is_not_reused_half_made():
    answers, abandoned = SharedAnswers(), threading.Event()

    def produce():
        yield "a"
        abandoned.wait(10)
        yield from "bc"

    def give_up(_):
        raise KeyError

    with pytest.raises(KeyError):
        answers.read("key", produce, give_up)
    abandoned.set()
    assert answers.read("key", produce, ignore) == (["a", "b", "c"], False)


@pytest.mark.parametrize(
    ("text", "true_count"),  # As counted by OpenAI's o200k_base.
    [
        (
            "A model remembers nothing, so the application has to choose what it "
            "sends with each question.",
            18,
        ),
        ("def trim(turns, n):\n    return turns[len(turns) - n :] if n else []\n", 21),
        ('{"name": "Zoë", "ids": [10482, 77], "active": true}', 22),
        ("模型本身没有记忆，应用程序必须决定每次发送什么内容。", 17),
        ("モデルは何も覚えていないので、アプリが送る内容を選びます。", 21),
        ("Модель ничего не помнит, поэтому приложение выбирает, что отправить.", 16),
        ("النموذج لا يتذكر شيئا، لذلك يختار التطبيق ما يرسله.", 19),
        ("मॉडल को कुछ याद नहीं रहता, इसलिए ऐप चुनता है कि क्या भेजना है।", 20),
    ],
)
def test_the_estimate_is_fair_to_code_and_to_other_scripts(text, true_count):
    assert estimate_tokens(text) == pytest.approx(true_count, rel=0.2)


def test_quote_can_only_repeat_its_request():
    chat = chat_with(QuoteResponder(), strategy="full")
    assert say(
        chat, "My locker is 418.", "Which locker?", "So which locker?"
    ).turn.reply.endswith("“My locker is 418.”")
    assert say(chat, "What is the capital of Spain?").turn.reply == NO_MATCH
