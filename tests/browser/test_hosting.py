"""Behind a proxy: HTTPS, a sub-path, another site's iframe, and a replica that dies."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

from playwright.sync_api import expect

from tests.conftest import unavailable
from tests.support import ROOT
from tests.support.browser import free_port, messages, press, say, when_ready
from tests.support.nginx import nginx


def test_public_url_is_enough_and_a_student_outlasts_their_replica(
    redis_server, server, browser, tmp_path
):
    if not shutil.which("nginx"):
        unavailable("nginx is not installed.")
    port, *replicas = (free_port() for _ in range(3))
    # Chromium takes any name under .localhost to be loopback.
    url = f"https://school.localhost:{port}/lab"
    env = os.environ | server.env | {"PYTHONPATH": str(ROOT), "PUBLIC_URL": url}
    env |= {"REDIS_URL": redis_server.url, "JOIN_CODE": "OPEN-1234"}
    with ExitStack() as stack:
        processes = []
        for replica in replicas:
            command = [
                sys.executable,
                "-m",
                "memory.cli.launch",
                f"--server.port={replica}",
            ]
            processes.append(stack.enter_context(subprocess.Popen(command, env=env)))
            stack.callback(processes[-1].kill)
        for replica in replicas:
            when_ready(f"http://127.0.0.1:{replica}/lab")
        stack.enter_context(nginx(tmp_path, port, url, *replicas))
        page = stack.enter_context(
            browser.new_context(ignore_https_errors=True)
        ).new_page()

        page.goto(f"https://moodle.localhost:{port}/course")
        lab = page.main_frame.child_frames[0]
        lab.get_by_label("Join code").fill("open1234")
        press(lab, "Join")
        say(lab, "I live in Ghent.")
        press(lab, "File")
        file = {
            "name": "m.json",
            "mimeType": "application/json",
            "buffer": b'{"pet": "Moss"}',
        }
        lab.locator("input[type=file]").set_input_files(file)
        expect(lab.locator(".sent.facts")).to_contain_text("Moss")

        page.reload()
        lab = page.main_frame.child_frames[0]
        expect(messages(lab)).to_have_count(1)
        server.may_finish.clear()
        say(lab, "Half way.", wait=False)
        expect(lab.locator(".reply.working")).to_contain_text("Not")
        processes[0].kill()
        server.may_finish.set()
        press(lab, "Try again")
        expect(messages(lab)).to_have_count(2)
        expect(lab.locator(".sent.facts")).to_contain_text("Moss")


def test_without_it_another_name_is_not_served(url, page):
    page.goto(url.replace("127.0.0.1", "elsewhere.localhost"))
    expect(page.get_by_role("alert")).to_contain_text("PUBLIC_URL")
    expect(page.get_by_test_id("stChatInput")).to_have_count(0)
