"""Overview's picture, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import press, running_app, say, settle, visit


def in_the_box(page, strategy):
    """As messages. The instructions, the facts and the summary are one of them."""
    box = page.locator(f".picture .request.{strategy}")
    system = "\n\n".join(box.locator(".words.system").all_text_contents())
    return [system, *box.locator(".words:not(.system)").all_text_contents()]


def assert_boxes_were_received(page, server):
    replies = [body for body in server.replied_to if body["model"] == "talker"]
    received = [[each["content"] for each in body["input"]] for body in replies[-2:]]
    assert sorted(in_the_box(page, x) for x in ("trim", "summarize")) == sorted(
        received
    )


def test_the_boxes_equal_what_the_server_received(server, page):
    with running_app(**server.env) as url:
        visit(page, url)
        ready = in_the_box(page, "trim")
        press(page, "Send this line")
        assert in_the_box(page, "trim") == ready
        assert_boxes_were_received(page, server)
        press(page, "Play the Secret Code")
        assert_boxes_were_received(page, server)

        edge, calls = page.get_by_role("slider"), len(server.bodies)
        edge.drag_to(page.locator(".kept.facts"))
        expect(edge).to_contain_text("3 turns")
        page.get_by_label("Add these to both requests").click()
        expect(page.locator(".sent.facts")).to_have_count(2)
        changed = in_the_box(page, "trim")
        assert ("banana" in changed[1], len(server.bodies)) == (True, calls)
        press(page, "Ask again")
        assert in_the_box(page, "trim") == changed
        assert_boxes_were_received(page, server)

        for _ in range(2):
            edge.press("ArrowDown")
        expect(edge).to_contain_text("1 turn")
        expect(edge).to_be_focused()
        for n in range(6):
            say(page, f"And <b>number</b> {n}?")
        assert_boxes_were_received(page, server)
        assert page.locator(".kept").count() < 8
        press(page, "Come back tomorrow")
        assert_boxes_were_received(page, server)
        assert len(in_the_box(page, "summarize")) == 2


def test_the_new_message_stays_in_view_when_the_picture_has_less_room(server, page):
    with running_app(**server.env) as url:
        page.set_viewport_size({"width": 1280, "height": 1200})
        visit(page, url)
        press(page, "Play the Secret Code")
        for n in range(3):
            say(page, f"And number {n}?")
        page.set_viewport_size({"width": 1280, "height": 660})
        settle(page)
        expect(page.locator(".trim .sent.question")).to_be_in_viewport(ratio=0.9)


def test_one_button_shows_the_secret_code_on_the_real_model(local, page):
    with running_app(PROVIDER="local") as url:
        visit(page, url)
        press(page, "Play the Secret Code")
        trim, summarize = page.locator(".outcome").all()
        expect(trim).to_contain_text("was too old to send")
        expect(page.locator(".request.trim .words mark")).to_have_count(0)
        for place in (page.locator(".sent.summary mark"), summarize.locator("mark")):
            expect(place.first).to_be_in_viewport(ratio=1)

        visit(page, f"{url}/short_term")
        page.get_by_text("Show tokens").click()
        expect(page.locator(".token").first).to_have_text("You")
        first = page.locator(".block").first
        sizes = first.locator(".size").inner_text()
        assert sizes.startswith(f"{first.locator('.token').count()} +")


@pytest.mark.parametrize(
    ("motion", "moves"), [("no-preference", True), ("reduce", False)]
)
def test_it_moves_unless_the_user_prefers_not(url, page, motion, moves):
    page.emulate_media(reduced_motion=motion)
    visit(page, url)
    page.evaluate("""() => {
        const animate = Element.prototype.animate;
        Element.prototype.animate = function (...all) {
            window.moved = true;
            return animate.apply(this, all);
        };
    }""")
    press(page, "Play the Secret Code")
    assert page.evaluate("!!window.moved") == moves


def test_a_link_carries_all_that_is_set_and_presenter_shows_the_point(url, new_student):
    teacher, student = new_student(), new_student()
    visit(teacher, url)
    teacher.get_by_label("Code word").fill("kumquat")
    teacher.get_by_label("Code word").press("Enter")
    settle(teacher)
    press(teacher, "A smaller window")
    teacher.get_by_label("Add these to both requests").click()
    settle(teacher)
    press(teacher, "Class")
    link = teacher.get_by_test_id("stPopoverBody").locator("code").inner_text()
    visit(student, f"{link}&presenter=1")
    press(student, "Play the Secret Code")
    expect(student.get_by_role("slider")).to_contain_text("1 turn")
    expect(student.get_by_label("Add these to both requests")).to_be_checked()
    expect(student.locator(".kept mark")).to_have_text("kumquat")
    for part in (".kept mark", ".summary mark", ".verdict"):
        expect(student.locator(part).first).to_be_in_viewport(ratio=0.9)


def test_presenter_shows_the_deciding_line_in_each_of_four_lanes(url, page):
    lanes = "a.strategy=trim&b.strategy=summarize&c.strategy=full&d.strategy=retrieve"
    visit(page, f"{url}/compare?presenter=1&{lanes}")
    press(page, "Play")
    for lane in "BCD":
        mark = page.locator(f".st-key-panel_lane_{lane} .block mark").first
        expect(mark).to_be_in_viewport(ratio=0.9)
