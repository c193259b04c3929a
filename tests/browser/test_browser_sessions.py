"""Sessions and class mode, in Chromium against real servers."""

import re
import subprocess
import sys

from playwright.sync_api import expect

from tests.support import ROOT
from tests.support.browser import (
    app_process,
    free_port,
    messages,
    press,
    running_app,
    say,
    settle,
    visit,
    when_ready,
)
from tests.support.server import KEY


def join(page, code):
    page.get_by_label("Join code").fill(code)
    press(page, "Join")


def test_one_browser_never_sees_anothers_memory_whatever_its_cookie_says(
    server, new_student
):
    with running_app(**server.env) as url:
        visit(wren := new_student(), f"{url}/long_term")
        say(wren, "My name is Wren")
        (real,) = (
            cookie
            for cookie in wren.context.cookies()
            if cookie["name"].startswith("memory_lab")
        )
        user = real["value"][:32]
        for made_up in ("", "../facts/x", user, f"{user}.{'0' * 32}.{'0' * 32}"):
            other = new_student()
            other.context.add_cookies(
                [{"name": real["name"], "value": made_up, "url": url}]
                if made_up
                else []
            )
            visit(other, f"{url}/long_term")
            say(other, "Who am I?")
            expect(messages(other)).to_have_count(1)
            expect(other.locator("body")).not_to_contain_text("Wren")
            assert "Wren" not in str(server.bodies[-1])


def test_a_reload_has_the_same_store_chat_and_settings(server, page):
    with running_app(**server.env) as url:
        visit(page, f"{url}/long_term?strategy=none")
        for line in ("My name is Wren", "Two.", "Three.", "/strategy summarize"):
            say(page, line)
        request, calls = page.locator(".request").inner_text(), len(server.bodies)
        page.reload()
        expect(messages(page)).to_have_count(3)
        expect(page.get_by_label("Stored facts, as JSON")).to_have_value(
            re.compile("Wren")
        )
        assert (page.locator(".request").inner_text(), len(server.bodies)) == (
            request,
            calls,
        )


def test_kill_9_in_the_middle_of_a_reply_loses_no_finished_turn(server, page):
    port = free_port()
    with app_process(port, **server.env) as (url, process):
        visit(page, f"{url}/short_term")
        say(page, "One.")
        say(page, "Two.")
        server.may_finish.clear()
        say(page, "Cut off.", wait=False)
        expect(page.locator(".reply.working")).to_have_text("Not")
        process.kill()
    server.may_finish.set()
    # The page is not reloaded. It reconnects by itself.
    with running_app(port, **server.env):
        expect(page.locator(".reply.working")).to_have_count(0, timeout=60_000)
        settle(page)
        say(page, "Three.")
        expect(messages(page)).to_have_text([re.compile("One"), "Two.", "Three."])


def test_a_student_moves_between_replicas_and_rides_out_an_outage(
    redis_server, page, tmp_path
):
    shared = {
        "REDIS_URL": redis_server.url,
        "CLASS_MODE": "1",
        "JOIN_CODE": "OPEN-1234",
    }
    with (
        running_app(MEMORY_HOME=str(tmp_path / "a"), **shared) as a,
        running_app(MEMORY_HOME=str(tmp_path / "b"), **shared) as b,
    ):
        page.goto(f"{a}/long_term")
        join(page, "open1234")
        say(page, "My name is Wren")
        for url, line in ((b, "I live in Porto."), (a, "Back again.")):
            visit(page, f"{url}/long_term")
            say(page, line)
        redis_server.kill()
        for name in ("sessions", "compare", "long_term"):
            visit(page, f"{a}/{name}")
            expect(
                page.get_by_text("Not being saved. Redis cannot be reached")
            ).to_be_in_viewport()
            expect(page.get_by_test_id("stException")).to_have_count(0)
        expect(messages(page)).to_have_count(3)
        redis_server.start()
        expect(page.locator(".sent.facts").first).to_contain_text(
            re.compile("Wren.*Porto", re.DOTALL)
        )
        expect(page.get_by_label("Stored facts, as JSON")).to_have_value(
            re.compile("Porto")
        )
        expect(page.get_by_role("alert")).to_have_count(0)
    assert not (tmp_path / "a").exists()


def test_a_code_continues_as_the_same_user_on_another_device(url, new_student):
    laptop, phone = new_student(), new_student()
    visit(laptop, f"{url}/sessions")
    say(laptop, "My name is Wren")
    press(laptop, "Another device")
    press(laptop, "Get a code")
    visit(phone, f"{url}/sessions")
    press(phone, "Another device")
    phone.get_by_label("Or type the code").fill(laptop.locator(".code").inner_text())
    press(phone, "Continue as that user")
    phone.reload()
    expect(messages(phone)).to_have_text(["My name is Wren"])


def test_a_session_is_exported_times_out_is_resumed_closed_and_imported(page, tmp_path):
    with running_app() as url:
        visit(page, f"{url}/sessions")
        say(page, "My name is Dana and I live in Leeds.")
        with page.expect_download() as download:
            press(page, "Export")
        download.value.save_as(tmp_path / "session.json")
        press(page, "Jump ahead an hour")
        expect(messages(page)).to_have_count(0)
        press(page, "Resume it")
        press(page, "Ending", "radio")
        press(page, "Close…")
        page.locator(".st-key-candidate_1 label").click()
        settle(page)
        visit(page, f"{url}/sessions")
        press(page, "Keep these and close")
        expect(messages(page)).to_have_count(0)
        expect(page.locator(".sent.facts").first).to_contain_text("name is Dana")
        expect(page.locator(".sent.facts").first).not_to_contain_text("Leeds")
        press(page, "Import")
        page.locator("input[type=file]").set_input_files(tmp_path / "session.json")
        expect(messages(page)).to_have_count(1)


def test_a_class_needs_the_printed_code_and_sees_nothing_of_the_host(
    server, page, tmp_path, monkeypatch
):
    for name, value in (server.env | {"PYTHONPATH": str(ROOT)}).items():
        monkeypatch.setenv(name, value)
    options = ["--server.address", "127.0.0.1", f"--server.port={free_port()}"]
    command = [sys.executable, "-m", "memory", "class", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            _, link, code = (
                (process.stdout.readline().split() or [""])[-1] for _ in range(3)
            )
            page.goto(f"{when_ready(link)}/long_term?strategy=full")
            join(page, "WRONG")
            expect(page.get_by_role("alert")).to_have_text("That is not the join code.")
            expect(page.get_by_test_id("stChatInput")).to_have_count(0)
            join(page, code)
            say(page, "My name is Wren")
            page.reload()
            expect(messages(page)).to_have_count(1)
            seen = ""
            for menu in ("File", "Answered by", "Class"):
                press(page, menu)
                seen += page.get_by_test_id("stPopoverBody").inner_text()
                page.keyboard.press("Escape")
                settle(page)
            assert f"You have used {sum(server.billed):,} of" in seen
            press(page, "Short-term", "link")
            expect(page.get_by_role("radio", name="Full")).to_be_checked()
            assert not any(
                hidden in seen + page.content()
                for hidden in (KEY, str(tmp_path), "SmolLM2")
            )
            subprocess.run([*command[:4], "wipe", "--yes"], check=True)
            expect(page.get_by_label("Join code")).to_be_visible()
            assert len(server.replied_to) == 1
        finally:
            process.kill()
