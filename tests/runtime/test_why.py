"""Which part of a request a word of its reply came from."""

import pytest

from memory.config import load_config
from memory.errors import LabError
from memory.models.responder import Likelihood
from memory.runtime import saying, why
from memory.runtime.reach import WholeWorkspace
from memory.saving.erasing import Eraser
from tests.support.fakes import Fake, chat_with, say, tagged, text_of
from tests.support.workspaces import open_workspace, tell, use

KNOWN = ("It", "is", "Paris")


class Copying(Fake):
    """It finds a word likely if its request has it, or if everyone knows it."""

    gives_odds = True

    def weigh(self, context, reply, places, on_text, caller=None):
        self.seen.append(context)
        assert self.may_finish.wait(10)
        on_text("")
        words = [reply[place.start : place.stop] for place in places]
        return [
            Likelihood(0.9)
            if x in KNOWN or x in text_of(context)
            else Likelihood(0.01, "12")
            for x in words
        ]


def answered(reply, *said, word="", **settings):
    chat = chat_with(Copying(), **{"strategy": "full"} | settings)
    say(chat, *said)
    chat.responder.next["reply"].append(reply)
    say(chat, "Well?")
    return why.explain_last(chat.responder, chat.history, word)


def test_a_word_comes_from_the_turn_that_gave_it():
    found = answered("It is 47.", "Hello.", "My seat: 47.", "Bye.")
    assert (found.word, found.source.key) == ("47", "turn 2")
    assert "Without turn 2: 1.0%. It would say “12…”" in str(found)


def test_what_the_model_knows_comes_from_no_turn_even_if_one_has_it():
    assert answered("It is Paris.", "I was in Paris.", "Bye.").source is None


def test_a_word_that_was_said_twice_comes_from_its_first_turn():
    found = answered("It is 47.", "Hello.", "My seat: 47.", "Yes, 47.")
    assert (found.source.key, "several parts" in found.conclusion) == ("turn 2", True)


def test_a_word_can_come_from_the_summary():
    found = answered("It is T1X.", *tagged(4), strategy="summarize")
    assert found.source.key == "summary"


def test_with_no_past_a_word_is_the_models_own():
    found = answered("It is 47.", "My seat: 47.", strategy="none")
    assert (found.source, len(found.trials)) == (None, 1)


def test_a_long_chat_takes_only_a_few_trials():
    found = answered("It is T40X.", *tagged(300))
    assert (found.source.key, len(found.trials)) == ("turn 40", 5)


def test_a_word_can_be_named_and_must_be_in_the_reply():
    assert answered("It is 47.", "My seat: 47.", word="it").word == "It"
    with pytest.raises(LabError, match="does not have the word “48”"):
        answered("It is 47.", "My seat: 47.", word="48")


def test_the_local_model_finds_a_word_unlikely_without_its_turn(local):
    chat = chat_with(local, strategy="full", long_term=False)
    say(chat, "My dog is called Tizón.", "Name a colour.")
    request = chat.build_context("What is my dog called?")
    reply, place = "He is called Tizón.", range(13, 18)
    (sent,) = local.weigh(request, reply, [place], lambda _: None)
    (alone,) = local.weigh(request.without_past(), reply, [place], lambda _: None)
    assert sent.chance > 0.3 > 0.001 > alone.chance
    assert alone.instead


def test_in_the_app_it_can_be_stopped_and_an_erase_ends_it():
    workspace = use(open_workspace(load_config()), responder := Copying())
    responder.next["reply"].extend(["Noted.", "It is 47."])
    tell(workspace, "My seat: 47.", "Well?")
    responder.may_finish.clear()
    saying.say(workspace, "/why")
    assert workspace.chat.wait(10)
    workspace.stop()
    responder.may_finish.set()
    assert (workspace.busy, workspace.inquiry.result) == (False, None)

    assert tell(workspace, "/why").inquiry.wait(10)
    assert workspace.inquiry.result.source.key == "turn 1"
    WholeWorkspace(workspace).erase(Eraser(["47"]))
    assert workspace.inquiry is None
