"""What the picture says, without a browser."""

import re
from html import unescape

import pytest

from memory.runtime import story
from pages.picture import markdown
from tests.support.fakes import tagged
from tests.support.pages import (
    act,
    control,
    press,
    request,
    say,
    shown,
    start,
    unopened,
    visit,
)
from tests.support.server import http_error


def headline(app):
    return unescape(re.search('class="purpose headline">(.*?)<', shown(app))[1])


def go_on(app):
    app.button(key="forward_story").click().run()
    return headline(app)


def test_the_second_story_shows_what_each_strategy_gives_up():
    app = start()
    assert "Too large" not in press(app, "Why not send everything?")
    for words in ("no longer fits", "forgets", "remembers", "left out", "Tomorrow"):
        assert words in go_on(app)
        assert ("Too large to send" in shown(app)) == (words != "Tomorrow")
    assert "a short chat fits" in go_on(app)
    assert app.session_state["workspace"].own_store.load() == ()


def test_only_the_storys_questions_and_its_summary_call_the_model(with_server):
    app = start()
    press(app, "Why not send everything?")
    calls = []
    for _ in story.load().steps[1:]:
        go_on(app)
        calls.append([body["model"] for body in with_server.bodies])
        with_server.bodies.clear()
    assert calls == [
        [],
        ["talker"],
        ["summarizer", "talker"],
        ["talker"],
        ["talker"] * 2,
    ]


def test_a_headline_claims_only_what_happened(with_server):
    app = start()
    press(app, "Why not send everything?")
    go_on(app)
    act(app, "limit", "0 0")
    assert headline(app) == "Why not send everything?"
    act(app, "limit", "0 300")
    go_on(app)
    with_server.script.extend(["- Seat 47. They eat at Lumaca.", "No idea."])
    assert "the model did not use it" in go_on(app)
    with_server.script.append("At Lumaca.")
    assert "kept the café" in go_on(app)


def test_a_step_that_fails_can_be_taken_again_and_loses_no_typed_message(with_server):
    app = start()
    press(app, "Why not send everything?")
    go_on(app)
    with_server.script.append(http_error(400, "It broke."))
    go_on(app)
    assert "forgets" in go_on(app)
    say(app, "My own words.")
    go_on(app)
    assert "My own words." in shown(app)


def test_a_summary_says_what_it_saved_and_opens_on_its_call():
    app = start("short_term")
    page = say(app, "/strategy summarize", *(f"{x} Is it? " * 9 for x in tagged(4)))
    before, after = re.search(r"(\d+) → (\d+) tokens", page).groups()
    assert int(before) > int(after)
    assert "Conversation:" in press(app, "see the call")


def test_a_switch_gives_one_pair_of_sizes_whatever_facts_are_switched_off():
    app = start("short_term")
    say(app, "/strategy full", "I live in Ghent.", *tagged(4))
    page = press(app, "Summarize")
    (now,) = re.findall(r'class="total">about (\d+)', page)
    assert re.search(rf'class="switch">.*?\d+ → {now} tokens', page)
    assert (
        len(re.findall(r"\d+ → \d+ tokens", page)) == 2
    )  # The other is the summary's.


def test_a_turn_that_will_be_summarized_first_is_not_shown_as_sent():
    app = start("short_term")
    say(app, *tagged(3))
    act(app, "window", 0)
    page = press(app, "Summarize")
    assert ("Turns 1–2 will be summarized first" in page, "sent waiting" in page) == (
        True,
        False,
    )
    assert "Summary of turns 1–2" in press(app, "Ask again")


def test_a_lane_that_fails_is_named_once(with_server):
    app = start()
    with_server.script.append(http_error(400, "It broke."))
    page = say(app, "Hello.")
    assert page.count("It broke.") == 1
    assert re.search("(Trim|Summarize) failed", page)
    press(app, "Ask again")
    with_server.script.append(http_error(400, "It broke."))
    page = press(app, "Ask again")
    assert (page.count("It broke."), page.count(" failed.")) == (1, 1)


def test_a_message_that_is_too_large_is_drawn_against_the_limit():
    app = start("short_term")
    say(app, "/strategy full", "One.")
    act(app, "limit", "0 80")
    assert "Too large to send" in say(app, "Two. " * 60)
    assert "Two. Two." in request(app)


@pytest.mark.parametrize("has_a_chat", [False, True])
def test_play_keeps_the_window_of_a_link(has_a_chat):
    app = unopened("compare")
    if has_a_chat:
        say(app.run(), "Hello.")
        del app.session_state["has_followed_link"]
    lanes = {"a.strategy": "trim", "b.strategy": "summarize"}
    app.query_params.update(lanes | {"a.max_turns": "3", "b.max_turns": "3"})
    assert "window: 3 turns" in press(app.run(), "Play")


def test_an_instructors_demo_plays_on_overview():
    app = start("short_term")
    say(app, "My seat is 12C.", "/strategy none", "Which seat?")
    control(app.text_input, "demo_trace").set_value("12C").run()
    press(app, "Save demo")
    press(visit(app, "overview"), r"Demo: My seat is 12C\.")
    page = press(app, r"Play My seat is 12C\.")
    assert page.index("✗ Not sent") < page.index("✓ Sent and used")


def test_long_term_can_come_back_tomorrow():
    app = start("long_term")
    say(app, "My name is Wren.")
    assert "“Wren” was in the saved facts" in press(app, "Come back tomorrow")


def test_a_responder_with_no_odds_says_so_and_offers_what_if():
    app = start()
    page = say(app, "Hello.")
    call, place = re.search(r'data-call="(\w+)".*?data-place="(.*?)"', page).groups()
    assert "does not say how likely" in act(app, "why", f"{call} {place}")
    assert "runs on a fork" in press(app, "Open What if")


@pytest.mark.parametrize(
    "reply",
    [
        "![a](http://127.0.0.1/a.png) [b](http://127.0.0.1) <http://127.0.0.1>",
        '<img src=x onerror="alert(1)"> <script>alert(1)</script>',
        "[c]: http://127.0.0.1\n\n[c] &lt;b&gt; &#60;i&#62;",
        '```"><img src=x>\n<b>\n```',
    ],
)
def test_a_reply_loads_nothing_and_links_to_nothing(reply):
    for html in (markdown.rendered(reply, "b"), markdown.with_words(reply, "b", None)):
        names = set(re.findall(r"<(\w+)", html))
        assert names <= {"div", "p", "span", "mark", "pre", "br"}


def test_each_word_of_a_reply_knows_its_place():
    reply = "# Seat 47\n\n1. **Seat** `47`, or 座位47.\n\n| a | 47 |\n|---|---|"
    found = re.findall(
        r'data-place="(\d+) (\d+)">(.*?)<', markdown.with_words(reply, "47", None)
    )
    assert all(reply[int(start) : int(end)] == word for start, end, word in found)
    starts = [int(start) for start, _, word in found if word == "47"]
    assert starts == [match.start() for match in re.finditer("47", reply)]


def test_a_folded_turn_tells_a_changed_fact_from_a_new_one():
    page = say(start("long_term"), "I live in Ulm.", "I live in Rome.", "Thanks.")
    assert (page.count("+ 1 fact"), page.count("1 fact changed")) == (1, 1)
