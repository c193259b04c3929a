"""A beginner writes a strategy, and an instructor saves a demo."""

from playwright.sync_api import expect

from tests.support.browser import messages, press, say, settle, visit


def run(page, body):
    box = page.get_by_label("Your code, in Python").first
    box.fill("def choose(turns, question):")
    box.press("Enter")  # It indents.
    for key in ("Tab", "Tab", "Shift+Tab", "Backspace"):
        box.press(key)
    expect(box).to_have_value("def choose(turns, question):\n    ")
    page.keyboard.type(body)
    box.press("Control+Enter")
    settle(page)


def test_a_strategy_is_written_mended_and_seen_in_a_second_tab(url, page):
    visit(page, f"{url}/short_term")
    for line in ("First thing.", "Second thing.", "Third thing."):
        say(page, line)
    press(page, "Mine", "radio")
    visit(other := page.context.new_page(), f"{url}/short_term")
    for body, sent in (("turns[:1]", "First"), ("turns[1:2]", "Second")):
        run(page, "return turn")
        expect(page.locator(".st-key-scroll_report")).to_contain_text("line 2")
        expect(page.locator(".faulty")).to_contain_text("return turn")
        run(page, f"print('<b>hi'); return {body}")
        expect(page.locator(".printed")).to_have_text("<b>hi")
        for tab in (page, other):
            expect(tab.locator(".sent.chosen").first).to_contain_text(sent)


def test_a_challenge_is_passed_and_is_in_the_report(url, page):
    page.goto(f"{url}/lessons?lesson=14")
    run(page, "return turns[-1:]")
    expect(page.get_by_text("20 of 20 missed")).to_be_visible()
    run(page, "return turns[:1]")
    page.reload()
    expect(page.get_by_text("✓ Passed")).to_be_visible()
    press(page, "My report")
    page.get_by_label("Your name, for the top of it").fill("Wren")
    press(page, "Make my report")
    with page.expect_download() as download:
        press(page, "Download it")
    report = download.value.path().read_text("utf-8")
    assert ("return turns[:1]" in report, "report: Wren" in report) == (True, True)


def test_a_chat_becomes_a_demo_that_another_browser_plays(url, page, new_student):
    visit(page, f"{url}/short_term")
    for line in ("My seat is 12C.", "/strategy none", "Which seat?"):
        say(page, line)
    press(page, "Demos")
    page.get_by_label("Phrase to follow").fill("12C")
    page.keyboard.press("Escape")
    settle(page)
    press(page, "Demos")
    press(page, "Save demo")
    with page.expect_download() as download:
        press(page, "Download")
    visit(other := new_student(), f"{url}/short_term")
    press(other, "Demos")
    other.locator("[class*=demo_upload] input").set_input_files(download.value.path())
    press(other, "Play")
    for _ in range(2):
        for _ in range(3):
            press(other, "Next line")
        other.reload()
        press(other, "Ask again")
        expect(other.get_by_text("3 of 3 lines")).to_be_visible()
        press(other, "Take back")
        press(other, "Next line")
        expect(messages(other)).to_have_count(2)
        expect(other.locator(".kept mark").first).to_have_text("12C")
        press(other, "Start again")
    press(other, "Back to my chat")
    expect(messages(other)).to_have_count(0)
