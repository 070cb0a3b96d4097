"""A message, whichever format it was saved in."""

import datetime
import re
from dataclasses import dataclass, field
from email.errors import HeaderParseError
from email.header import decode_header

from pipeline.readers.outline import tidy
from pipeline.readers.source import Source, declared_encoding

_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*")


@dataclass
class Message:
    """`people` has From, To, Cc and Bcc. An attachment that is None is a link, or an object of Outlook's own."""

    subject: str
    people: dict[str, str]
    sent: datetime.datetime | None
    html: str = ""
    text: str = ""
    rtf: bytes = b""
    attachments: list[tuple[str, "bytes | Message | None"]] = field(default_factory=list)
    is_deleted: bool = False


def decoded(source: Source, data: bytes, charset: str | None) -> str:
    """A mailbox's messages differ, so the user's choice holds only for those that name no encoding, or the default."""
    declared = declared_encoding(charset)
    assumed = (source.encoding or declared) if declared in ("", "cp1252") else declared
    return source.decode(data, assumed, errors="replace")


def header_text(source: Source, raw: str, charset: str | None = None) -> str:
    """As it is written, and not parsed as addresses, which are often malformed. `charset` is the body's."""

    def words(found: re.Match[str]) -> str:
        try:
            parts = decode_header(found[0])
        except HeaderParseError:
            return found[0]
        return "".join(text if isinstance(text, str) else decoded(source, text, its) for text, its in parts)

    if re.search("[\udc80-\udcff\x1b]", raw):  # bytes that the sender left as they were
        raw = decoded(source, raw.encode("utf-8", "surrogateescape"), charset)
    return tidy(_ENCODED_WORDS.sub(words, raw))
