"""E-mail: single messages, Outlook's files and mailboxes, with their attachments."""

import email
import email.policy
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from email.message import EmailMessage, MIMEPart
from itertools import groupby

from w3lib.encoding import resolve_encoding

from pipeline.notes import note
from pipeline.readers.bundle import Bundle
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import OLE_SIGNATURE
from pipeline.readers.outline import Outline, tidy
from pipeline.readers.source import Source, WrongFormat
from pipeline.readers.text.decoding import decode
from pipeline.readers.text.html import add_html
from pipeline.readers.text.plain_text import add_text
from pipeline.records import PATH_SEPARATOR, Extraction

_QUOTE_MARKS = re.compile(r"^(?:> ?)+")


@dataclass(frozen=True)
class _Message:
    """`fields` has From, To, Cc and Date. An attachment without bytes is a link, or an item of Outlook's own."""

    subject: str
    fields: dict[str, str]
    body: str
    is_html: bool
    attachments: list[tuple[str, bytes | None]]


def read(source: Source) -> Extraction:
    bundle, dates, title = Bundle(source), [], ""
    many = source.starts_with(b"From ")
    for number, message in enumerate(_messages(source, many), 1):
        _add(bundle, message, f"message {number}" if many else "")
        dates.append(first_date(message.fields["Date"]))
        title = message.subject if number == 1 else ""
    return bundle.finish(title, max(filter(None, dates), default=None))


def _messages(source: Source, many: bool) -> Iterator[_Message]:
    if source.starts_with(OLE_SIGNATURE):
        yield _from_outlook(source)
    elif many:
        with closing(mailbox.mbox(source.path, create=False)) as box:
            for key in box.iterkeys():
                yield _from_mime(box.get_bytes(key))
    else:
        yield _from_mime(source.path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip())


def _add(bundle: Bundle, message: _Message, place: str) -> None:
    outline, fields = Outline(), {**message.fields, "Subject": message.subject}
    sender = ", ".join(filter(None, (fields["From"].partition(" <")[0].strip('"'), fields["Date"][:10])))
    owner = PATH_SEPARATOR.join(filter(None, (message.subject[:200], sender[:200])))
    outline.place = "header"
    outline.add_lines("\n".join(f"{name}: {value}" for name, value in fields.items() if value))
    outline.place = "body"
    if message.is_html:
        add_html(outline, message.body)
    else:
        for quoted, lines in groupby(message.body.splitlines(), key=lambda line: line.startswith(">")):
            outline.start_section("Quoted text" if quoted else "")
            add_text(outline, "\n".join(_QUOTE_MARKS.sub("", line) for line in lines))
    bundle.add(outline.finish(), place, owner)
    for name, data in message.attachments:
        if data is None:
            bundle.warn(note("The attachment {name} was not read. Save it, and add it separately.", name=name))
        elif bundle.wants(name):
            bundle.add_file(name, data, place, owner)


def _from_mime(data: bytes) -> _Message:
    message = email.message_from_bytes(data, EmailMessage, policy=email.policy.default)
    if not any(name in message for name in ("From", "To", "Subject", "Date", "Content-Type")):
        raise WrongFormat(note("it has no message header"))
    fields = {name: tidy(str(message.get(name, ""))) for name in ("From", "To", "Cc", "Date")}
    if sent := getattr(message["Date"], "datetime", None):
        fields["Date"] = f"{sent:%Y-%m-%d %H:%M %z}".strip()
    body = message.get_body(("html", "plain"))  # only HTML shows what is struck out or raised
    text, is_html = (_text(body), body.get_content_subtype() == "html") if body is not None else ("", False)
    return _Message(tidy(str(message.get("Subject", ""))), fields, text, is_html, list(_attachments(message, body)))


def _text(part: MIMEPart) -> str:
    data, declared = _payload(part), resolve_encoding(part.get_content_charset() or "")
    return data.decode(declared, "replace") if declared else decode(data)


def _payload(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _attachments(part: MIMEPart, body: MIMEPart | None) -> Iterator[tuple[str, bytes | None]]:
    """The pictures that a body shows, such as logos, are not among them."""
    kind, name = part.get_content_type(), part.get_filename()
    if kind == "message/rfc822":
        yield (name or "message").removesuffix(".eml") + ".eml", part.get_content().as_bytes()
    elif part.is_multipart():
        for each in part.iter_parts():
            if kind != "multipart/alternative" or each.is_multipart():
                yield from _attachments(each, body)
    elif part is not body and (part.is_attachment() or not (kind.startswith("image/") and "Content-ID" in part)):
        yield name or {"text/plain": "text.txt", "text/html": "text.html"}.get(kind, "attachment"), _payload(part)


def _from_outlook(source: Source) -> _Message:
    from oxmsg import Message

    message = Message.load(str(source.path))
    recipients = (f"{each.name} <{each.email_address}>" for each in message.recipients)
    sent = f"{message.sent_date:%Y-%m-%d %H:%M %z}".strip() if message.sent_date else ""
    fields = {"From": tidy(message.sender or ""), "To": tidy(", ".join(recipients)), "Date": sent}
    attachments = [
        (each.file_name or "attachment", each.file_bytes if each.attached_by_value else None)
        for each in message.attachments
    ]
    body = message.html_body or message.body or ""
    return _Message(tidy(message.subject), fields, body, bool(message.html_body), attachments)
