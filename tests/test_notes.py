from string import Formatter

from babel.messages.extract import extract_from_dir

from pipeline.notes import LOCALE, note, say, translations


def _fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_note_has_its_korean_with_the_same_values_and_none_is_left_over():
    found = [each[2] for each in extract_from_dir(LOCALE.parent, keywords={"note": None, "_": None, "counted": (1, 2)})]
    keys = {key for each in found for key in ([each] if isinstance(each, str) else each)}
    korean = translations("ko")
    assert keys == korean.keys()
    assert [key for key in keys if _fields(key) != _fields(korean[key])] == []


def test_a_value_is_never_read_as_a_pattern():
    assert say(note("In {name}: {why}", name="{why}.pdf", why=note("{n} rows", n=3))) == "In {why}.pdf: 3 rows"
