"""Reading files as people save them, and writing them so that nothing is lost."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import LabError
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.loose_json import JsonError, parse
from memory.long_term.file.places import OnDisk
from memory.long_term.file.reader import read_facts
from memory.long_term.file.records import file_text
from memory.long_term.wording import as_sentence
from memory.models.caller import Caller
from memory.text.decoding import decode
from tests.support import ROOT
from tests.support.fakes import chat_with, facts_of, lines, say
from tests.support.properties import some_open_and_some_are_refused

PROFILE = {
    "name": "Zoë O’Neil",
    "preferences": {"site": "http://a.example/#x", "late": True},
    "nickname": None,
}
CLEAN = json.dumps(PROFILE, indent=2, ensure_ascii=False)
SAVED_AS = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16 and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "trailing commas": CLEAN.replace("true", "true,").replace("null", "null,").encode(),
    "comments": (
        "# mine\n" + CLEAN.replace("true", "true // yes\n/* a\nb */")
    ).encode(),
    "Python": f"memory = {PROFILE!r}".encode(),
    "curly quotes": CLEAN.replace(' "', " “").replace('"', "”").encode(),
    "single curly quotes": CLEAN.replace(' "', " ‘").replace('"', "’").encode(),
    "half-curled quotes": CLEAN.replace('Neil"', "Neil”")
    .replace('"name', "“name")
    .encode(),
    "fence in prose": f"Here it is:\n```json\n{CLEAN}\n```\nEnjoy!".encode(),
    "bare keys and no-break spaces": CLEAN.replace('"name"', "name")
    .replace("  ", "\u00a0")
    .encode(),
}
REFUSED = {
    '{\n  "name": "Bo"\n  "city": "Oslo"\n}': "Line 2, column 15: a comma is missing",
    '{\n  "name": "Bo"\n': "Line 2, column 15: a closing } is missing for the bracket on line 1",
    '{"name": "Bo",\n "name": "Al"}': "Line 2, column 2: the key “name” is here twice",
    '{"name": Bo}': "column 10: text needs double quotes",
    '{"name": "Bo}': "column 10: this text has no closing quote",
    '{"name" "Bo"}': "a colon is missing",
    '{"a": 1}}': "column 9: there is more text",
    '{"a": NaN}': "double quotes",
    '{"a": 1e999}': "too large",
    '{"a": "C:\\Users"}': "bad escape",
    '{"a": "\\ud800"}': "bad escape",
    '{"": 1}': 'needs a "key"',
    '"hello"': "must start with",
    "user: Hello\nassistant: Hi": "use the Replay page",
    '[{"key": "a", "value": 1},\n {"key": "b"}]': 'Line 2, column 2: the record for “b” needs a "value"',
    '[{"key": "a", "value": 1, "expires": "01/02/2027"}]': "must look like 2027-01-31",
    '{"version": 2, "facts": []}': "version 2",
    '{"version": 1, "facts": {"a": 1}}': "must be a list",
    "[" * 33: "limit of 32 levels",
    json.dumps({"a": list(range(10_001))}): "limit of 10,000 facts",
    " " * 5_000_001: "limit of 5 MB",
}
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)
pieces = st.sampled_from(
    [
        *"{}[](),:\"'“”\\\n #`1",
        '"key"',
        '"value"',
        '"facts"',
        '"version"',
        '"history"',
        "null",
        "é",
    ]
)
damaged = st.builds(
    lambda at, cut, new: CLEAN[:at] + new + CLEAN[at + cut :],
    st.integers(0, 120),
    st.integers(0, 3),
    pieces,
)
fields = st.sampled_from(
    [
        "id",
        "type",
        "key",
        "value",
        "expires",
        "confidence",
        "history",
        "timestamp",
        "other",
    ]
)
records = st.lists(
    st.dictionaries(fields, json_values).map({"key": "k", "value": 1}.__or__),
    max_size=3,
).map(json.dumps)


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_same_facts_with_a_note(how):
    reading = read_facts(SAVED_AS[how])
    assert reading.facts == read_facts(CLEAN.encode()).facts
    is_clean = how in ("BOM", "UTF-16 and CRLF")
    assert (len(reading.facts), not (reading.tidied or reading.doubt)) == (3, is_clean)


@pytest.mark.parametrize("text", REFUSED, ids=REFUSED.values())
def test_what_is_broken_or_ambiguous_is_refused_by_cause_and_place(text):
    with pytest.raises(LabError) as refusal:
        read_facts(text.encode())
    assert REFUSED[text] in str(refusal.value)


def test_the_error_points_at_the_place():
    with pytest.raises(JsonError) as refusal:
        parse('{\n  "name": Bo\n}')
    assert refusal.value.pointer == '  "name": Bo\n          ^'


def test_any_bytes_give_facts_or_a_clear_refusal():
    def opens(data):
        try:
            written = file_text(read_facts(data).facts)
        except LabError as refusal:
            assert str(refusal).startswith(("Line ", "It has bytes"))  # noqa: PT017
            return False
        assert file_text(read_facts(written.encode()).facts) == written
        return True

    texts = st.lists(pieces).map("".join) | damaged | records
    some_open_and_some_are_refused(st.binary() | texts.map(str.encode), opens, 600)


@given(json_values, st.booleans())
def test_strict_json_is_read_as_json_reads_it(value, escaped):
    assert parse(json.dumps([value], ensure_ascii=escaped)) == ([value], [])


@given(
    st.text("£€½°…é“”名😀 a1{", min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_is_never_mistaken_for_windows_text(text, encoding):
    assert decode(text.encode(encoding))[0] == text


def test_utf_16_with_no_mark_is_read():
    assert read_facts(CLEAN.encode("utf-16-be")) == read_facts(CLEAN.encode())


def test_anything_a_student_adds_reaches_the_model():
    record = {"key": "diet", "value": "vegan", "since": 2019}
    added = {
        "version": 1,
        "facts": [record],
        "age": 0,
        "cars": ["Kia", "Fiat"],
        "boss": {"name": "Al"},
    }
    assert [fact.line for fact in facts_of(added)] == [
        "age: 0",
        "cars: Kia",
        "cars: Fiat",
        'boss: {"name": "Al"}',
        "diet: vegan (since: 2019)",
    ]


def test_a_broken_file_is_reported_and_never_overwritten(store):
    chat = chat_with(store=store)
    say(chat, "I live in Ghent.")
    store.place.path.write_bytes(broken := store.raw().rstrip()[:-1])
    with pytest.raises(LabError, match=r"Line \d+"):
        say(chat, "I'm Yusuf")
    assert store.raw() == broken


def test_two_tabs_each_add_a_fact(store):
    first, second = chat_with(store=store), chat_with(store=FactFile(store.place.path))
    first.use(caller=Caller(on_progress=lambda _: say(second, "I live in Oslo.")))
    first.send("My name is Bo.")
    assert lines(store) == ["city: Oslo", "name: Bo"]


def test_a_full_disk_keeps_the_file_and_the_turn_and_says_so(store, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    chat = chat_with(store=store)
    say(chat, "My name is Bo.")
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in say(chat, "I live in Oslo.").learned.warning
    assert (lines(FactFile(store.place.path)), len(chat.history.transcript)) == (
        ["name: Bo"],
        2,
    )


def test_a_store_is_never_written_past_what_can_be_read_back(store):
    deep = read_facts(b'{"a":' * 32 + b"1" + b"}" * 32).facts
    with pytest.raises(LabError, match="32 levels"):
        store.update(lambda _: deep)
    assert not store.place.path.exists()


WRITER = """
import itertools, pathlib, sys, time
from memory.long_term.facts import new_fact, utc_now
from memory.long_term.file.fact_file import FactFile
store = FactFile(pathlib.Path(sys.argv[1]))
for n in itertools.count():
    value = f"{sys.argv[2]}-{n}"
    store.update(lambda facts: (*facts, new_fact("note", value, "test", utc_now())))
    print(value, flush=True)
    time.sleep(0.003)  # Lets the other writer have the lock.
"""


def test_killing_writers_at_random_moments_never_loses_a_saved_fact(store):
    moments, saved = random.Random(7), set()
    for round in range(12):
        commands = [
            [sys.executable, "-c", WRITER, store.place.path, f"{round}{name}"]
            for name in "ab"
        ]
        writers = [
            subprocess.Popen(c, stdout=subprocess.PIPE, text=True, cwd=ROOT)
            for c in commands
        ]
        for writer in writers:
            saved.add(writer.stdout.readline().strip())
            time.sleep(moments.uniform(0, 0.05))
            writer.kill()
        for writer in writers:
            with writer:
                saved.update(
                    line.strip() for line in writer.stdout if line.endswith("\n")
                )
        assert saved <= {fact.value for fact in FactFile(store.place.path).load()}


@pytest.mark.parametrize("step", ["replace", "open"])
def test_a_file_that_windows_holds_for_a_moment_is_waited_for(
    tmp_path, monkeypatch, step
):
    real, refusals = getattr(Path, step), [PermissionError(13, "Access is denied")] * 3

    def held(*arguments, **more):
        if refusals:
            raise refusals.pop()
        return real(*arguments, **more)

    monkeypatch.setattr(Path, step, held)
    disk = OnDisk(tmp_path / "memory.json")
    disk.write(b"{}")
    assert (disk.read(), refusals) == (b"{}", [])


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            '{"results": [{"id": "1", "memory": "Keeps bees", "hash": "f"}]}',
            ["Keeps bees"],
        ),
        ('[{"memory": "Keeps bees"}, {"memory": "Rows"}]', ["Keeps bees", "Rows"]),
        (
            '{"type": "entity", "name": "Bo", "entityType": "cat", "observations": ["Naps"]}\n'
            '{"type": "relation", "from": "Al", "to": "Bo", "relationType": "looks_after"}\n',
            ["Bo (cat): Naps", "Al looks after Bo"],
        ),
        (
            '{"name": "default_user", "entityType": "person", "observations": ["Rows"]}',
            ["default_user (person, the user in this chat): Rows"],
        ),
        (
            '{"key": "a", "value": 1}\r\n\r\n{"key": "b", "value": 2}',
            ["The user's a is 1.", "The user's b is 2."],
        ),
        (
            '{"version": "1.0", "facts": [{"key": "a", "value": 1}]}',
            ["The user's a is 1."],
        ),
    ],
)
def test_other_products_files_are_read(text, sentences):
    assert [as_sentence(fact) for fact in read_facts(text.encode()).facts] == sentences


def test_an_object_too_large_to_send_is_split_and_a_key_in_two_cases_is_refused():
    nested = {"me": {"name": "Bo", "work": {"job": "baker", "diary": "x" * 900}}}
    keys = [fact.key for fact in read_facts(json.dumps(nested).encode()).facts]
    assert keys == ["name", "work_job", "work_diary"]
    with pytest.raises(LabError, match=r"Line 2.*same key"):
        read_facts(b'{"City": "Ghent",\n"city": "Porto"}')


def test_a_damaged_item_of_mem0s_export_is_refused_by_its_line():
    with pytest.raises(LabError, match="Line 3"):
        read_facts(b'{"results": [\n{"memory": "Has a cat"},\n{"memory": null}]}')
