import json

import pytest

from memory.errors import LabError
from memory.long_term.file.fact_file import FactFile
from memory.runtime import privacy
from memory.runtime.drafts import Drafts
from pages.panels.long_term import drafts
from tests.support.fakes import chat_with, facts_of, lines, on_disk, say

VIEWS = ["Profile", "Records", "Table"]


@pytest.fixture
def chat(store):
    chat = chat_with(store=store)
    say(chat, "My name is Priya and I live in Ghent.")
    return chat


def open_draft(store, view, tab=None):
    return drafts.open_draft(tab or Drafts(), store, view, name=view)


def retype(draft, old, new):
    draft.content = json.loads(json.dumps(draft.content).replace(old, new))
    return draft


@pytest.mark.parametrize("view", VIEWS)
def test_an_edit_is_a_correction_and_leaves_other_facts_whole(chat, store, view):
    name = store.load()[0]
    changes, _ = drafts.save(retype(open_draft(store, view), "Ghent", "Porto"), store)
    assert changes == [("changed", "city: Ghent → Porto")]
    assert store.load()[0] == name
    assert (store.load()[1].source, store.load()[1].history[0].value) == (
        "editor",
        "Ghent",
    )


@pytest.mark.parametrize("view", VIEWS)
def test_saving_untouched_changes_nothing(store, view):
    odd = [
        {"key": "k", "value": v, "type": t, "x": 1}
        for v in (1, [1, 2], {"a": None}, None)
        for t in ("preference", "")
    ]
    store.update(
        lambda _: facts_of(
            [*odd, {"key": "old", "value": "x", "expires": "2001-01-01"}]
        )
    )
    before = store.raw()
    assert (drafts.save(open_draft(store, view), store)[0], store.raw()) == ([], before)


@pytest.mark.parametrize("view", VIEWS)
def test_a_stale_editor_erases_nothing_learned_and_revives_nothing_forgotten(
    chat, store, view
):
    draft = retype(open_draft(store, view, tab := Drafts()), "Priya", "Anika")
    say(chat_with(store=FactFile(store.place.path)), "I'm vegan.", "forget city")
    assert open_draft(store, view, tab) is draft
    drafts.save(draft, store)
    assert lines(store) == ["name: Anika", "diet: vegan"]


def test_deleting_a_fact_that_was_corrected_meanwhile_keeps_the_correction(chat, store):
    draft = open_draft(store, "Profile")
    draft.content = '{"name": "Priya"}'
    say(chat, "I live in Porto.")
    drafts.save(draft, store)
    assert lines(store) == ["name: Priya", "city: Porto"]


def test_when_both_set_one_key_the_other_value_is_in_the_history(chat, store):
    draft = open_draft(store, "Profile")
    draft.content = draft.content.replace("{", '{"preferences": {"diet": "keto"},')
    say(chat, "I'm vegan.")
    drafts.save(draft, store)
    assert (lines(store)[2:], store.load()[2].history[0].value) == (
        ["diet: keto"],
        "vegan",
    )


def test_a_copied_record_becomes_a_fact_of_its_own(chat, store):
    draft = open_draft(store, "Records")
    data = json.loads(draft.content)
    data["facts"].append(data["facts"][1] | {"key": "birthplace"})
    draft.content = json.dumps(data)
    drafts.save(draft, store)
    assert lines(store) == ["name: Priya", "city: Ghent", "birthplace: Ghent"]


def test_a_bad_row_is_named(chat, store):
    draft = open_draft(store, "Table")
    draft.content = [draft.content[0], draft.content[1] | {"expires": "soon"}]
    with pytest.raises(LabError, match="Row 2"):
        drafts.save(draft, store)


def test_undo_steps_back_but_not_over_another_process(chat, store):
    drafts.save(retype(open_draft(store, "Profile"), "Ghent", "Porto"), store)
    store.undo()
    assert lines(store) == ["name: Priya", "city: Ghent"]
    say(chat_with(store=FactFile(store.place.path)), "I'm vegan.")
    with pytest.raises(LabError, match="nothing to undo"):
        store.undo()


def test_a_broken_file_can_be_repaired_and_its_bytes_are_kept(store):
    store.place.path.parent.mkdir()
    store.place.path.write_text('{"name": "Bo" // mine\n')
    draft = open_draft(store, "Profile")
    assert draft.error.line == 1
    draft.content += "}"
    drafts.save(draft, store)
    assert (lines(store), "// mine" in on_disk(store)) == (["name: Bo"], True)


def test_every_field_of_a_record_is_merged_with_a_change_elsewhere(store):
    store.start_afresh(facts_of([{"key": "city", "value": "Ghent", "note": "old"}]))
    mine, theirs = open_draft(store, "Records"), open_draft(store, "Records")
    drafts.save(retype(theirs, "Ghent", "Porto"), store)
    data = json.loads(mine.content)
    data["facts"][0] |= {"key": "home", "type": "mine", "expires": "2099-01-01"}
    del data["facts"][0]["note"]
    mine.content = json.dumps(data)
    drafts.save(mine, store)
    (fact,) = store.load()
    assert (fact.line, fact.type, fact.expires.year) == ("home: Porto", "mine", 2099)


@pytest.mark.parametrize("view", ["Profile", "Records", "Table"])
def test_a_conflict_is_reported_and_keeps_both(store, view):
    store.start_afresh(facts_of({"city": "Ghent"}))
    mine = retype(open_draft(store, view), "Ghent", "Oslo")
    drafts.save(retype(open_draft(store, view), "Ghent", "Porto"), store)
    changes, _ = drafts.save(mine, store)
    (fact,) = store.load()
    assert [old.value for old in (*fact.history, fact)] == ["Ghent", "Porto", "Oslo"]
    assert ["Porto" in line for kind, line in changes if kind == "conflict"] == [True]


def test_an_erase_leaves_nothing_to_redo(store):
    store.update(lambda facts: facts_of({"city": "Ghent"}))
    store.undo()
    assert store.can_redo
    privacy.forget_now(store, "city")
    assert (store.can_redo, store.copies()) == (False, [()])
