"""The saved facts in the picture's corner. A click edits them there, as Long-term does."""

import json
from dataclasses import dataclass

from memory.errors import LabError, Unavailable
from memory.long_term.facts import current, utc_now
from memory.long_term.file.loose_json import JsonError
from memory.long_term.file.profile import is_blank, to_profile
from pages.panels import draft_box, facts_switch
from pages.panels.long_term import drafts, reports
from pages.panels.markup import alert, bold, button, checkbox, hint, tag, text
from pages.picture.whole import Picture
from pages.shell import state
from pages.shell.page import Page

IS_OPEN = "is editing facts"
SHOWN_CHARACTERS, MAX_CHARACTERS = 300, 100_000
TOO_MANY = "These are too many to edit here. Long-term has the full editor."


@dataclass
class FactsInPlace:
    page: Page

    def __post_init__(self) -> None:
        page, workspace = self.page, self.page.workspace
        self._drafts, self._last = state.drafts(), reports.last_action()
        self._name = drafts.name_of(workspace, "Profile")

        page.on(
            "facts", lambda is_on: facts_switch.send_facts(workspace.chat, bool(is_on))
        )
        page.on("edit facts", lambda is_on: page.memory.remember(IS_OPEN, bool(is_on)))
        page.on("typed", self._receive)
        page.on("save facts", self._save)
        page.on("revert facts", lambda _: self._drafts.replace(self._name))

    def draw(self, picture: Picture) -> str:
        top = tag("heading", bold("Saved facts"), self._switch())
        if self.page.memory.recall(IS_OPEN, False):
            return tag("store facts editing", top, self._editor())
        return tag("store facts", top, self._profile(picture), self._remark(picture))

    def _switch(self) -> str:
        """Overview and Short-term send no facts until they are switched on."""
        if not self.page.view.has_facts_switch:
            is_on = self.page.chat.sends_facts
            return "" if is_on else hint("Long-term memory is off")
        is_on = facts_switch.is_sending_facts(self.page.chat.first.settings)
        return checkbox("Send these" if is_on else "Send these (off)", "facts", is_on)

    def _profile(self, picture: Picture) -> str:
        try:
            stored = current(self.page.workspace.store.load(), utc_now())
        except Unavailable:
            return hint("Your facts are saved, and cannot be read just now.")
        except LabError as error:
            shown = tag("raw", text(f"The file cannot be read. {error}"), name="span")
        else:
            known = {k: x for k, x in to_profile(stored).items() if not is_blank(x)}
            profile = json.dumps(known, ensure_ascii=False)[:SHOWN_CHARACTERS]
            shown = tag("raw", text(profile, picture.followed.phrase), name="span")
        more = {"data_do": "edit facts", "data_value": "on", "title": "Edit the facts"}
        return tag("json", shown, name="button", **more)

    def _remark(self, picture: Picture) -> str:
        if (draft := self._drafts.get(self._name)) and draft.changed:
            return hint("You have an edit that is not saved.")
        notes = (note for shown in picture.lanes for note in shown.request.notes)
        if any(x.source == "facts" for x in notes) and not self.page.chat.sends_facts:
            return hint("The last message was sent with them, from another page.")
        return ""

    def _editor(self) -> str:
        workspace = self.page.workspace
        draft = drafts.open_draft(self._drafts, workspace.store, "Profile", self._name)
        close = button("Close", "edit facts")
        if len(draft.content) > MAX_CHARACTERS:
            return alert(TOO_MANY) + tag("buttons", close)

        line = draft.error.line if isinstance(draft.error, JsonError) else 0
        about = draft_box.Box("Saved facts, as JSON", "json", faulty_line=line)
        data = json.dumps(about.data(self._drafts, self._name, draft))
        report = self._last.report if self._last.is_news(workspace) else ""
        save = button("Save", "save facts", kind="primary")
        return (
            tag("", data_draft=data, data_key="draft")
            + tag("scrolls", reports.status(draft, report))
            + tag("buttons", save, button("Revert", "revert facts"), close)
        )

    def _receive(self, typed: str) -> None:
        draft_box.receive(self._drafts, self._name, json.loads(typed))

    def _save(self, _: str) -> None:
        """It stays open if there is anything to read: an error, or a conflict."""
        reports.save(self._drafts, self.page.workspace, self._last, "Profile")
        if not (self._drafts.get(self._name) or self._last.has_warnings):
            self.page.memory.remember(IS_OPEN, False)
