"""Plain text, Markdown, JSON and XML, in the encodings that programs write."""

import random

import pytest

from pipeline.errors import ReadError
from pipeline.readers.text.decoding import ENCODINGS, decode, known_encoding
from tests.readers.files import placed, records, texts

KOREAN = "보증 기간은 24개월입니다. 똠방각하 영수증을 보관하세요."
ENGLISH = "Submit expense claims within 30 days of the purchase, with a receipt for each item. " * 12


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, KOREAN) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949")),
        *(("cp949", text) for text in ("안녕", "황재호,12", "회의실: 3층", ENGLISH + KOREAN)),
        ("cp932", "保証期間は二十四か月です。領収書を保管してください。"),
        *(("cp1252", text) for text in ("café", "Price: €5", "£20 per night", "It’s “fine” – ok", "Viele Grüße")),
        *(("cp1252", ENGLISH + text) for text in ("créé le 3 mars", "Fundação", "§§ 206-207", "21 µg at 6°C")),
        ("cp949", ENGLISH + "커피샾 downtown"),
        ("iso2022_kr", "보증 기간"),
        ("iso2022_jp", "保証期間は24ヶ月です。"),
        *((encoding, ENGLISH.strip()) for encoding in ("utf-16-le", "utf-16-be")),
        ("utf-16", "a"),
        ("utf-8", "é"),
    ],
    ids=lambda value: ascii(value[-12:]),
)
def test_text_reads_the_same_in_any_usual_encoding(read, encoding, text):
    assert read("note.txt", text.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp949", ["김민수", "총무팀", "서울", "담당: 이영희", "회의실은 3층입니다."]),
        ("cp1252", ["café", "£20", "€5", "it’s", "“fine”", "–", "naïve", "Müller", "25°C", "½", "©", "m²", "5 µg"]),
    ],
)
def test_english_with_a_few_other_words_reads_as_it_was_written(encoding, words):
    chance = random.Random(1)
    for _ in range(40):
        parts = (ENGLISH * chance.choice([1, 10])).split()
        for word in chance.sample(words, chance.randint(1, 3)):
            parts.insert(chance.randrange(len(parts)), word)
        text = " ".join(parts)
        assert decode(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("The café’s crème.\n".encode() * 3 + b"Caf\xe9 shuts.", 4),
        (b"Caf\xe9 shuts.\n" + ENGLISH.encode() + "It is £250.".encode(), 1),
        (KOREAN.encode() + b"\n\xa0" + KOREAN.encode(), 2),
        (b"\xef\xbb\xbf" + ENGLISH.encode() + b"\nCaf\xe9 shuts.", 2),
    ],
    ids=["a stray byte", "one before the rest", "one in Korean", "one after a mark"],
)
def test_utf_8_with_a_stray_byte_is_refused_with_its_line(read, data, line):
    with pytest.raises(ReadError, match=f"Line {line} holds a character that is not UTF-8"):
        read("note.txt", data)


def test_each_encoding_on_offer_goes_by_the_name_that_is_stored():
    assert [known_encoding(each) for each in ENCODINGS] == list(ENCODINGS)


def test_only_an_encoding_that_is_not_unicode_is_named(read):
    assert read("a.csv", "Drug,Dose\nA,21 µg".encode("cp1252")).warnings == [
        "Read as Windows-1252 (Western European). If letters look wrong, choose another encoding."
    ]
    assert read("a.txt", "21 µg").warnings == read("a.txt", "21 µg".encode("utf-16")).warnings == []
    assert read("a.txt", ENGLISH).warnings == []


@pytest.mark.parametrize(
    ("name", "page"),
    [("a.html", '<meta charset="koi8-r"><p>{}'), ("a.xml", '<?xml version="1.0" encoding="koi8-r"?><a>{}</a>')],
)
def test_markup_may_name_its_own_encoding(read, name, page):
    assert read(name, page.format("Гарантия").encode("koi8-r")).text.endswith("Гарантия")


def test_utf_8_is_read_as_such_whatever_the_file_declares(read):
    page = f'<?xml version="1.0" encoding="windows-1251"?><a>{KOREAN * 5}</a>'
    assert read("a.xml", page).text == f"a: {KOREAN * 5}"


def test_a_log_is_read_past_the_zero_bytes_of_a_crash(read):
    assert texts(read("run.log", "Started.\n" + "\0" * 400 + "\nRestarted.")) == ["Started.", "Restarted."]


def test_xml_may_use_the_entities_of_html(read):
    assert (
        read("a.xml", '<!DOCTYPE a SYSTEM "a.dtd"><a>&ldquo;10<sup>6</sup>&rdquo; &amp; <![CDATA[&nbsp;]]></a>').text
        == "a: “10^6” & &nbsp;"
    )


@pytest.mark.parametrize("name", ["run.log", "run.txt"])
def test_decomposed_hangul_and_terminal_colours_become_plain_text(read, name):
    assert read(name, "\x1b[32m\u1112\u1161\u11ab\x1b[0m done").text == "한 done"


def test_wrapped_lines_are_joined_but_lists_and_fields_are_not(read):
    found = read(
        "memo.txt",
        "Leave\r\n=====\r\nEmployees receive twenty-seven days of paid\r\nleave each year.\r\n\r\n"
        "- one\r\n- two\r\n\r\nFrom: Sales\r\nTo: Support\r\n",
    )
    assert texts(found)[1:] == [
        "Employees receive twenty-seven days of paid leave each year.",
        *("- one", "- two", "From: Sales", "To: Support"),
    ]
    assert {block.location for block in found.blocks} == {found.title} == {"Leave"}


def test_text_without_headings_is_placed_by_paragraph(read):
    found = read("notes.txt", "\n\n".join(f"Note {number}." for number in range(1, 12)))
    assert placed(found)[9:] == [("paragraphs 1-10", "Note 10."), ("paragraph 11", "Note 11.")]


@pytest.mark.parametrize(("newline", "space"), [("\n", " "), ("\r\n", " "), ("\r", " "), ("\n", "\xa0")])
def test_markdown_reads_as_it_is_rendered(read, newline, space):
    markup = (
        "---\ndate: 2025-03-04\n---\n# Guide\n\nIt costs **$5** to\n[order](https://shop.test/a).\n\n"
        "## Parts\n\n| Part | Price |\n|---|---|\n| Fan | 68 |\n\n3. Third\n"
    )
    found = read("guide.md", markup.replace("\n", newline).replace(" ", space))
    assert (found.title, found.date) == ("Guide", "2025-03-04")
    assert placed(found) == [
        ("Guide", "Guide"),
        ("Guide", "It costs $5 to order (https://shop.test/a)."),
        ("Parts", "Parts"),
        ("Parts, table 1, row 1", "Part: Fan | Price: 68"),
        ("Parts", "3. Third"),
    ]


@pytest.mark.parametrize("text", ["2*3*4 is 24", "call __init__ first", "a List<String> value", "see [4](KNA) here"])
def test_what_only_looks_like_markdown_is_kept(read, text):
    assert read("note.md", text).text == text


def test_json_records_are_rows_and_other_values_are_named(read):
    found = read("shop.json", '{"shop": "Fernlight", "parts": [{"name": "Fan", "price": {"eur": 68.50}}]}')
    assert texts(found) == ["shop: Fernlight", "name: Fan | price eur: 68.50"]
    assert found.blocks[1].location == "parts, table 1, row 1"


def test_json_lines_and_xml_give_the_same_rows(read):
    from_json = read("parts.jsonl", '{"id": 1, "name": "필터"}\n\n{"id": 2, "name": "Fan"}\n')
    xml = '<?xml version="1.0" encoding="UTF-16"?>'
    xml += '<parts><p id="1"><name>필터</name></p><p id="2"><name>Fan</name></p></parts>'
    expected = [{"id": "1", "name": "필터"}, {"id": "2", "name": "Fan"}]
    assert records(from_json) == records(read("parts.xml", xml.encode("utf-16"))) == expected


def test_xml_does_not_read_other_files(read, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    with pytest.raises(ReadError, match="not valid XML"):
        read("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><a>&e;</a>')


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n\n", "no text"),
        ("a.txt", bytes(range(32)) * 50, "binary"),
        ("a.json", '{"a": 1,\n}', "not valid JSON at line 2"),
        ("a.xml", "<a><b></a>", "not valid XML.*line 1"),
        ("a.pages", "text", "Save the file as DOCX"),
        ("a.exe", "text", "not supported"),
        *(
            (f"a.{kind}", "text", f"not a .{kind} file")
            for kind in ("pdf", "docx", "pptx", "xlsx", "epub", "hwp", "png")
        ),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_an_unreadable_file_names_the_cause(read, name, content, cause):
    with pytest.raises(ReadError, match=cause):
        read(name, content)


def test_headings_in_a_list_stay_under_the_heading_above_it(read):
    found = read(
        "notes.md", "## Causes\n\n1. ## Heat\n\n   It swells.\n\n2. ## Damp\n\n   It rots.\n\n## Cures\n\nOil."
    )
    assert [each.heading for each in found.blocks if each.kind != "heading"] == [
        "Causes › 1. Heat",
        "Causes › 2. Damp",
        "Cures",
    ]
