"""What is pushed on the live socket, and what Streamlit is spared."""

import pytest
from playwright.sync_api import expect

from pages.shell.navigation import PAGES
from tests.support.browser import messages, press, running_app, say, settle, visit


def record_frames(page):
    """What the browser sends to Streamlit from now on. Call it before the first visit."""
    frames = []

    def on_socket(socket):
        if "_stcore" in socket.url:
            socket.on("framesent", lambda frame: frames.append(frame))

    page.on("websocket", on_socket)
    return frames


def test_an_idle_page_sends_streamlit_nothing(url, page):
    page.clock.install()
    frames = record_frames(page)
    visit(page, url)
    say(page, "I live in Ghent.")
    for name in PAGES:
        page.goto(f"{url}/{name}")
        page.wait_for_selector("[data-region]", state="attached")
        settle(page)
        before = len(frames)
        page.clock.run_for(20_000)  # Any timer in the browser would have ticked.
        settle(page)
        assert len(frames) == before, name


def test_overview_needs_no_script_run_and_a_page_of_widgets_needs_one(url, page):
    frames = record_frames(page)
    visit(page, url)
    say(page, "One.")
    visit(other := page.context.new_page(), f"{url}/compare")
    frames.clear()
    say(page, "Two.")
    press(page, "A smaller window")
    press(page, "Ask again")
    assert frames == []
    expect(messages(other)).to_have_text(["One.", "Two."])

    visit(page, f"{url}/short_term")
    frames.clear()
    say(page, "Three.")
    assert len(frames) == 1
    expect(messages(page)).to_have_count(3)


def test_a_half_typed_message_outlasts_a_reload_and_a_sent_one_does_not(url, page):
    visit(page, url)
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill("Half a\nthought")
    page.reload()
    expect(box).to_have_value("Half a\nthought")
    box.press("Enter")
    expect(page.locator(".kept.question")).to_contain_text("thought")
    visit(page, url)
    expect(box).to_have_value("")


def test_an_action_happens_once_if_the_connection_drops_before_it_is_confirmed(
    url, page
):
    drops = []

    def relay(ours):
        def pass_on(message):
            if '"done"' in message and drops:
                ours.close(code=drops.pop())
            else:
                ours.send(message)

        ours.connect_to_server().on_message(pass_on)

    page.route_web_socket("**/live", relay)
    visit(page, f"{url}/short_term")
    for line in ("One.", "Two."):
        drops.append(1001)
        say(page, line)
    drops.append(1001)
    press(page, "Take back")
    expect(messages(page)).to_have_text(["One."])
    assert drops == []


def test_a_what_if_that_hangs_says_so_and_can_be_stopped(server, page):
    with running_app(**server.env) as url:
        visit(page, f"{url}/compare")
        say(page, "Hello.")
        press(page, "What if", "tab")
        server.may_finish.clear()
        page.get_by_role("button", name="Ask again").last.click()
        answer = page.locator(".st-key-what_if_answer")
        expect(answer).to_contain_text("Stop ends the wait")
        press(page, "Stop")
        expect(answer).to_contain_text("Stopped.")


def test_typing_in_a_lessons_editor_outlasts_a_result(server, page):
    with running_app(**server.env) as url:
        page.goto(f"{url}/lessons?lesson=5")
        press(page, "Yes", "radio")
        server.may_finish.clear()
        page.locator(".st-key-run_0 button").click()
        expect(page.locator(".reply.working")).to_be_visible()
        (editor := page.locator(".draft-box textarea").first).press("Control+End")
        page.keyboard.type("\n# typed as")
        server.may_finish.set()
        page.keyboard.type(" the result arrives, and after", delay=60)
        expect(page.locator(".reveal")).to_be_attached()
        settle(page)
        assert editor.input_value().endswith("# typed as the result arrives, and after")


@pytest.mark.parametrize("shared", ["sqlite", "redis"])
def test_a_replica_hears_of_anothers_turn(shared, request, page):
    env = {}
    if shared == "redis":
        env["REDIS_URL"] = request.getfixturevalue("redis_server").url
    with running_app(**env) as here, running_app(**env) as there:
        visit(page, f"{here}/long_term")
        visit(other := page.context.new_page(), f"{there}/long_term")
        say(page, "I live in Ghent.")
        expect(other.locator(".beside")).to_contain_text("city: Ghent", timeout=10_000)
        say(other, "Two.")
        expect(messages(page)).to_have_count(2, timeout=10_000)
