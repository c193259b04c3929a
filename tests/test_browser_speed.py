"""What the user waits for reaches the browser first. This checks the order; the benchmarks take the times."""

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support.browser import press, running_app, say, visit


def listen(page):
    """The messages that the server sends, as they come."""
    heard = []
    page.on(
        "websocket", lambda ws: ws.on("framereceived", lambda data: heard.append(ForwardMsg.FromString(data)))
    )
    return heard


def ahead_of_the_page(heard):
    kinds = [message.WhichOneof("type") for message in heard]
    return "".join(message.delta.new_element.html.body for message in heard[: kinds.index("navigation")])


def test_a_new_strategys_request_is_drawn_before_the_rest_of_the_page(page):
    heard = listen(page)
    with running_app() as url:
        visit(page, f"{url}/short_term")
        for line in ("The code is 4471.", "Second.", "Third."):
            say(page, line)
        heard.clear()
        press(page, "Full", "radio")
        assert "The code is 4471." in ahead_of_the_page(heard)
        expect(page.locator(".request .block.window")).to_have_count(6)


def test_a_message_is_shown_before_the_rest_of_the_page(server, page):
    heard = listen(page)
    with running_app(**server.env) as url:
        visit(page, f"{url}/short_term")
        server.may_finish.clear()
        heard.clear()
        say(page, "Take your time.", wait=False)
        expect(page.locator(".st-key-suggestion")).to_have_count(0)
        assert "Take your time." in ahead_of_the_page(heard)
        server.may_finish.set()
        expect(page.locator(".turn.window .reply")).to_have_text(["Noted."])


def test_nothing_is_drawn_into_the_places_of_the_page_before(page):
    heard = listen(page)
    with running_app() as url:
        visit(page, f"{url}/short_term")
        press(page, "Compare", "link")
        page.get_by_role("combobox", name="Strategy of lane A").click()
        heard.clear()
        press(page, "Full", "option")
        assert ahead_of_the_page(heard) == ""
