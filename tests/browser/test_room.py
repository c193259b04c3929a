"""An instructor and two students, each on another replica, and the back row."""

from contextlib import ExitStack

from playwright.sync_api import expect

from memory.config import load_config
from memory.runtime.classroom.identity import Passes
from memory.saving.storage.choice import storage_for
from tests.support.browser import (
    choose,
    messages,
    newest,
    press,
    running_app,
    say,
    settle,
    visit,
)


def join(page, url, nickname):
    page.goto(f"{url}/short_term")
    expect(page.get_by_text("chats and facts are never shown")).to_be_visible()
    page.get_by_label("Join code").fill("open1234")
    page.get_by_label("Nickname").fill(nickname)
    press(page, "Join")
    return page


def test_a_class_votes_follows_and_offers_code_across_replicas(
    redis_server, new_student
):
    env = {"CLASS_MODE": "1", "JOIN_CODE": "OPEN-1234", "PROVIDER": "quote"}
    env["REDIS_URL"] = redis_server.url
    key = Passes.of(storage_for(load_config(env))).instructor_key
    with ExitStack() as stack:
        here, there = (stack.enter_context(running_app(**env)) for _ in range(2))
        room = new_student()
        room.goto(f"{here}/room?key={key}")
        expect(room.locator(".joining")).to_contain_text("OPEN-1234")
        assert key not in room.url
        ann, bo = join(new_student(), here, "<b>Ann"), join(new_student(), there, "Bo")
        expect(room.locator(".roll .chip")).to_have_text(["<b>Ann", "Bo"])
        say(bo, "I live in Quito.")

        press(room, "Ask the room", "radio")
        press(room, "Ask")
        expect(ann.locator(".st-key-class_news")).to_contain_text("I'm vegetarian.")
        for student, vote in (
            (ann, "Yes"),
            (ann, "Change my vote"),
            (ann, "No"),
            (bo, "Yes"),
        ):
            press(student, vote)
        expect(room.locator(".votes")).to_have_text("2 of 2 have voted")
        expect(room.get_by_role("button", name="Ask", exact=True)).to_be_disabled()
        press(room, "Close the vote and run it")
        # A server that has never seen the question, as after a restart.
        room.goto(f"{there}/room")
        expect(room.locator(".tally")).to_have_text(["Yes: 1 vote", "✓ No: 1 vote"])
        expect(room.locator(".request")).to_contain_text("dish for dinner")
        expect(bo.get_by_text("You voted Yes")).to_be_visible()

        expect(room.get_by_role("combobox", name="Step")).to_have_value(
            "The same model, in another app"
        )

        visit(ann, f"{here}/long_term")
        ann.get_by_test_id("stChatInputTextArea").fill("Half a tho")
        visit(room, f"{here}/short_term")
        press(room, "Mine", "radio")
        press(room, "Bring everyone here")
        expect(room.get_by_role("button", name="End invitation")).to_be_visible()
        expect(room.get_by_role("button", name="Bring everyone")).to_have_count(0)
        press(ann, "Go there")
        press(ann, "Long-term", "link")
        expect(ann.get_by_test_id("stChatInputTextArea")).to_have_value("Half a tho")
        press(bo, "Go there")
        expect(bo.get_by_text("You voted Yes")).to_have_count(0)
        expect(newest(bo)).to_contain_text("Quito")
        press(bo, "Run")
        press(bo, "Offer to the room")
        room.goto(f"{here}/room")
        for view in ("Progress", "Strategies"):
            press(room, view, "radio")
            assert "Quito" not in room.content()
            if view == "Progress":
                with room.expect_download() as saved:
                    room.get_by_role("button", name="Download CSV").last.click()
                assert "Two messages,Yes,1,2,1" in saved.value.path().read_text("utf-8")
        choose(room, "Whose strategy", "Bo")
        expect(room.get_by_test_id("stCode")).to_contain_text("def choose")
        expect(room.locator(".verdict")).to_contain_text("had the right evidence")
        press(room, "Run it in a chat")
        expect(room.get_by_text("a copy of “Bo's strategy”")).to_be_visible()
        press(room, "Back to the room")
        bo.locator(".draft-box textarea").fill("def choose(turns, question): return []")
        press(bo, "Run")
        press(bo, "Offer to the room")
        expect(room.get_by_test_id("stCode")).to_have_count(0)

        ann.goto(f"{here}/room?key=OPEN-1234")
        expect(ann.get_by_role("alert")).to_contain_text("not the room's link")
        ann.goto(f"{here}/room")
        expect(ann.get_by_text("This page is for your instructor")).to_be_visible()


def test_the_room_renews_tokens_and_a_new_class_starts_afresh(
    server, new_student, tmp_path
):
    env = {"CLASS_MODE": "1", "JOIN_CODE": "OPEN-1234", "STUDENT_TOKENS": "1"}
    env |= server.env | {"MEMORY_HOME": str(tmp_path)}
    key = Passes.of(storage_for(load_config(env))).instructor_key
    (tmp_path / "lessons").mkdir(exist_ok=True)
    (tmp_path / "lessons" / "broken.toml").write_text("title = ")
    with running_app(**env) as url:
        room = new_student()
        room.goto(f"{url}/room?key={key}")
        press(room, "Progress", "radio")
        ann = join(new_student(), url, "Ann")
        ann.goto(f"{url}/lessons?lesson=1")
        press(ann, "No", "radio")
        press(ann, "Run")
        expect(ann.get_by_role("alert")).to_contain_text("allowance")
        expect(ann.get_by_text("broken.toml")).to_have_count(0)
        expect(ann.locator(".st-key-course")).to_contain_text("0/2")
        expect(room.get_by_text("Out of tokens: Ann.")).to_be_visible()

        press(room, "Renew all tokens")
        expect(room.get_by_text("Out of tokens")).to_have_count(0)
        press(room, "Join", "radio")
        press(room, "Start a new class")
        press(room, "Start it now")
        expect(room.locator(".roll .chip")).to_have_text(["Student 1"])
        room.goto(f"{url}/lessons")
        expect(room.get_by_role("alert")).to_contain_text("broken.toml")


def test_a_clicker_steps_the_script_in_large_type_and_stores_nothing(url, page):
    visit(page, f"{url}/?presenter=1")
    for key in ("ArrowRight", "PageDown", "PageDown", "ArrowLeft", *["ArrowRight"] * 2):
        page.keyboard.press(key)
        settle(page)
    reply = page.locator(".outcome .reply").last
    expect(reply).to_have_css("font-size", "24px")
    expect(reply).to_contain_text("blue-banana-boat")
    expect(reply).to_be_in_viewport()
    visit(page, f"{url}/long_term")
    expect(messages(page)).to_have_count(4)
    assert "Alex" in page.locator(".draft-box textarea").input_value()
    press(page, "Back to my chat")
    expect(messages(page)).to_have_count(0)
    assert "Alex" not in page.locator(".draft-box textarea").input_value()


def test_a_switch_and_a_new_fact_are_marked_and_the_box_stays_on_screen(url, page):
    visit(page, f"{url}/short_term")
    for line in ("Zero.", "One.", "Two.", "I live in Ghent."):
        say(page, line)
    for strategy, change in (
        ("Full", "+ turn 1"),
        ("Summarize", "+ summary of turns 1–2"),
        ("None", "− turns 2–3"),
    ):
        press(page, strategy, "radio")
        expect(page.locator(".switch")).to_contain_text(change)
        expect(page.get_by_test_id("stChatInput")).to_be_in_viewport(ratio=1)
    visit(page, f"{url}/long_term")
    expect(page.locator(".draft-box .new")).to_contain_text("Ghent")


def test_overview_leads_to_lesson_1_and_a_reveal_comes_into_view(url, page):
    page.goto(f"{url}/lessons?lesson=1")
    press(page, "No", "radio")
    press(page, "Run")
    expect(page.locator(".reveal")).to_be_in_viewport(ratio=1)
    press(page, "Overview", "link")
    press(page, "More")
    press(page, "Lesson 1", "link")
    expect(page.locator(".st-key-lesson_0")).to_be_visible()
