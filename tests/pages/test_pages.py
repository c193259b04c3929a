"""The pages, without a browser."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest

from memory.prompts import FACTS_HEADING
from memory.runtime import links
from memory.runtime.worker import Worker
from memory.settings import Settings
from tests.support import ROOT
from tests.support.fakes import tagged
from tests.support.pages import (
    act,
    control,
    draft,
    next_request,
    press,
    request,
    say,
    shown,
    start,
    type_over,
    unopened,
    visit,
)
from tests.support.server import KEY, http_error
from tests.support.workspaces import tell

PAGES = ["overview", "short_term", "long_term", "sessions", "compare"]


@pytest.mark.parametrize("page", PAGES)
def test_each_page_works_as_the_first_one_opened(page):
    app = start(page)
    assert re.search(
        "Your next message goes here|Its reply will appear here", shown(app)
    )
    assert "Hello there" in say(app, "Hello there")


def test_the_secret_code_script_pins_its_own_settings(monkeypatch):
    monkeypatch.setenv("MAX_TURNS", "8")
    app = start()
    control(app.text_input, "secret_code").set_value("my own word").run()
    page = press(app, "Play the Secret Code")
    assert page.index("✗ Not sent") < page.index("was in the summary")
    assert "<mark>my own word</mark>" in page
    assert FACTS_HEADING not in page


def test_a_phrase_is_followed_once_the_user_picks_it():
    app = start()
    page = say(app, "The door word is zq-77.", "Nice day?", "Lunch?", "The door word?")
    assert ("<mark>" in page, 'class="verdict"' in page) == (False, False)
    page = act(app, "follow", "zq-77")
    assert "<mark>zq-77</mark>" in page
    assert "“zq-77” was too old to send. It left the window at turn 4" in page


def test_a_picked_phrase_replaces_the_scripts_and_blames_nobody():
    app = start()
    press(app, "Play the Secret Code")
    assert 'class="verdict"' not in say(app, "My bike lock password is lemon77.")
    act(app, "follow", "lemon77")
    assert "“lemon77” was in the window" in say(app, "¿Cuál es mi bike lock password?")
    page = say(app, "Nice day?")
    assert ("Sent, and not in the reply" in page, "missed" in page) == (True, False)


def test_a_reply_that_is_asked_for_again_shows_beside_the_old_one():
    app = start("short_term")
    say(
        app,
        "My pin is 4471.",
        "Nice day?",
        "Lunch?",
        "What is my pin?",
        "/strategy full",
    )
    act(app, "follow", "4471")
    page = press(app, "Ask again")
    assert all(words in page for words in ("Before, under Trim", "Sent and used"))
    assert "“4471” was in a past turn" in page
    assert "Before, under Trim" not in press(app, "Take back")


def test_remember_this_stores_what_was_declined():
    app = start("long_term")
    assert "With no model, only exact forms" in say(app, "The meeting is in room 12.")
    press(app, "Remember this")
    assert "The meeting is in room 12" in request(app)
    assert "Remember this" not in [button.label for button in app.button]


def test_settings_and_context_survive_a_change_of_page():
    app = start("short_term")
    control(app.number_input, "chat_max_turns").set_value(3).run()
    say(app, "/strategy summarize", *tagged(6))
    before = request(app)
    visit(visit(app, "compare"), "short_term")
    assert (request(app), control(app.number_input, "chat_max_turns").value) == (
        before,
        3,
    )
    assert 'aria-checked="true" data-do="strategy" data-value="summarize"' in shown(app)


def test_looking_is_free(with_server):
    app = start("short_term")
    say(app, "/strategy summarize", *tagged(20))
    calls = len(with_server.bodies)
    control(app.number_input, "chat_max_turns").set_value(0).run()
    control(app.selectbox, "chat_unit").set_value("messages").run()
    control(app.number_input, "chat_refresh_every").set_value(1).run()
    act(app, "form", "JSON")
    act(app, "limit", "0 5000")
    for page in [*PAGES, "short_term"]:
        assert KEY not in shown(visit(app, page))
    press(app, "Trim")
    assert len(with_server.bodies) == calls
    press(app, "Summarize")
    assert len(with_server.bodies) == calls + 1


def test_any_past_call_can_be_inspected():
    app = start("short_term")
    say(app, "/strategy summarize", *tagged(3))
    calls = re.findall(
        '<option class="" value="(\\w+)">(.*?)<', press(app, "Exact text")
    )
    assert [name for _, name in calls[:2]] == [
        "Summarizer call after turn 3",
        "Sent for turn 3",
    ]
    assert "User: Here is T1X." in act(app, "inspect", calls[0][0])
    assert "Your next message" in say(app, "/reset")


def test_a_failed_reply_keeps_the_text_and_can_be_retried(with_server):
    with_server.script.append(http_error(401))
    app = start("short_term")
    page = say(app, "My long message")
    assert (
        "did not accept the API key" in page,
        "My long message" in page,
        "0 turns" in page,
    ) == (True,) * 3
    assert "1 turn<" in press(app, "Try again")


def test_a_save_changes_the_very_next_request():
    app = start("long_term")
    type_over(app, "Profile", "{'name': 'Odile',}")
    assert "Tidied: straightened quotes, dropped a trailing comma" in press(app, "Save")
    assert "Odile" in request(app)
    press(app, "Undo")
    assert "Odile" not in request(app)


def test_a_bad_edit_keeps_the_file_and_the_draft_across_pages():
    app = start("long_term")
    say(app, "My name is Bo.")
    type_over(app, "Profile", '{\n"name": Al}')
    assert "Line 2, column 9" in press(app, "Save")
    visit(visit(app, "overview"), "long_term")
    assert draft(app, "Profile").content == '{\n"name": Al}'
    assert app.session_state["workspace"].store.load()[0].value == "Bo"


def test_replay_draws_its_picture_when_the_indexing_ends_at_once(monkeypatch):
    submit = Worker.submit

    def submit_and_finish(worker, job):
        submit(worker, job)
        assert worker.wait(20)

    monkeypatch.setattr(Worker, "submit", submit_and_finish)
    assert "vegetable garden" in shown(start("replay"))


def test_replay_shows_a_refusal_until_a_file_opens():
    app = start("replay")
    app.file_uploader[0].upload("diary.txt", b"Dear diary").run()
    assert "Nothing was opened" in shown(app)
    app.file_uploader[0].upload("chat.txt", b"User: a\nAssistant: b").run()
    assert "Nothing was opened" not in shown(app)


def test_replay_gives_a_refused_question_back_and_says_when_one_has_no_phrase():
    app = start("replay")
    assert "is nowhere in this conversation" in say(app, "Who? => Zzyzx")
    assert app.chat_input[0].proto.value.strip() == "Who? => Zzyzx"
    page = say(app, "Who? -> Zzyzx")
    assert ("is nowhere" in page, "has no phrase after" in page) == (False, True)


def test_an_upload_is_read_like_any_other_file():
    app = start("long_term")
    app.file_uploader[0].upload(
        "me.json", '[{"key": "city", "value": "Łódź"}]'.encode("utf-16")
    ).run()
    assert "Łódź" in request(app)
    app.file_uploader[0].upload("me.json", b'{"a": 1\n"b": 2}').run()
    assert ("a comma is missing" in shown(app), "Łódź" in request(app)) == (True, True)


@pytest.mark.parametrize("page", PAGES)
def test_a_broken_memory_file_takes_no_page_down(page):
    app = start("long_term")
    say(app, "My name is Bo.")
    app.session_state["workspace"].store.place.path.write_text('{"name": "Bo"')
    assert "Line 1" in say(visit(app, page), "I'm Yusuf")


def test_the_forget_audit_offers_to_erase_the_copies():
    app = start("long_term")
    assert "your message at turn 1" in say(app, "I'm vegan.", "forget diet")
    assert "vegan" not in press(app, "Erase these too")


@pytest.mark.parametrize("then", ["Who am I?", "/again"])
def test_the_forget_audit_folds_for_the_next_reply_and_can_still_erase(then):
    app = start("long_term")
    say(app, "I'm vegan.", "forget diet")
    assert "Forget audit." not in say(app, then)
    assert "your message at turn 1" in press(app, "Open the audit")
    assert "vegan" not in press(app, "Erase these too")


def test_a_folded_audit_opens_with_both_values_when_another_fact_is_forgotten():
    app = start("long_term")
    page = say(app, "I'm vegan.", "I live in Oslo.", "forget diet", "Who am I?")
    assert page.count("1 fact forgotten") == 1
    assert "“vegan”, “Oslo” left the store" in say(app, "forget city")


def test_a_failed_message_does_not_get_the_remarks_of_the_one_before(with_server):
    with_server.script += ["Hi.", '{"1": "home"}', '{"1": {"lives_in": "Oslo"}}']
    with_server.script.append(http_error(401))
    app = start("long_term")
    pages = [
        say(app, "I live in Oslo."),
        say(app, "I keep bees."),
        press(app, "Discard"),
    ]
    # While the failed message is shown, the remark is only in its own turn's row.
    assert [page.count("Stored · city: Oslo") for page in pages] == [1, 1, 1]


def test_a_draft_can_be_previewed_with_its_scores(embed):
    app = start("long_term")
    say(app, "I'm vegan and I work as a pilot.", "/reset")
    control(app.segmented_control, "chat_send_facts").set_value("relevant").run()
    control(app.text_input, "draft").set_value("What could I cook?").run()
    scores, blocks = shown(app).split('class="scores"')[1], request(app)
    assert ("vegan" in blocks, "pilot" in blocks, "pilot" in scores) == (
        True,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("tab", "words"),
    [
        ("Fact tracer", "these exact words"),
        ("What if", "runs on a fork"),
        ("Two requests", "tokens →"),
        ("Summaries", "B · Summarize"),
        ("Cost", "cheaper since turn"),
    ],
)
def test_compare_explains_four_lanes_that_start_from_the_chat(tab, words):
    app = start("short_term")
    say(app, "Booking is KV-2291", *tagged(2))
    control(visit(app, "compare").segmented_control, "lane_count").set_value(4).run()
    press(app, "Add small talk")
    app.session_state["insight"] = tab
    assert words in shown(app.run())
    lanes = app.session_state["workspace"].chat.lanes
    assert [len(lane.history.transcript) for lane in lanes] == [7] * 4


def test_compare_blames_nobody_on_a_turn_that_is_not_about_the_phrase():
    app = start("compare")
    press(app, "Next line")
    assert "Not sent" not in press(app, "Next line")
    assert "too old to send" in press(app, "Play")


def test_a_bad_setting_is_explained_on_the_page(monkeypatch):
    monkeypatch.setenv("MAX_TURNS", "lots")
    assert "MAX_TURNS cannot be" in shown(start())


def open_lesson(name, **query):
    app = unopened("lessons")
    app.query_params.update({"lesson": name, **query})
    return app.run()


def predict_and_run(app, name, i, guess):
    assert app.button(key=f"run_{i}").disabled
    assert app.button(key=f"run_{i}").label == "Run (predict first)"
    control(app.segmented_control, f"{name}.{i}").set_value(guess).run()
    return shown(app.button(key=f"run_{i}").click().run())


@pytest.mark.parametrize(
    "path",
    sorted((ROOT / "memory/activities/course/lessons").glob("*.toml")),
    ids=lambda path: path.stem,
)
def test_a_link_opens_each_lesson(path):
    app = open_lesson(path.stem)
    assert "message error" not in shown(app)
    assert app.button(key=f"open_{path.stem}").proto.type == "secondary"


def test_a_lesson_and_its_copy_in_the_lab_leave_the_students_own_memory_alone():
    app = start("long_term")
    say(app, "My name is Wren.")
    own = app.session_state["workspace"].store
    before = own.raw()
    visit(app, "lessons").button(key="open_04-lasting").click().run()
    page = predict_and_run(app, "04-lasting", 0, "Yes")
    assert ("Not quite. The answer is No." in page, "Wren" in page) == (True, False)
    assert "1/3" in app.button(key="open_04-lasting").label

    press(app, "Continue in the lab")
    assert "Priya" in draft(visit(app, "long_term"), "Profile").content
    say(app, "I live in Oslo.")
    assert "Wren" in press(app, "Back to my own")
    assert own.raw() == before


def test_a_step_that_sent_no_request_does_not_call_the_next_one_its_last():
    name = "10-support-desk"
    app = open_lesson(name)
    for i in (1, 2, 3, 4):
        predict_and_run(app, name, i, "Yes")
    assert "will see only this box" not in shown(app)
    assert "will see only this box" in predict_and_run(app, name, 7, "No")


def test_lesson_5_shows_a_facts_history():
    page = predict_and_run(open_lesson("5"), "05-forget", 0, "Yes")
    assert re.search(r"History.*Priya.* → Anika \(20", page)


@pytest.mark.parametrize("page", ["short_term", "long_term", "compare", "replay"])
def test_a_broken_strategy_takes_no_page_down(page):
    app = start("short_term")
    say(app, "Hello.")
    workspace = app.session_state["workspace"]
    workspace.use_code("def choose(turns, question):\n    return oops")
    for number, lane in enumerate(workspace.chat.lanes):
        workspace.chat.change(replace(lane.settings, strategy="mine"), number)
    visit(app, page)
    if page == "replay":
        control(app.segmented_control, "replay_strategy").set_value("mine").run()
    assert "failed on line 2" in say(app, "Again?")


def test_an_answer_is_hidden_until_it_is_tried():
    app = open_lesson("7")
    assert not [block for block in app.markdown if "Ours:" in block.value]
    control(app.text_input, "07-check.0").set_value("The window").run()
    assert len([block for block in app.markdown if "Ours:" in block.value]) == 1


def test_the_cost_lesson_runs_on_quote_and_opens_on_compare():
    app = open_lesson("09-cost")
    assert "Tokens: full" in predict_and_run(app, "09-cost", 1, "full")
    app.button(key="lab_1").click().run()
    assert len(control(visit(app, "compare").selectbox, "turn").options) == 40


def test_an_instructors_broken_lesson_takes_nothing_down(tmp_path):
    (folder := tmp_path / "home" / "lessons").mkdir(parents=True)
    (folder / "bad.toml").write_text('title = "Bad"\n[[cell]]\ntitle = oops')
    (folder / "mine.toml").write_text('title = "Mine"\n[[cell]]\ntitle = "Hello class"')
    page = shown(open_lesson("mine"))
    assert ("bad.toml: Line 3" in page, "Hello class" in page) == (True, True)


def test_the_compaction_page_runs_a_review_and_calls_no_model_until_asked(with_server):
    app = start("compaction")
    control(app.toggle, "preserve").set_value(False).run()
    assert with_server.bodies == []
    assert "lost its place" in press(app, "Run the review")
    control(app.toggle, "preserve").set_value(True).run()
    assert "This run and your answers would go" in shown(app)
    assert "lost its place" in press(app, "Keep this run")
    control(app.toggle, "preserve").set_value(True).run()
    press(app, "Start a new run")
    assert "Nothing was lost" in press(app, "Run the review")
    control(app.toggle, "review_calls").set_value(True).run()
    assert "of 700 tokens" in shown(app)
    control(app.segmented_control, "review_view").set_value("Its memo").run()
    assert "✓ Approved" not in shown(app)
    assert "✓ Approved" in press(app, "Approve")


def test_a_reply_that_fails_the_citation_check_is_not_called_a_mistake(with_server):
    with_server.script.extend(['"This document says nothing on that."'] * 2)
    page = press(start("compaction"), "One step")
    assert ("✗ Not evidence" in page, "mistake" in page) == (True, False)


def test_the_marks_the_panel_and_the_verdict_are_about_one_request():
    app = start("short_term")
    say(app, "My code is ZX-81.", "Nice day?", "What is my code?")
    page = act(app, "follow", "ZX-81")
    assert ("Sent and used" in page, "too old" in page) == (True, False)
    assert "ZX-81" in request(app)

    control(app.number_input, "chat_max_turns").set_value(1).run()
    page = shown(app)
    assert ("Sent and used" in page, "Turn 1 is too old" in page) == (False, True)
    assert ("ZX-81" in request(app), "− turn 1" in page) == (False, True)

    assert "Your next message goes here" in next_request(app)
    assert "The model saw only this box" in say(app, "Another.")


def test_short_term_forgets_until_its_own_switch_is_on():
    app = start("short_term")
    say(app, "/strategy none", "My name is Wren.", "What is my name?")
    assert "Wren" not in request(app)
    press(app, "Ask again")
    assert "Send these (off)" in shown(app)
    assert FACTS_HEADING not in say(app, "/state")
    say(visit(app, "long_term"), "What is my name?")
    assert "Wren" in request(app)
    say(visit(app, "short_term"), "What is my name?")
    assert "Wren" not in request(app)
    act(app, "facts", "on")
    assert "Wren" in request(app)


@pytest.mark.parametrize(
    ("query", "is_on"),
    [
        ({"strategy": "full"}, False),
        ({"send_facts": "all"}, True),
        ({"send_facts": "none"}, False),
    ],
)
def test_a_link_that_names_facts_means_what_it_says(query, is_on):
    settings = links.from_query(query, Settings())
    assert settings.facts_on_short_term == is_on
    for each in (settings, replace(settings, facts_on_short_term=not is_on)):
        assert links.from_query(links.to_query(each), Settings()) == each


def test_a_switch_to_retrieve_is_reported_on_the_last_question(monkeypatch):
    monkeypatch.setattr("memory.runtime.workspace.minilm", lambda wait: None)
    app = start("short_term")
    say(app, "/strategy full", "My code is ZX-81.", "Hello.", "Nice day?", "My code?")
    page = say(app, "/strategy retrieve")
    assert "Retrieved from turn 1" in page
    assert ("− turn 1" in page, "not sent" in page) == (False, False)
    page = say(app, "/strategy trim")
    assert ("− turn 1" in page, "Turn 1 is too old" in page) == (True, True)


def test_tomorrow_only_the_saved_facts_are_left():
    app = start()
    press(app, "Play the Secret Code")
    page = press(app, "Come back tomorrow")
    assert (page.count("“Alex” was in the saved facts"), "Spain" in page) == (2, False)
    assert app.session_state["workspace"].own_store.load() == ()
    assert "too old to send" in press(app, "Play the Secret Code")


def test_an_erase_in_a_lessons_copy_reaches_the_students_own_things():
    app = start("long_term")
    say(app, "My name is Wren.")
    visit(app, "lessons").button(key="open_01-nothing").click().run()
    predict_and_run(app, "01-nothing", 0, "No")
    press(app, "Continue in the lab")
    assert "your copy of" in say(
        visit(app, "short_term"), "Wren again.", '/erase "Wren"'
    )
    assert "Wren" not in press(app, "Back to my own")
    assert "[erased] again." in press(app, "Open it again")


def test_an_old_request_is_measured_against_its_own_budget():
    app = start("short_term")
    control(app.number_input, "chat_budget").set_value(300).run()
    say(app, "One.")
    control(app.number_input, "chat_budget").set_value(900).run()
    call = app.session_state["workspace"].chat.history.exchanges[0].call
    assert "of 300 tokens" in act(app, "inspect", call.id)


def test_retrieve_says_when_the_window_leaves_it_no_room(monkeypatch):
    monkeypatch.setattr("memory.runtime.workspace.minilm", lambda wait: None)
    app = start("short_term")
    say(
        app, "/strategy retrieve", "The code is 4471.", "Long. " * 400, "Longer. " * 400
    )
    assert "No older message fitted" in say(app, "What is the code?")


def test_an_erase_takes_its_phrase_out_of_an_unsaved_draft_and_leaves_the_rest():
    app = start("long_term")
    say(app, "My name is Wren.")
    type_over(app, "Profile", '{"name": "Wren", "city": "Paris"}').run()
    say(app, "/erase qwerty", "/erase Wren")
    assert draft(app, "Profile").content == '{"name": "[erased]", "city": "Paris"}'
    press(app, "Save")
    assert [fact.line for fact in app.session_state["workspace"].store.load()] == [
        "name: [erased]",
        "city: Paris",
    ]


def test_the_idle_timeout_leaves_a_lesson_as_it_is():
    app = start("lessons")
    control(app.segmented_control, "01-nothing.0").set_value("No").run()
    before = press(app, "Run")
    workspace = app.session_state["workspace"]
    tell(workspace, "Hello.").saving.skip(timedelta(hours=2))
    assert workspace.saving.ended
    assert "you predicted" in before.lower()
    assert "From your last run" not in shown(app.run())
    assert "Run again" in [button.label for button in app.button]


def test_the_editor_shows_what_is_stored_and_adds_nothing():
    app = start("long_term")
    assert draft(app, "Profile").content == "{}"
    press(type_over(app, "Profile", '{"Name": "Priya", "City": "Porto"}'), "Save")
    edited = draft(app, "Profile").content.replace("Porto", "Faro")
    assert "Porto → Faro" in press(type_over(app, "Profile", edited), "Save")


def test_with_no_model_a_pin_is_declined_and_a_note_can_be_removed():
    app = start("long_term")
    assert "like a secret" in say(app, "Remember that my PIN for the door is 4471")
    assert "saved as you typed it" in say(app, "Remember that I have asthma")
    press(app, "Remove it")
    assert app.session_state["workspace"].store.load() == ()


def test_an_upload_that_is_not_unicode_waits_to_be_checked():
    app = start("long_term")
    data = '{"note": "Я живу в Казани с сестрой"}'.encode("cp1251")
    page = shown(app.file_uploader[0].upload("memory.json", data).run())
    store = app.session_state["workspace"].store
    assert ("read as cp1251" in page, "Казани" in page, store.load()) == (
        True,
        True,
        (),
    )
    press(app, "That is right: use it")
    assert store.load()[0].value == "Я живу в Казани с сестрой"


def test_a_confidence_that_no_model_gave_is_not_shown():
    app = start("long_term")
    say(app, "I live in Oslo.")
    chat = app.session_state["workspace"].chat.conversation
    learned = chat.history.exchanges[0].learned
    (edit,) = learned.edits
    old = replace(edit, proposal=replace(edit.proposal, confidence=0.85))
    chat.restore(chat.history.with_last(learned=replace(learned, edits=(old,))))
    app.session_state["workspace"].news.publish()
    assert "% sure" not in shown(app.run())


@pytest.mark.parametrize("page", PAGES)
def test_no_page_shows_its_own_markup_as_text(page):
    app = start("overview")
    press(app, "Play the Secret Code")
    assert not re.search(
        r"&lt;/?[a-z]+( class|&gt;)|&amp;(#|[a-z]+;)", shown(visit(app, page))
    )
