"""The picture, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import newest, press, running_app, say, settle, visit

LONG_REPLY = "## A plan\n\n" + "".join(
    f"{n}. **Step {n}**: " + "walk along the sea front and rest " * 5 + "\n"
    for n in range(1, 7)
)
FOUR_LANES = "a.strategy=trim&b.strategy=summarize&c.strategy=full&d.strategy=retrieve"
# A note's heading and its lines, or a message, as they are when its row is unfolded.
UNFOLDED = """column => {
    const top = document.querySelectorAll(".box.top")[column];
    const rest = document.querySelectorAll(".picture .request")[column];
    const note = x => [x.querySelector(".words").textContent,
        ...[...x.querySelectorAll(".note")].map(line => line.textContent.slice(0, -1))].join("\\n");
    const notes = [...top.querySelectorAll(".sent"), ...rest.querySelectorAll(".stack .sent")];
    const messages = [...rest.querySelectorAll(".line .words")].map(x => x.textContent);
    return [notes.map(note).join("\\n\\n"), ...messages];
}"""


def in_the_box(page, column):
    """As messages. The instructions, the facts and the summary are one of them."""
    return page.evaluate(UNFOLDED, column)


def in_exact_text(page, column):
    box = page.locator(".exact .box").nth(column)
    system = box.locator(".block:has(.role:text-is('system')) .words")
    others = box.locator(".block:not(:has(.role:text-is('system'))) .words")
    return ["\n\n".join(system.all_text_contents()), *others.all_text_contents()]


def assert_boxes_were_received(page, server, lanes=2):
    replies = [body for body in server.replied_to if body["model"] == "talker"]
    received = [[each["content"] for each in x["input"]] for x in replies[-lanes:]]
    assert sorted(in_the_box(page, n) for n in range(lanes)) == sorted(received)
    press(page, "Exact text")
    assert sorted(in_exact_text(page, n) for n in range(lanes)) == sorted(received)
    press(page, "Exact text")


def test_the_boxes_equal_what_the_server_received(server, page):
    with running_app(**server.env) as url:
        visit(page, url)
        ready = in_the_box(page, 0)
        press(page, "Next line")
        assert in_the_box(page, 0) == ready
        assert_boxes_were_received(page, server)
        press(page, "Play the Secret Code")
        assert_boxes_were_received(page, server)

        edge, calls = page.get_by_label("The window's edge"), len(server.bodies)
        edge.drag_to(page.locator(".store"))
        expect(edge).to_contain_text("3 turns")
        page.get_by_label("Send these").click()
        expect(page.locator(".sent.facts")).to_have_count(2)
        changed = in_the_box(page, 0)
        assert ("banana" in changed[1], len(server.bodies)) == (True, calls)
        press(page, "Ask again")
        assert in_the_box(page, 0) == changed
        assert_boxes_were_received(page, server)

        for _ in range(2):
            edge.press("ArrowDown")
        expect(edge).to_contain_text("1 turn")
        expect(edge).to_be_focused()
        for n in range(6):
            say(page, f"And <b>number</b>\n {n}?")
        assert_boxes_were_received(page, server)
        assert page.locator(".kept").count() < 8

        visit(page, f"{url}/compare?{FOUR_LANES}")
        say(page, "Which number came first?")
        assert_boxes_were_received(page, server, lanes=4)
        visit(page, url)
        press(page, "Come back tomorrow")
        assert_boxes_were_received(page, server)
        assert len(in_the_box(page, 1)) == 2


def test_a_class_switches_strategy_and_edits_the_facts_without_leaving_overview(
    url, page
):
    visit(page, url)
    press(page, "Play the Secret Code")
    page.get_by_label("Strategy of lane 1").select_option(label="Full")
    expect(page.locator(".outcome").first).to_contain_text("+ turn 1")
    press(page, "Ask again")
    expect(page.locator(".outcome").first).to_contain_text("Sent and used")

    page.get_by_label("Send these").click()
    page.get_by_title("Edit the facts").click()
    (editor := page.get_by_label("Saved facts, as JSON")).fill('{"name": Bo}')
    press(page, "Save")
    expect(page.locator(".store")).to_contain_text("Line 1, column 10")
    editor.fill('{"name": "Bo"}')
    visit(other := page.context.new_page(), url)
    say(other, "I live in Porto.")
    expect(editor).to_have_value('{"name": "Bo"}')
    editor.press("Control+Enter")
    expect(page.locator(".sent.facts").first).to_contain_text(re.compile("Bo.*Porto"))
    expect(editor).to_have_count(0)


def test_the_limit_is_dragged_until_a_request_overflows(url, page):
    visit(page, url)
    press(page, "Play the Secret Code")
    limit, bar = page.get_by_label("The limit of lane 2"), page.locator(".bar").last
    place = bar.bounding_box()
    for share, words in ((0.1, "Too large to send"), (1.2, "Sent and used")):
        mark = limit.bounding_box()
        page.mouse.move(mark["x"] + mark["width"] - 1, mark["y"] + 5)
        page.mouse.down()
        page.mouse.move(place["x"] + share * place["width"], place["y"], steps=3)
        page.mouse.up()
        expect(page.locator(".outcome").last).to_contain_text(words)
        assert bool(bar.locator(".overflow").bounding_box()["width"]) == (share < 1)


def test_what_is_half_typed_or_unfolded_outlasts_a_push(url, page):
    visit(page, url)
    say(page, "First.")
    say(page, "Second.")
    (row := page.locator(".kept[data-row='1']")).click()
    (follow := page.get_by_label("Follow a phrase")).press_sequentially("Fir")
    visit(other := page.context.new_page(), url)
    say(other, "Third.")
    expect(newest(page)).to_contain_text("Third.")
    follow.press_sequentially("st")
    follow.press("Enter")
    expect(row.locator(".whole mark")).to_be_visible()


@pytest.mark.parametrize(
    ("query", "size"),
    [("", (1280, 720)), ("presenter=1", (1280, 720)), ("", (390, 844))],
    ids=["projector", "presenter", "phone"],
)
def test_every_page_holds_twelve_turns_of_long_replies(server, page, query, size):
    server.usual_reply = LONG_REPLY
    page.set_viewport_size({"width": size[0], "height": size[1]})
    with running_app(**server.env) as url:
        visit(page, f"{url}/compare")
        for n in range(12):
            say(page, f"What should I do on day {n}?", wait=n == 11)
        for name in ("?", "short_term?", "long_term?", f"compare?{FOUR_LANES}&"):
            visit(page, f"{url}/{name}{query}")
            if page.get_by_role("button", name="Keep these").count():
                press(page, "Keep these")
            press(page, "Ask again")
            parts = [
                ".handle",
                ".sent.question",
                ".reply h2",
                "[data-testid=stChatInput]",
            ]
            for part in parts:
                expect(page.locator(part).first).to_be_in_viewport(ratio=0.9)
            # However far the rows fold, the box shows that replies are sent too.
            expect(page.locator(".trim .sent .line.assistant").last).to_be_visible()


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
        expect(page.locator(".request.trim .sent mark")).to_have_count(0)
        for place in (page.locator(".sent.summary mark"), summarize.locator("mark")):
            expect(place.first).to_be_in_viewport(ratio=0.85)

        summarize.locator("mark .word").first.click()
        why = page.locator(".why")
        expect(why).to_contain_text("came from the summary", timeout=90_000)
        expect(why.locator(".conclusion")).to_be_in_viewport(ratio=1)

        visit(page, f"{url}/short_term")
        press(page, "Exact text")
        press(page, "Tokens", "radio")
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
    teacher.get_by_label("The window's edge").press("ArrowDown")
    teacher.get_by_label("Strategy of lane 1").select_option(label="None")
    teacher.get_by_label("Send these").click()
    settle(teacher)
    press(teacher, "Class")
    link = teacher.get_by_test_id("stPopoverBody").locator("code").inner_text()
    visit(student, f"{link}&presenter=1")
    press(student, "Play the Secret Code")
    expect(student.get_by_label("The window's edge")).to_contain_text("1 turn")
    expect(student.get_by_label("Strategy of lane 1")).to_have_value("0 none")
    expect(student.get_by_label("Send these")).to_be_checked()
    expect(student.locator(".kept mark").first).to_have_text("kumquat")
    for part in (
        ".kept mark",
        ".summary mark",
        ".verdict",
        ".headline",
        "[value=kumquat]",
    ):
        expect(student.locator(part).first).to_be_in_viewport(ratio=0.9)


def test_presenter_shows_the_deciding_line_in_each_of_four_lanes(url, page):
    visit(page, f"{url}/compare?presenter=1&{FOUR_LANES}")
    press(page, "Play")
    for lane in ("summarize", "full", "retrieve"):
        mark = page.locator(f".request.{lane} .sent mark").first
        expect(mark).to_be_in_viewport(ratio=0.85)
    for menu in page.locator(".head select").all():
        expect(menu).to_be_in_viewport(ratio=1)
