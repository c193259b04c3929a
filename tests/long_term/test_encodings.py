"""A file that is not clean UTF-8 is read as well as it can be, and is never lost."""

import pytest

from memory.activities.course.loading import load_lessons
from memory.config import load_config
from memory.errors import LabError
from memory.labs.replay.loading import conversations_in
from memory.long_term.file.fact_file import FactFile
from memory.text.decoding import decode
from tests.support.fakes import chat_with, lines, say

TEXTS = {
    "cp1251": "Мой брат работает на заводе в Самаре",
    "cp1250": "Moja córka ćwiczy grę na skrzypcach w Gdańsku",
    "cp932": "毎朝、駅まで歩いて電車に乗ります",
    "gb18030": "我的姐姐在北京的一家银行工作",
    "cp949": "저는 주말마다 도서관에서 책을 읽습니다",
    "cp1252": "Mon frère habite à Besançon",
}


@pytest.mark.parametrize(("encoding", "text"), TEXTS.items())
def test_a_code_page_is_read_named_and_shown(encoding, text):
    file = decode(f'{{\n"note": "{text}"}}'.encode(encoding))
    assert text in file.text
    assert f"read as {encoding} (" in file.doubt
    assert "Line 2 then says" in file.doubt
    assert text[:15] in file.doubt


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_needs_no_check(encoding):
    text, _, doubt = decode("Zoë\r\n".encode(encoding))
    assert (text, doubt) == ("Zoë\n", "")


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_one_bad_byte_is_marked_and_the_original_stays(store, mark):
    data = mark + '{"name": "Zoë",\n"note": "it?s"}'.encode().replace(b"?", b"\x92")
    store.place.path.parent.mkdir()
    store.place.path.write_bytes(data)
    assert "damaged byte" in store.read().doubt
    assert "Line 2" in store.read().doubt
    say(chat_with(store=store), "I live in Oslo.")
    assert lines(store) == ["name: Zoë", "note: it\ufffds", "city: Oslo"]
    assert store.place.read("original") == data


def test_a_page_saves_nothing_until_the_reading_is_checked(tmp_path):
    data = f'{{"note": "{TEXTS["cp1251"]}"}}'.encode("cp1251")
    (path := tmp_path / "memory.json").write_bytes(data)
    store = FactFile(path, asks_first=True)
    with pytest.raises(LabError, match="until you have checked it"):
        store.update(lambda _: ())
    assert path.read_bytes() == data
    store.convert()
    assert TEXTS["cp1251"] in path.read_text("utf-8")
    assert (store.read().doubt, store.place.read("original")) == ("", data)


def test_replay_a_lesson_and_the_settings_name_the_encoding(tmp_path, caplog):
    text = TEXTS["cp1251"]
    (choice,) = conversations_in(f"User: {text}\nAssistant: Да.".encode("cp1251"))
    assert f"cp1251 (Cyrillic). Line 1 then says: “User: {text}”" in choice.read().doubt

    (tmp_path / "lessons").mkdir()
    lesson = f'title = "{text}"\n[[cell]]\ntitle = "One"'
    (tmp_path / "lessons" / "own.toml").write_bytes(lesson.encode("cp1251"))
    lessons, (remark,) = load_lessons(tmp_path)
    assert (lessons["own"].title, "cp1251" in remark) == (text, True)

    (tmp_path / ".env").write_bytes(f"JOIN_CODE=hush # {text}".encode("cp1251"))
    load_config()
    assert "Read as cp1251, it has “Мой брат" in caplog.text
    assert "hush" not in caplog.text
