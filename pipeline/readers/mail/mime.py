"""Internet mail: `.eml` files, the messages of a mailbox, and web pages that were saved as one."""

import datetime
import email
import email.message
import email.policy
import email.utils
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from pipeline.notes import note
from pipeline.readers.dates import written_dates
from pipeline.readers.mail.message import Message, decoded, header_text
from pipeline.readers.source import Source, WrongFormat, declared_encoding

Part = email.message.Message

# A line of a body may start with "From " too, but has no time of delivery and no header after it.
_SEPARATOR = re.compile(
    rb"(?m)^From (?:\S+ +\w{3},? \w{1,3} +\w{1,3} [\d ]{0,5}\d:\d\d.*\n"
    rb"|.*\n(?=(?:[!-9;-~]+:.*\n(?:[ \t].*\n){0,50}){0,100}?(?i:From|Message-ID): .*@))"
)
_EXPUNGED, _IMAP_DELETED = 0x8, 0x200000  # Thunderbird keeps such messages until the folder is compacted
_BINS = {"trash", "bin", "spam", "휴지통", "스팸", "스팸함"}  # Gmail's export names its own folders as labels


class _AsWritten(email.policy.Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        return re.sub(r"[\r\n]", "", value).strip()


def split_mailbox(data: bytes) -> Iterator[bytes]:
    separators = [(0, data.find(b"\n") + 1), *(each.span() for each in _SEPARATOR.finditer(data, 1)), (len(data), 0)]
    for (_, start), (end, _) in pairwise(separators):
        yield re.sub(rb"(?m)^>(>*From )", rb"\1", data[start:end])


def parse(source: Source, data: bytes) -> Message:
    root = email.message_from_bytes(data, policy=_AsWritten())
    if not any(name in root for name in ("From", "To", "Subject", "Date", "Content-Type")):
        raise WrongFormat(note("it has no message header"))
    return _message(source, root)


def _message(source: Source, root: Part) -> Message:
    charset = next(filter(None, root.get_charsets()), None)

    def header(name: str) -> str:
        return ", ".join(header_text(source, each, charset) for each in root.get_all(name, ()))

    people = {name: header(name) for name in ("From", "To", "Cc", "Bcc")}
    sent = _moment(root.get("Date", "")) or _moment(root.get("Received", "").rpartition(";")[2])
    message = Message(header("Subject"), people, sent, is_deleted=_is_deleted(root, header("X-Gmail-Labels")))
    body: Part | None = None
    for part, form_of in _leaves(root):
        kind, name = part.get_content_type(), _file_name(source, part, charset)
        is_inline = part.get_content_disposition() != "attachment"
        is_text = kind in ("text/plain", "text/html") or (kind.startswith("multipart/") and not part.is_multipart())
        body = form_of if body is None and is_inline and is_text else body
        if kind == "message/rfc822" and part.is_multipart() and isinstance(inner := part.get_payload(0), Part):
            message.attachments.append((f"{name.removesuffix('.eml') or 'message'}.eml", _message(source, inner)))
        elif is_inline and form_of is body and kind == "text/html":
            message.html = decoded(source, _payload(part), part.get_content_charset())
        elif is_inline and form_of is body and is_text:
            message.text = decoded(source, _payload(part), part.get_content_charset())
        elif not is_inline or not _adds_nothing(part, form_of):
            unnamed = {"text/plain": "text.txt", "text/html": "text.html"}.get(kind, "attachment")
            message.attachments.append((name or unnamed, _file(source, part)))
    return message


def _leaves(part: Part, form_of: Part | None = None) -> Iterator[tuple[Part, Part]]:
    """Each with the part that it is one form of, such as plain text beside HTML. That may be itself."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part, part if form_of is None else form_of
        return
    has_forms = part.get_content_subtype() == "alternative"
    for number, each in enumerate(part.get_payload()):
        assert isinstance(each, Part)
        yield from _leaves(each, part if has_forms else None if number else form_of)


def _adds_nothing(part: Part, form_of: Part) -> bool:
    """A picture that the body shows, such as a logo, a server's report, or a later form of the same text."""
    is_shown = part.get_content_maintype() == "image" and ("Content-ID" in part or "Content-Location" in part)
    return is_shown or part.is_multipart() or (form_of is not part and part is not next(_leaves(form_of))[0])


def _payload(part: Part) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _file(source: Source, part: Part) -> bytes:
    """Only the message knows the encoding of a text file."""
    if part.get_content_maintype() == "text" and declared_encoding(charset := part.get_content_charset()):
        return decoded(source, _payload(part), charset).encode()
    return _payload(part)


def _file_name(source: Source, part: Part, charset: str | None) -> str:
    name = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    if isinstance(name, tuple):
        return decoded(source, name[2].encode("latin-1", "surrogateescape"), name[0])
    return header_text(source, name, charset)


def _moment(stamp: str) -> datetime.datetime | None:
    with suppress(ValueError, OverflowError):
        return email.utils.parsedate_to_datetime(stamp)
    readings = written_dates(stamp)
    return readings[0] if len(readings) == 1 else None


def _is_deleted(root: Part, labels: str) -> bool:
    def flags(name: str) -> int:
        return int(value, 16) if re.fullmatch("[0-9a-fA-F]{1,8}", value := root.get(name, "")) else 0

    marked = flags("X-Mozilla-Status") & _EXPUNGED or flags("X-Mozilla-Status2") & _IMAP_DELETED
    binned = not _BINS.isdisjoint(each.strip().lower() for each in labels.split(","))
    return bool(marked or binned or re.fullmatch("[AFT]*D[AFT]*", root.get("X-Status", "")))
