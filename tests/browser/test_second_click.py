"""Two tabs, fast clicks and a failing server. Each job is done twice on one page."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    choose,
    free_port,
    messages,
    newest,
    press,
    running_app,
    say,
    settle,
    visit,
)
from tests.support.server import http_error


def editor(page):
    return page.get_by_label("Stored facts, as JSON")


def facts(page):
    return page.locator(".sent.facts").first


def report(page):
    return page.locator(".st-key-scroll_report")


@pytest.fixture
def tabs(url, page):
    visit(page, f"{url}/long_term")
    say(page, "I live in Ghent.")
    visit(other := page.context.new_page(), f"{url}/long_term")
    return page, other


def test_the_table_keeps_a_cell_through_a_quick_save_another_tab_and_an_erase(tabs):
    page, other = tabs
    press(page, "Table", "radio")
    cell = page.get_by_label("value of row 1")
    for city, job in (("Oslo", "nurse"), ("Lima", "pilot")):
        cell.fill(f"{city}ville")
        press(page, "Save")
        expect(facts(page)).to_contain_text(f"{city}ville")

        cell.fill(city)
        say(other, f"I work as a {job}.")
        expect(newest(page)).to_contain_text(job)  # It follows by itself.
        press(page, "Save")
        expect(facts(page)).to_contain_text(f"city is {city}.")
        expect(facts(page)).to_contain_text(job)

        cell.fill(f"near {city}")
        expect(report(page)).to_contain_text("Not saved yet")
        say(other, f"/erase {city}")
        expect(cell).to_have_value("near [erased]")
        press(page, "Save")
        expect(report(page)).to_contain_text("An erase ran while you were editing")


def test_revert_is_one_action_and_undo_warns_of_another_tabs_save(tabs):
    page, other = tabs
    for city in ("Oslo", "Lima"):
        editor(other).fill(f'{{"city": "{city}"}}')
        press(other, "Save")
        expect(facts(page)).to_contain_text(city)
        editor(page).fill("{")
        page.get_by_role("button", name="Revert").dblclick()
        settle(page)
        expect(editor(page)).to_have_value(re.compile(city))
        press(page, "Undo")
        expect(facts(page)).to_contain_text(city)
        press(page, "Undo it anyway")
        expect(page.locator(".box.top")).not_to_contain_text(city)
        press(page, "Redo")
        expect(facts(page)).to_contain_text(city)
    editor(page).fill('{"half": ')
    expect(report(page)).to_contain_text("Not saved yet")
    page.reload()
    expect(editor(page)).to_have_value('{"half": ')


def test_typing_outlasts_a_reply_and_a_failed_message_outlasts_the_next(server, page):
    with running_app(**server.env) as url:
        visit(page, f"{url}/long_term")
        for name, city in (("Bo", "Oslo"), ("Al", "Lima")):
            server.may_finish.clear()
            say(page, f"I live in {city}.", wait=False)
            expect(page.locator(".reply.working")).to_be_visible()
            editor(page).click()
            page.keyboard.press("Control+Home")
            page.keyboard.press("ArrowRight")
            page.keyboard.type('"')
            server.may_finish.set()
            page.keyboard.type(f'friend_{name}": "{name}",', delay=70)
            press(page, "Save")
            expect(facts(page)).to_contain_text(f"friend {name} is {name}")
            expect(facts(page)).to_contain_text(city)

            server.script.append(http_error(400, "It broke."))
            say(page, f"Lost {name}?")
            say(page, "Another.")
            expect(page.locator(".unsent")).to_have_text([f"Lost {name}?"])
            press(page, "Try again")
            expect(newest(page)).to_contain_text(f"Lost {name}?")

            server.script.append(http_error(400, "It broke."))
            say(page, f"Again, {name}?")
            box = page.get_by_test_id("stChatInputTextArea")
            box.fill("Half typed")
            press(page, "Edit it")
            expect(box).to_have_value(f"Again, {name}?\nHalf typed")


def test_a_summary_edit_outlasts_a_refresh_from_another_tab(url, page):
    visit(page, f"{url}/short_term")
    for line in (
        "/strategy summarize",
        "The gate is B7.",
        "The bus is 12.",
        "It rains.",
    ):
        say(page, line)
    visit(other := page.context.new_page(), f"{url}/short_term")
    press(page, "Summary")
    press(page, "Edit", "tab")
    page.keyboard.press("Escape")
    settle(page)
    press(page, "Summary")  # It opens where it was left.
    box = page.get_by_label("One note a line")
    for n in (1, 2):
        box.fill(f"{box.input_value()}\nLocker{n} is K{n}9.")
        say(other, f"Pier {n} is long.")
        say(other, f"Dock {n} is short.")
        press(page, "Save summary")
        expect(page.locator(".sent.summary")).to_contain_text(f"K{n}9")
        expect(page.locator(".sent.summary")).to_contain_text("bus is 12")


def test_play_uses_the_word_just_typed_and_can_be_undone(url, page):
    visit(page, url)
    for word in ("teal-otter", "plum-heron"):
        say(page, f"My own line about {word[:4]}.")
        page.get_by_label("Code word").fill(word)
        press(page, "Play the Secret Code")
        expect(page.locator(".sent.summary mark").first).to_have_text(word)
        press(page, "Back to my chat")
        expect(page.locator(".kept.question")).to_contain_text("My own line")
    page.reload()
    expect(page.get_by_label("Code word")).to_have_value("plum-heron")


def test_compare_plays_one_script_after_another(url, page):
    visit(page, f"{url}/compare")
    for script in ("Dinner", "Secret Code"):
        press(page, "Play")
        press(page, "What if", "tab")
        page.get_by_role("button", name="Ask again").last.click()
        expect(page.get_by_text("How the request changed")).to_be_visible()
        settle(page)
        choose(page, "Script", script)
        press(page, "Play")
        expect(page.get_by_text("How the request changed")).to_have_count(0)
        press(page, "Cost", "tab")
        expect(page.get_by_test_id("stException")).to_have_count(0)


def send_on_reconnecting(page, how):
    """Sends what is in the message box the instant that the box is enabled again."""
    box = page.get_by_test_id("stChatInputTextArea")
    expect(box).to_be_disabled()
    box.evaluate(
        """(box, how) => new MutationObserver((_, watching) => {
            watching.disconnect();
            const button = document.querySelector("[data-testid=stChatInputSubmitButton]");
            const enter = new KeyboardEvent("keydown", {key: "Enter", bubbles: true});
            setTimeout(() => how === "click" ? button.click() : box.dispatchEvent(enter));
        }).observe(box, {attributeFilter: ["disabled"]})""",
        how,
    )


@pytest.mark.parametrize("how", ["enter", "click"])
def test_a_draft_and_a_quick_message_in_an_open_tab_outlast_a_restart(page, how):
    box = page.get_by_test_id("stChatInputTextArea")
    with running_app(port := free_port()) as url:
        visit(page, f"{url}/long_term")
        editor(page).fill('{"city": "Lima"}')
        box.fill("Are you back?")
        expect(report(page)).to_contain_text("Not saved yet")
    send_on_reconnecting(page, how)
    with running_app(port):
        expect(newest(page)).to_contain_text("Are you back?")
        settle(page)
        expect(messages(page)).to_have_count(1)
        expect(box).to_have_value("")
        editor(page).press("Control+Enter")
        expect(facts(page)).to_contain_text("Lima")


def test_a_scratchpad_draft_stays_with_its_session(url, page):
    visit(page, f"{url}/sessions")
    say(page, "Hello.")
    press(page, "Task", "radio")
    page.get_by_label("Scratchpad").fill("Ask for photos")
    press(page, "New session")
    expect(page.get_by_label("Scratchpad")).to_have_value("")
    press(page, "Saved", "radio")
    press(page, "Resume")
    press(page, "Task", "radio")
    expect(page.get_by_label("Scratchpad")).to_have_value("Ask for photos")


def test_a_strategy_chosen_in_either_tab_reaches_the_other_and_the_link(url, page):
    visit(page, f"{url}/short_term")
    visit(other := page.context.new_page(), f"{url}/short_term")
    for here, there, name in ((page, other, "Full"), (other, page, "None")):
        press(here, name, "radio")
        expect(there.get_by_role("radio", name=name)).to_be_checked()
        press(here, "Class")
        link = here.get_by_test_id("stPopoverBody")
        expect(link).to_contain_text(f"strategy={name.lower()}")
        here.keyboard.press("Escape")


def test_a_tap_that_ends_an_edit_also_does_its_own_work(url, page):
    visit(page, f"{url}/short_term")
    for size in (5, 7):
        page.get_by_label("Window size").fill(str(size))
        press(page, "Class")
        link = page.get_by_test_id("stPopoverBody")
        expect(link).to_contain_text(f"max_turns={size}")
        page.keyboard.press("Escape")
        settle(page)


def test_a_late_word_from_a_replaced_control_changes_nothing(url, page):
    """A slow browser still reports the controls of the page before."""
    page.add_init_script("""{
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) {
            const copy = data.slice();
            if (typeof data !== "string") window.sendAgain = () => send.call(this, copy);
            return send.call(this, data);
        };
    }""")
    visit(page, f"{url}/compare")
    for tab in ("Two requests", "Fact tracer"):
        say(page, "Early.")
        press(page, tab, "tab")
        page.evaluate("void (window.late = window.sendAgain)")
        say(page, "More.")
        page.evaluate("late()")
        settle(page)
        expect(newest(page)).to_contain_text("More.")


def test_an_erase_in_another_tab_loses_no_keystroke(url, tabs):
    page, other = tabs
    visit(task := page.context.new_page(), f"{url}/sessions")
    press(task, "Task", "radio")
    task.get_by_label("Phase").fill("half typed")
    editor(page).fill('{"city": "Ghent", "plan": "", "pet": "cat"}')
    editor(page).evaluate("box => box.setSelectionRange(27, 27)")
    say(other, "/erase Ghent", wait=False)
    plan = "leave early and walk to the sea in June"
    editor(page).press_sequentially(plan, delay=80)
    expected = f'{{"city": "[erased]", "plan": "{plan}", "pet": "cat"}}'
    expect(editor(page)).to_have_value(expected)
    editor(page).press_sequentially(".")
    press(page, "Save")
    expect(facts(page)).to_contain_text(f"plan is {plan}.")
    expect(messages(task).first).to_contain_text("[erased]")
    expect(task.get_by_label("Phase")).to_have_value("half typed")


def test_a_good_upload_ends_the_refusal_of_a_bad_one(tabs):
    page, _ = tabs
    press(page, "File")
    for data, words in ((b'{"a": ', "unchanged"), (b'{"city": "Lima"}', "Saved.")):
        file = {"name": "m.json", "mimeType": "application/json", "buffer": data}
        # For a moment, the uploader of the last file is still there beside the new one.
        expect(page.locator("input[type=file]")).to_have_count(1)
        page.locator("input[type=file]").set_input_files(file)
        expect(report(page)).to_contain_text(words)
    expect(editor(page)).to_have_value(re.compile("Lima"))
    expect(report(page)).not_to_contain_text("unchanged")
