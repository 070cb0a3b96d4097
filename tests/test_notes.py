from collections import defaultdict
from string import Formatter

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from pipeline.notes import LOCALE, note, say, translations


def _fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_note_has_its_korean_with_the_same_values_and_none_is_left_over():
    found = [each[2] for each in extract_from_dir(LOCALE.parent, keywords={"note": None, "_": None, "counted": (1, 2)})]
    keys = {key for each in found for key in ([each] if isinstance(each, str) else each)}
    korean = translations("ko")
    assert keys == korean.keys()
    assert [key for key in keys if _fields(key) != _fields(korean[key])] == []


def test_no_message_has_two_translations():
    korean = defaultdict(set)
    for path in (LOCALE / "ko").glob("*.po"):
        for entry in path.read_text(encoding="utf-8").split("\n\n"):  # one by one, or Babel would drop a repeat
            for each in filter(lambda each: each.id, read_po(entry.splitlines(), locale="ko")):
                for key in each.id if each.pluralizable else [each.id]:
                    korean[key].add(each.string[0] if each.pluralizable else each.string)
    assert korean.keys() == translations("ko").keys()
    assert {key: said for key, said in korean.items() if len(said) > 1} == {}


def test_a_value_is_never_read_as_a_pattern():
    assert say(note("In {name}: {why}", name="{why}.pdf", why=note("{n} rows", n=3))) == "In {why}.pdf: 3 rows"
