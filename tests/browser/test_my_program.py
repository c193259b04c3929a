"""A student works in My program, and then calls the app from a program of their own."""

import re

import openai
import pytest
from playwright.sync_api import expect

from tests.support.browser import press, settle

CELL = """import json
json.dump({"pet": "<b>owl"}, open("memory.json", "w"))
print(ask([{"role": "user", "content": "I have an owl."}]))"""


def open_program(page, url):
    page.goto(f"{url}/lessons?lesson=program")
    expect(page.get_by_role("button", name="Run all")).to_be_visible()
    settle(page)


def editors(page):
    return page.get_by_label("A Python cell")


def test_a_new_cell_runs_is_kept_and_can_be_deleted_and_restored(url, page):
    open_program(page, url)
    press(page, "Python")  # Under the first text cell, so the new cell is the first.
    expect(editors(page)).to_have_count(6)
    editors(page).first.fill(CELL)
    editors(page).first.press("Control+Enter")
    expect(page.locator(".given .box")).to_contain_text("I have an owl.")
    expect(page.get_by_label("memory.json")).to_have_value('{"pet": "<b>owl"}')

    open_program(other := page.context.new_page(), url)
    expect(editors(other).first).to_have_value(CELL)
    other.get_by_role("button", name="Delete", exact=True).nth(1).click()
    expect(editors(page)).to_have_count(5)
    press(page, "Deleted cells")
    press(page, "import json")
    expect(editors(other).first).to_have_value(CELL)

    editors(other).first.fill("x = 1\nprint(y)")
    other.get_by_role("button", name="Run", exact=True).first.click()
    expect(other.locator(".faulty")).to_contain_text("print(y)")


def test_a_programs_requests_appear_as_they_come_until_the_key_is_renewed(url, page):
    open_program(page, url)
    press(page, "From my computer", "radio")
    lines = dict(re.findall(r"OPENAI_(\w+)=(\S+)", page.inner_text("code >> nth=-1")))
    assert lines["BASE_URL"] == f"{url}/v1"
    client = openai.OpenAI(base_url=lines["BASE_URL"], api_key=lines["API_KEY"])

    for line in ("I am Wren.", "Who am I?"):
        client.responses.create(model="any", input=line)
        expect(page.locator(".given .box")).to_contain_text(line)
    expect(page.locator(".change.removed")).to_contain_text("I am Wren.")
    expect(page.locator(".change.added")).to_contain_text("Who am I?")
    assert lines["API_KEY"] not in page.url

    press(page, "Get a new key")
    with pytest.raises(openai.AuthenticationError):
        client.models.list()
