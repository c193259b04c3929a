"""Run `pytest test_homework.py` beside homework.py. It needs no key or network."""

import json

import homework
import pytest


class FakeModel:
    def __init__(self):
        self.requests = []

    def __call__(self, request):
        self.requests.append(request)
        is_chat = request[0]["role"] == "system"
        return "OK." if is_chat else "- one\n- two\n- three\n- four"


@pytest.fixture
def chat(tmp_path):
    return homework.Chat(FakeModel(), tmp_path / "preferences.json")


def request_for(chat, *lines):
    for line in lines:
        chat.send(line)
    return json.dumps(chat.ask.requests[-1])


def test_keep_recent():
    turns = [("a", "1"), ("b", "2"), ("c", "3")]
    assert homework.keep_recent(turns, 2) == turns[1:]
    assert homework.keep_recent(turns, 4) == turns
    assert homework.keep_recent(turns, 0) == []


def test_the_chat_keeps_four_turns(chat):
    request = request_for(chat, "apple", "banana", "cherry", "date", "elder", "fig")
    assert "banana" in request
    assert "apple" not in request


def test_preferences_are_stored_as_json(chat):
    request_for(chat, "I am vegetarian.", "I like concise answers.")
    saved = json.loads(chat.path.read_text())
    assert saved == {"diet": "vegetarian", "style": "concise"}


def test_a_question_or_a_denial_is_not_a_preference():
    memory = {}
    homework.learn(memory, "Do you think I am vegetarian?")
    homework.learn(memory, "I am not vegan.")
    assert memory == {}


def test_a_new_session_sends_only_the_relevant_preferences(chat):
    request_for(chat, "I am vegan.", "I like detailed answers.")
    new_chat = homework.Chat(FakeModel(), chat.path)
    assert "vegan" in request_for(new_chat, "What is for dinner?")
    new_chat = homework.Chat(FakeModel(), chat.path)
    about_stars = request_for(new_chat, "What is a great star?")
    assert "detailed" in about_stars
    assert "vegan" not in about_stars


def test_forget_diet(chat):
    request_for(chat, "I am vegetarian.", "I like concise answers.")
    request_for(chat, "forget diet", "forget diet")
    assert json.loads(chat.path.read_text()) == {"style": "concise"}
    assert not homework.forget({"diet": "vegan"}, "I often forget diet advice")


def test_stretch_old_turns_become_a_few_bullets():
    model = FakeModel()
    notes = homework.compress("- old note", [("I have a kayak", "OK.")], model)
    if not model.requests:
        pytest.skip("The stretch goal is not attempted.")
    assert "kayak" in json.dumps(model.requests)
    assert "old note" in json.dumps(model.requests)
    assert 1 <= len(notes.splitlines()) <= 3
