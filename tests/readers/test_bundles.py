"""E-mail and zips: several documents in one file."""

import struct
import zipfile
import zlib
from email.message import EmailMessage

import pytest
from hwpx.hwp5.cfb import build_compound_file

from pipeline.errors import ReadError
from pipeline.readers import limits
from tests.readers.files import lines, pdf, placed, texts, zipped


def message(subject, body, day=4, **options):
    made = EmailMessage()
    made["From"], made["To"], made["Subject"] = "총무팀 <office@a.test>", "all@a.test", subject
    made["Date"] = f"{day} Mar 2025 09:30:00 +0900"
    made.set_content(body, **options)
    return made


def test_a_message_gives_its_sender_date_and_attachments(read):
    made = message("Rates", "The rate is 30 60.")
    made.add_alternative("<p>The rate is <s>30</s> 60.", "html")
    made.add_attachment(pdf(lines("Kayaks cost 34.")), "application", "pdf", filename="rates.pdf")
    made.add_attachment(b"MZ", "application", "octet-stream", filename="tool.exe")
    made.add_attachment(message("Earlier", "It was 27."))
    found = read("a.eml", made.as_bytes())
    assert (found.title, found.date) == ("Rates", "2025-03-04")
    assert placed(found)[:3] == [
        ("header", "From: 총무팀 <office@a.test>\nTo: all@a.test\nDate: 2025-03-04 09:30 +0900\nSubject: Rates"),
        ("body", "The rate is 60."),
        ("rates.pdf, page 1", "Kayaks cost 34."),
    ]
    assert placed(found)[-1] == ("message.eml, body", "It was 27.")
    assert (found.blocks[2].heading, found.blocks[2].page) == ("Rates › 총무팀, 2025-03-04 › rates.pdf", None)
    assert found.warnings == ["Left out: struck-out text.", "Left out: 1 unsupported file (.exe)."]


def test_a_mailbox_places_each_message_and_tells_quoted_text_apart(read):
    messages = [
        message("회의", "회의는 3시입니다.", charset="euc-kr", cte="base64"),
        message("Re", "No, at 4.\n\n> At 3?", day=6),
    ]
    found = read(
        "a.mbox", b"".join(b"From office Tue Mar  4 09:30:00 2025\n" + each.as_bytes() + b"\n" for each in messages)
    )
    assert ("message 1, body", "회의는 3시입니다.") in placed(found)
    assert [(block.heading, block.text) for block in found.blocks[-2:]] == [
        ("Re › 총무팀, 2025-03-06", "No, at 4."),
        ("Re › Quoted text", "At 3?"),
    ]
    assert found.date == "2025-03-06"


def test_an_outlook_message_is_read(read):
    def storage(folder, header, strings, fixed=b"", data=None):
        values = {f"{key:04X}001F": text.encode("utf-16-le") for key, text in strings.items()}
        values |= {"37010102": data} if data else {}
        listed = b"".join(struct.pack("<IIII", int(key, 16), 6, len(value), 0) for key, value in values.items())
        streams = [(f"{folder}__substg1.0_{key}", value) for key, value in values.items()]
        return [*streams, (f"{folder}__properties_version1.0", header + listed + fixed)]

    strings = {0x1A: "IPM.Note", 0x37: "Rates", 0x1000: "요금은 60입니다.", 0xC1A: "Office", 0xC1F: "office@a.test"}
    by_value = struct.pack("<IIII", 0x37050003, 6, 1, 0)
    streams = storage("", struct.pack("<8xIIII8x", 0, 1, 0, 1), strings)
    streams += storage("__attach_version1.0_#00000000/", bytes(8), {0x3707: "note.txt"}, by_value, b"Bring a towel.")
    found = read("a.msg", build_compound_file(streams))
    assert "office@a.test" in texts(found)[0]
    assert (found.title, placed(found)[1:]) == (
        "Rates",
        [("body", "요금은 60입니다."), ("note.txt, paragraph 1", "Bring a towel.")],
    )


def test_a_zip_gives_each_document_under_its_name_and_names_the_rest(read):
    table = "Part,Price\nFan,68\n"
    parts = {
        "hr/휴가.md": "# Leave\n27 days.",
        "a.csv": table,
        "b.csv": table,
        "bad.pdf": "text",
        "x.mp4": "",
        "y.mp4": "",
    }
    parts |= {"inner.zip": zipped({"deep.txt": "Deep."}), "__MACOSX/a.csv": "x", "env/pyvenv.cfg": "", "env/a.txt": "x"}
    found = read("all.zip", zipped(parts))
    assert [(block.location, block.heading) for block in found.blocks] == [
        *(("a.csv, row 2", "a.csv"), ("b.csv, row 2", "b.csv")),
        *[("hr/휴가.md, Leave", "hr/휴가.md › Leave")] * 2,
    ]
    assert found.blocks[0].row["table"] != found.blocks[1].row["table"]
    damaged, nested, others = found.warnings
    assert damaged.startswith("bad.pdf was not read. The file is damaged")
    assert nested.startswith("inner.zip was not read")
    assert others == "Left out: 2 unsupported files (.mp4)."


@pytest.mark.parametrize(("spelt", "encoding"), [("연차 휴가 규정.txt", "cp949"), ("Größe für Männer.txt", "cp850")])
def test_a_zip_from_windows_keeps_its_names(read, spelt, encoding):
    name = spelt.encode(encoding)
    data = zipped({"x" * len(name): "15일"}).replace(b"x" * len(name), name)
    assert read("a.zip", data).blocks[0].heading == spelt


def test_a_zip_may_give_each_name_in_unicode_too(read):
    """As WinRAR's do. Python uses that name from 3.12 on."""
    spelt = "연차 휴가 규정.txt"
    name = spelt.encode("cp949")
    part = zipfile.ZipInfo("x" * len(name))
    part.extra = struct.pack("<HHBL", 0x7075, 5 + len(spelt.encode()), 1, zlib.crc32(name)) + spelt.encode()
    assert read("a.zip", zipped({part: "15일"}).replace(b"x" * len(name), name)).blocks[0].heading == spelt


def test_a_zips_documents_share_the_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 15)
    with pytest.raises(ReadError, match="15 characters"):
        read("a.zip", zipped({"a.txt": "Ten chars.", "b.txt": "Ten chars."}))


def test_a_damaged_member_costs_only_itself(read):
    data = bytearray(zipped({"a.txt": "Line after line. " * 99, "b.txt": "Whole."}))
    data[35:45] = b"\xff" * 10
    found = read("a.zip", bytes(data))
    assert texts(found) == ["Whole."]
    assert found.warnings[0].startswith("a.txt was not read. The file is damaged")


def test_a_member_under_a_zip_password_costs_only_itself(read):
    data = bytearray(zipped({"a.txt": "Line after line, and more.", "b.txt": "Open."}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    found = read("a.zip", bytes(data))
    assert (texts(found), found.locked) == (["Open."], ["a.txt"])
    assert "protected by a password" in found.warnings[0]


def test_each_member_has_its_own_date(read):
    parts = {zipfile.ZipInfo("a.txt", (2024, 5, 6, 0, 0, 0)): "Old.", "b.md": "---\ndate: 2025-01-02\n---\nNew."}
    assert [block.date for block in read("a.zip", zipped(parts)).blocks] == ["2024-05-06", "2025-01-02"]
