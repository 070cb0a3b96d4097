"""Mail as programs really write it: malformed, in any encoding, deleted, and quoting older mail."""

import datetime
import struct

import compressed_rtf
import pytest
from hwpx.hwp5.cfb import build_compound_file

from pipeline.readers.dates import written_dates
from tests.readers.files import placed, texts

SENT = "Date: Wed, 9 Apr 2025 15:30:00 +0900\n"


def mail(body, headers=""):
    head = f"{headers}From: Office <office@a.test>\nSubject: Rent\n" + SENT * ("Date:" not in headers)
    return f"{head}\n".encode("latin-1") + (body if isinstance(body, bytes) else body.encode())


def mailbox(*messages):
    return b"".join(b"From - Wed Apr  9 15:30:00 2025\n" + each + b"\n\n" for each in messages)


def bodies(extraction):
    return [block.text for block in extraction.blocks if block.location.endswith("body") and block.kind != "aside"]


def block_with(extraction, words):
    return next(block for block in extraction.blocks if words in block.text)


def in_seoul(block):
    seoul = datetime.timezone(datetime.timedelta(hours=9))
    return f"{datetime.datetime.fromisoformat(block.date).astimezone(seoul):%m-%d %H:%M}"


@pytest.mark.parametrize(
    "header",
    [
        *("To: undisclosed-recipients:;;", "To: a@", "Cc: Nobody:; <a@a.test>", "To: =?utf-8?q?A=0AB?= <a@a.test>"),
        *("To: =?utf-8?b?!?= <a@a.test>", "Date: never", "Content-Type: text/plain; charset=nonsense"),
        "Content-Type: multipart/mixed; boundary=lost",
    ],
)
def test_an_odd_header_costs_nothing(read, header):
    found = read("a.mbox", mailbox(mail("One."), mail("Two.", f"{header}\n"), mail("Three.")))
    assert (bodies(found), found.warnings) == (["One.", "Two.", "Three."], [])


def test_a_message_that_cannot_be_read_costs_only_itself_and_is_named(read):
    deep = mail("<div>" * 3000, "Content-Type: text/html\n")
    found = read("a.mbox", mailbox(mail("One."), b"\0\1\2", deep, mail("Four.")))
    assert bodies(found) == ["One.", "Four."]
    assert [each.partition(" was not read")[0] for each in found.warnings] == ["message 2", "message 3"]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("escape", ["", ">"])
def test_a_line_that_starts_with_from_stays_in_its_message(read, escape, newline):
    data = mailbox(mail(f"Hello.\n\n{escape}From Monday at 9:00 it is 950.\nNote: bring cash"), mail("Two."))
    block = block_with(found := read("a.mbox", data.replace(b"\n", newline)), "Monday")
    assert (block.text[:11], block.location, block.heading) == (
        "From Monday",
        "message 1, body",
        "Rent › Office, 2025-04-09",
    )
    assert placed(found)[-1] == ("message 2, body", "Two.")


@pytest.mark.parametrize(
    "mark", ["X-Mozilla-Status: 0009", "X-Mozilla-Status2: 00200000", "X-Status: AD", "X-Gmail-Labels: Opened,Trash"]
)
def test_a_deleted_message_is_left_out(read, mark):
    found = read("a.mbox", mailbox(mail("It is 900.", f"{mark}\n"), mail("It is 950.", "X-Mozilla-Status: 0001\n")))
    assert (bodies(found), found.warnings) == (["It is 950."], ["Left out: a deleted message (1)."])


@pytest.mark.parametrize(
    ("text", "encoding", "charset"),
    [
        *(("£250 for José", "utf-8", "us-ascii"), ("£250 for José", "cp1252", "utf-8"), ("Viele Grüße", "cp1252", "")),
        *(
            ("커피샾 안내", "cp949", "ks_c_5601-1987"),
            ("회의 일정 안내", "cp949", ""),
            ("Гарантия", "koi8-r", "koi8-r"),
        ),
        ("保証期間", "iso2022_jp", "iso-2022-jp"),
    ],
)
def test_a_subject_and_a_body_read_as_written_whatever_they_declare(read, text, encoding, charset):
    raw = text.encode(encoding)
    words = "".join(f"={byte:02X}" for byte in raw)
    for subject in (raw, f"=?{charset or 'unknown-8bit'}?Q?{words}?=".encode()):
        found = read(
            "a.eml", b"Subject: %b\nContent-Type: text/plain; charset=%b\n\n%b" % (subject, charset.encode(), raw)
        )
        assert (found.title, bodies(found)) == (text, [text])


def test_a_body_in_mixed_encodings_is_read_and_its_damage_named(read):
    found = read("a.mbox", mailbox(mail("It is £250.".encode() + b" Caf\xe9."), mail("Two.")))
    assert bodies(found) == ["It is £250. Caf\ufffd.", "Two."]
    assert found.warnings == ["Some characters of “Rent” could not be read, and show as \ufffd."]


def test_the_plain_part_stands_in_for_empty_html(read):
    parts = "--B\nContent-Type: text/plain\n\nIt is 250.\n--B\nContent-Type: text/html\n\n<html></html>\n--B--"
    assert bodies(read("a.eml", mail(parts, "Content-Type: multipart/alternative; boundary=B\n"))) == ["It is 250."]


def test_a_text_before_an_enclosed_one_is_the_body_and_neither_is_lost(read):
    forms = "--C\nContent-Type: text/plain\n\nIt is 250.\n--C\nContent-Type: text/html\n\n<p>It is 250.\n--C--"
    parts = f"--B\n\nNot delivered.\n--B\nContent-Type: multipart/alternative; boundary=C\n\n{forms}\n--B--"
    found = read("a.eml", mail(parts, "Content-Type: multipart/mixed; boundary=B\n"))
    assert placed(found)[1:] == [("body", "Not delivered."), ("text.txt, paragraph 1", "It is 250.")]


def test_an_attachment_has_its_korean_name_and_its_messages_date(read):
    part = "--B\nContent-Disposition: attachment; filename*=euc-kr''%C4%BF%C7%C7%98%DE.txt\n\nBring cash.\n--B--"
    found = read("a.eml", mail(part, "Content-Type: multipart/mixed; boundary=B\n"))
    assert (found.blocks[-1].location, in_seoul(found.blocks[-1])) == ("커피샾.txt, paragraph 1", "04-09 15:30")


OLD = "It is in the Maple Room."
HEADER = "From: Stores <s@a.test>\nSent: Monday, April 7, 2025 2:10 PM\nTo: Office\nSubject: Room"


@pytest.mark.parametrize(
    ("kind", "quotation"),
    [
        ("plain", f"On Mon, 7 Apr 2025 at 14:10, Stores <s@a.test> wrote:\n> {OLD}"),
        ("plain", f"On 4/7/25 2:10 PM, Stores wrote:\n\n> {OLD}"),
        ("plain", f"2025년 4월 7일 (월) 오후 2:10, Stores <s@a.test>님이 작성:\n\n> {OLD}"),
        ("plain", f"-----Original Message-----\n{HEADER}\n\n{OLD}"),
        ("plain", f"________________________________\n{HEADER}\n\n{OLD}"),
        ("plain", f"보낸 사람: Stores\n보낸 날짜: 2025년 4월 7일 월요일 오후 2:10\n제목: 방\n\n{OLD}"),
        (
            "html",
            f"<div>On Mon, Apr 7, 2025 at 2:10\u202fPM Stores &lt;s@a.test&gt; wrote:</div>"
            f"<blockquote>{OLD}</blockquote>",
        ),
        (
            "html",
            f'<blockquote type="cite"><div>On 7 Apr 2025, at 14:10, Stores &lt;s@a.test&gt; wrote:</div>'
            f"{OLD}</blockquote>",
        ),
        ("html", f"<br>On 7 Apr 2025 14:10, Stores wrote:<br>&gt; {OLD}"),
        ("html", "<br>" + HEADER.replace("<", "&lt;").replace("\n", "<br>") + f"<p>{OLD}"),
    ],
)
def test_quoted_mail_has_its_own_sender_and_date(read, kind, quotation):
    found = read("a.eml", mail(f"It has moved to the Cedar Room.\n\n{quotation}", f"Content-Type: text/{kind}\n"))
    reply, older = block_with(found, "Cedar"), block_with(found, "Maple")
    assert (reply.heading, in_seoul(reply)) == ("Rent › Office, 2025-04-09", "04-09 15:30")
    assert (older.heading, in_seoul(older)) == ("Rent › Quoted text, Stores, 2025-04-07", "04-07 14:10")


def test_each_level_of_quotation_is_older_even_without_a_date(read):
    found = read("a.eml", mail("> > First.\n> Second.\n\nThird.\n\n> Second again.\n\nThird again."))
    first, second, third, second_again, third_again = (block.date for block in found.blocks[1:])
    assert first < second == second_again < third == third_again


def test_a_quoted_clock_that_runs_ahead_does_not_make_the_quotation_newer(read):
    found = read("a.eml", mail(f"No.\n\nOn 9 Apr 2025 at 23:10, Stores wrote:\n> {OLD}"))
    assert block_with(found, "Maple").date < block_with(found, "No.").date


def test_a_timetable_or_an_indented_paragraph_is_no_quotation(read):
    plain = read("a.eml", mail("Your train:\n\nFrom: Leeds\nTo: York\nDate: 3 April 2025\n\nBe early."))
    indented = mail('<blockquote style="margin:0 0 0 40px;border:none">Be early.', "Content-Type: text/html\n")
    assert {block.heading for each in (plain, read("a.eml", indented)) for block in each.blocks} == {
        "Rent › Office, 2025-04-09"
    }


def test_messages_sort_by_their_moments_and_a_quotation_cannot_revive_an_old_one(read):
    first = mail("The rent is 900 a month.", "Date: 1 Apr 2025 17:00 +0900\n")
    second = mail("The rent is 950 a month.", "Date: 1 Apr 2025 09:00 +0000\n")
    found = read("a.mbox", mailbox(mail("Thanks.\n\n> The rent is 900\n> a month."), second, first))
    assert bodies(found) == ["Thanks.", "The rent is 950 a month.", "The rent is 900 a month."]
    assert block_with(found, "is 900").date == found.blocks[-1].date < block_with(found, "950").date


def test_a_date_in_figures_may_be_meant_either_way_round():
    assert [str(each.date()) for each in written_dates("03/04/2025")] == ["2025-03-04", "2025-04-03"]
    assert [str(each) for each in written_dates("13.04.2025 12:05 am")] == ["2025-04-13 00:05:00"]


def folder(path, header, values):
    """Of an Outlook message. A value is a number, text, or bytes under the property's whole name."""
    numbers = b"".join(struct.pack("<HHIQ", 3, key, 6, value) for key, value in values.items() if type(value) is int)
    streams = {f"{key:04X}001F": value.encode("utf-16-le") for key, value in values.items() if type(value) is str}
    streams |= {key: value for key, value in values.items() if type(value) is bytes}
    listed = [(f"{path}__substg1.0_{key}", value) for key, value in streams.items()]
    return [*listed, (f"{path}__properties_version1.0", bytes(header) + numbers)]


@pytest.mark.parametrize(("page", "text"), [(949, "커피샾"), (932, "①会議"), (950, "會議室"), (874, "ประชุม")])
def test_an_outlook_message_in_an_asian_code_page_is_read(read, page, text):
    raw = text.encode(f"cp{page}")
    values = {0x3FDE: page, 0x3FFD: page, "0037001E": raw + b"\0", "10130102": b"<p>" + raw}
    found = read("a.msg", build_compound_file(folder("", 32, values)))
    assert (found.title, bodies(found)) == (text, [text])


def test_an_outlook_message_gives_its_people_by_role_its_rich_text_and_attached_mail(read):
    rich = compressed_rtf.compress(rb"{\rtf1 It is 950.\par}")
    streams = folder("", 32, {0xC1A: "=?utf-8?B?7LSd66y07YyA?=", 0xC1F: "office@a.test", "10090102": rich})
    for role, name in enumerate(("Stores", "Sales", "Audit"), 1):
        streams += folder(f"__recip_version1.0_#0000000{role}/", 8, {0xC15: role, 0x3001: name, 0x3003: "/O=A/CN=B"})
    streams += folder(attachment := "__attach_version1.0_#00000000/", 8, {0x3001: "Earlier"})
    streams += folder(f"{attachment}__substg1.0_3701000D/", 24, {0x1000: "It was 900."})
    found = read("a.msg", build_compound_file(streams))
    assert texts(found)[:2] == ["From: 총무팀 <office@a.test>\nTo: Stores\nCc: Sales\nBcc: Audit", "It is 950."]
    assert placed(found)[2:] == [("Earlier.msg, body", "It was 900.")]


def test_a_doc_that_is_a_web_page_in_a_message_is_read(read):
    page = "--B\nContent-Type: text/html; charset=UTF-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    page += "<h1>Rent</h1><p>It is =C2=A3950.</p>\n--B\nContent-Type: image/png\nContent-Location: a\n\nx\n--B--"
    found = read("a.doc", mail(page, "Content-Type: multipart/related;\n\tboundary=B\n"))
    assert (found.title, texts(found)) == ("Rent", ["Rent", "It is £950."])
