"""The main flows in Chromium at 1280×720, and the faults that only a real browser
shows.
"""

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    messages,
    newest,
    press,
    running_app,
    say,
    settle,
    visit,
)

PAGES = ["overview", "short_term", "long_term", "sessions", "compare"]


def editor(page):
    return page.get_by_label("Stored facts, as JSON")


@pytest.mark.parametrize("name", PAGES[1:])
def test_a_link_works_as_the_first_request_and_the_page_fits_the_projector(page, name):
    with running_app() as url:
        visit(page, f"{url}/{name}")
        say(page, "A long message. " * 120)
        expect(page.get_by_role("link", name="Short-term")).to_be_in_viewport()
        expect(page.get_by_test_id("stSidebar")).to_have_count(0)
        expect(page.get_by_test_id("stChatInput")).to_be_in_viewport(ratio=1)
        assert page.url.endswith(name)


def test_switching_strategy_while_a_reply_streams_leaves_one_whole_turn(server, page):
    with running_app(**server.env) as url:
        visit(page, f"{url}/short_term")
        server.may_finish.clear()
        say(page, "Take your time.", wait=False)
        expect(page.locator(".reply.working")).to_have_text("Not")
        expect(page.locator(".suggestion")).to_be_hidden()
        page.get_by_text("None", exact=True).first.click()
        page.get_by_role("link", name="Long-term").click()
        expect(editor(page)).to_be_visible()
        server.may_finish.set()
        expect(page.locator(".outcome")).to_contain_text("Noted.")
        expect(messages(page)).to_have_count(1)
        assert len(server.replied_to) == 1


def test_text_stays_text(server, page):
    typed = (
        f"$HOME/$USER __init__ a -> b :red[x] <b>x</b> ![i]({server.url}/a.png) <img "
        f"src={server.url}/b.png>"
    )
    server.script.append(typed)
    with running_app(**server.env) as url:
        visit(page, f"{url}/long_term")
        say(page, typed)
        for place in (".kept.question .whole", ".sent.question .whole"):
            assert page.locator(place).first.text_content() == typed
        assert page.locator(".reply").inner_text() == typed.replace("__", "")
        say(page, f"Remember that {typed}")
        say(page, "forget everything")
        for name in ("Compare", "Overview"):
            press(page, name, "link")
            say(page, typed)
    assert (server.bodies[0]["input"][-1]["content"], server.fetched) == (typed, [])


def test_a_stale_editor_does_not_erase_a_fact_from_this_tab_or_another(url, page):
    visit(page, f"{url}/long_term")
    # A long value wraps, and its coloured copy wraps in the same places.
    editor(page).fill('{"name": "Anika",\n\n"note": "' + "a long-ish note " * 90 + '"}')
    width, height = editor(page).evaluate(
        "x => [x.scrollWidth - x.clientWidth, x.scrollHeight]"
    )
    copy = page.locator(".draft-box .under").bounding_box()
    assert (width, copy["height"]) == (0, pytest.approx(height, abs=2))
    editor(page).blur()
    say(page, "I live in Porto.")
    visit(second_tab := page.context.new_page(), f"{url}/long_term")
    say(second_tab, "I work as a nurse.")
    press(page, "Save")
    assert all(
        value in editor(page).input_value() for value in ("Anika", "Porto", "nurse")
    )


def test_three_table_edits_in_a_row_all_stay(url, page):
    visit(page, f"{url}/long_term")
    say(page, "My name is Bo. I live in Oslo and I work as a chef.")
    page.get_by_text("Table", exact=True).click()
    settle(page)
    for row, value in enumerate(("Anika", "Porto", "nurse"), 1):
        page.get_by_label(f"value of row {row}").fill(value)
    press(page, "Save")
    for value in ("Anika", "Porto", "nurse"):
        expect(page.locator(".sent.facts")).to_contain_text(value)


@pytest.mark.parametrize("name", PAGES[1:])
def test_opening_every_popover_changes_nothing(url, page, name):
    visit(page, f"{url}/{name}")
    say(page, "My name is Zoe.")
    say(page, "/strategy summarize")
    say(page, "Hello.")
    before = page.locator(".request").first.text_content()
    seen = []
    for button in page.get_by_test_id("stPopoverButton").all():
        button.click()
        settle(page)
        body = page.get_by_test_id("stPopoverBody")
        if (tab := body.get_by_role("tab", name="Prompt and guard")).count():
            tab.click()
            expect(body.get_by_label("Cap, in tokens")).to_have_value("300")
        seen += [box.input_value() for box in body.locator("textarea:visible").all()]
        page.keyboard.press("Escape")
        settle(page)
    say(page, "/help")
    assert page.locator(".request").first.text_content() == before
    assert all(seen)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_a_link_carries_the_settings_and_not_the_student(url, new_student):
    teacher, student = new_student(), new_student()
    visit(teacher, f"{url}/short_term")
    say(teacher, "I'm Wren")
    say(teacher, "/strategy summarize")
    teacher.get_by_text("Presenter").click()
    press(teacher, "Class")
    link = teacher.get_by_test_id("stPopoverBody").locator("code").inner_text()
    assert (
        link
        == f"{url}/short_term?presenter=1&strategy=summarize&max_turns=2&refresh_every=2"
    )
    visit(student, link)
    expect(student.get_by_role("radio", name="Summarize")).to_be_checked()
    expect(student.get_by_role("button", name="More")).to_be_hidden()
    expect(student.get_by_test_id("stChatInput")).to_be_in_viewport(ratio=1)
    expect(student.locator("body")).not_to_contain_text("Wren")


def test_a_lesson_opens_by_link_and_progress_survives_a_reload(url, page):
    page.goto(f"{url}/lessons?lesson=3")
    for words in ("2. What is the capital", "3. What is the most"):
        page.get_by_text(words).click()
        settle(page)
    press(page, "Run")
    expect(page.locator(".reveal")).to_contain_text("You chose the right turns")
    page.reload()
    expect(page.locator(".st-key-course")).to_contain_text("1/2")
    press(page, "Next: 4")
    expect(page.get_by_role("heading", name="Three statements")).to_be_in_viewport()


def test_a_long_message_is_folded_and_a_click_opens_it(url, page):
    visit(page, f"{url}/short_term")
    for n in range(4):
        say(page, f"Message {n}. " * 60)
    expect(newest(page)).to_be_in_viewport(ratio=0.9)
    (first := page.locator(".kept[data-row='1']")).click()
    assert first.locator(".line.user").inner_text().count("Message 0.") == 60
    assert "Message 0." in page.locator(".picture .request").text_content()


def test_escape_keeps_what_was_typed_in_a_popover(url, page):
    visit(page, f"{url}/short_term")
    press(page, "More")
    page.get_by_label("Instructions, sent with every request").fill("Answer in French.")
    page.keyboard.press("Escape")
    expect(page.locator(".sent.instructions .words")).to_have_text("Answer in French.")


def test_a_point_of_the_sweep_opens_its_misses_and_a_miss_opens_the_tracer(url, page):
    visit(page, f"{url}/replay")
    press(page, "Test all", "radio")
    press(page, "Run the test")
    page.locator('[aria-label*="point: Trim, 1,000 tokens"]').click()
    expect(page.get_by_text("2 of 12 sent (17%)")).to_be_visible()
    press(page, "Trace")
    expect(page.locator(".verdict")).to_contain_text("turn 1 is outside the window")
    press(page, "Open")
    page.get_by_label("Or paste a conversation").fill(
        "User: My seat is 12C.\nAssistant: Noted."
    )
    press(page, "Open the pasted text")
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill("Which seat? => 13C")
    for _ in range(3):  # A refused question comes back every time.
        box.press("Enter")
        settle(page)
        assert box.input_value().strip() == "Which seat? => 13C"
    say(page, "Which seat? => 12C")
    expect(page.locator(".verdict")).to_contain_text("in the window")


def test_a_reply_on_its_way_is_shown_with_its_own_request(server, page):
    with running_app(**server.env) as url:
        visit(page, f"{url}/short_term")
        say(page, "First.")
        press(page, "Exact text")
        server.may_finish.clear()
        say(page, "Second.", wait=False)
        words = page.locator(".block .words")
        expect(words.last).to_have_text("Second.")
        assert words.all_inner_texts() == [
            message["content"] for message in server.replied_to[-1]["input"]
        ]
        server.may_finish.set()


@pytest.mark.parametrize(
    ("width", "height"), [(853, 480), (390, 844)], ids=["zoomed", "phone"]
)
def test_the_latest_reply_is_above_the_input_on_a_small_screen(
    url, page, width, height
):
    page.set_viewport_size({"width": width, "height": height})
    visit(page, f"{url}/short_term?strategy=summarize")
    for n in range(3):
        say(page, f"Message {n}? " * 30)
    reply, box = (
        page.locator(".outcome").bounding_box(),
        page.get_by_test_id("stChatInput").bounding_box(),
    )
    assert 0 < reply["y"] + reply["height"] <= box["y"] < height


def test_presenter_keeps_the_stepper_on_screen(url, page):
    visit(page, f"{url}/short_term?presenter=1&strategy=summarize")
    expect(page.get_by_test_id("stNumberInputStepUp")).to_have_count(1)
    expect(page.get_by_test_id("stChatInput")).to_be_in_viewport(ratio=1)


def test_tab_goes_from_an_open_popover_s_button_into_it(url, page):
    visit(page, f"{url}/short_term")
    page.get_by_role("button", name="More").press("Enter")
    expect(
        first := page.get_by_label("Instructions, sent with every request")
    ).to_be_visible()
    page.keyboard.press("Tab")
    expect(first).to_be_focused()


def test_the_page_menu_of_a_phone_can_be_closed(url, page):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, url)
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebar").hover()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click(
        timeout=20_000
    )
    expect(page.get_by_role("link", name="Short-term")).not_to_be_in_viewport()
    expect(page.get_by_role("button", name="Class")).to_be_visible()
