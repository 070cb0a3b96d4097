"""Outlook's `.msg` files: numbered properties, in a folder for the message and for each recipient and attachment."""

import datetime
import struct

import compressed_rtf
import olefile

from pipeline.notes import note
from pipeline.readers.mail.message import Message, decoded, header_text
from pipeline.readers.outline import tidy
from pipeline.readers.source import Source, WrongFormat

# The numbers of [MS-OXPROPS].
_SUBJECT, _BODY, _RTF, _HTML = 0x0037, 0x1000, 0x1009, 0x1013
_SENT, _DELIVERED, _CREATED = 0x0039, 0x0E06, 0x3007
_SENDER, _SENDER_SMTP, _SENDER_ADDRESS, _SENT_FOR = 0x0C1A, 0x5D01, 0x0C1F, 0x0042
_NAME, _SMTP, _ADDRESS, _ROLE = 0x3001, 0x39FE, 0x3003, 0x0C15
_DATA, _LONG_NAME, _SHORT_NAME, _CONTENT_ID = 0x3701, 0x3707, 0x3704, 0x3712
_BODY_CODE_PAGE, _CODE_PAGE = 0x3FDE, 0x3FFD
_ROLES = {2: "Cc", 3: "Bcc"}
_ODD_CODE_PAGES = {20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "cp949", 54936: "gb18030"}
_ISO_8859 = 28590
_PROPERTIES = "__properties_version1.0"


class _Folder:
    """Its properties of fixed size follow a `header` of so many bytes."""

    def __init__(self, source: Source, file: olefile.OleFileIO, path: str, header: int, charset: str = "") -> None:
        self.source, self.file, self.path = source, file, path
        listed = self._stream(_PROPERTIES)[header:]
        self.numbers = dict(struct.iter_unpack("<2xH4xQ", listed[: len(listed) // 16 * 16]))
        self.charset = self.code_page(_CODE_PAGE) or self.code_page(_BODY_CODE_PAGE) or charset

    def number(self, key: int) -> int:
        return self.numbers.get(key, 0) & 0xFFFFFFFF

    def code_page(self, key: int) -> str:
        number = self.number(key)
        if _ISO_8859 < number <= _ISO_8859 + 15:
            return f"iso-8859-{number - _ISO_8859}"
        return _ODD_CODE_PAGES.get(number, f"cp{number}" if number else "")

    def data(self, key: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{key:04X}{kind}")

    def text(self, *keys: int) -> str:
        """The first that it has."""
        for key in keys:
            if wide := self.data(key, "001F").decode("utf-16-le", "replace").strip("\0"):
                return wide
            if narrow := self.data(key, "001E").strip(b"\0"):
                return decoded(self.source, narrow, self.charset)
        return ""

    def folders(self, kind: str) -> list["_Folder"]:
        paths = ["/".join(each) + "/" for each in self.file.listdir(streams=False, storages=True)]
        own = (each for each in paths if each.startswith(f"{self.path}__{kind}_"))
        inside = sorted(each for each in own if each.count("/") == self.path.count("/") + 1)
        return [_Folder(self.source, self.file, each, 8, self.charset) for each in inside]

    def _stream(self, name: str) -> bytes:
        return self.file.openstream(self.path + name).read() if self.file.exists(self.path + name) else b""


def parse(source: Source) -> Message:
    with olefile.OleFileIO(source.path) as file:
        if not file.exists(_PROPERTIES):
            raise WrongFormat(note("it has no message header"))
        return _message(_Folder(source, file, "", 32))


def _message(folder: _Folder) -> Message:
    named: dict[str, list[str]] = {"From": [_person(folder, (_SENDER, _SENT_FOR), (_SENDER_SMTP, _SENDER_ADDRESS))]}
    named |= {"To": [], "Cc": [], "Bcc": []}
    for each in folder.folders("recip"):
        named[_ROLES.get(each.number(_ROLE) & 0xF, "To")].append(_person(each, (_NAME,), (_SMTP, _ADDRESS)))
    people = {role: ", ".join(filter(None, names)) for role, names in named.items()}
    message = Message(tidy(folder.text(_SUBJECT)), people, _sent(folder), text=folder.text(_BODY))
    charset = folder.code_page(_BODY_CODE_PAGE) or folder.charset
    message.html = decoded(folder.source, folder.data(_HTML).strip(b"\0"), charset) or folder.text(_HTML)
    if not message.text.strip() and not message.html and (packed := folder.data(_RTF)):
        message.rtf = compressed_rtf.decompress(packed)
    for each in folder.folders("attach"):
        name, inner = each.text(_LONG_NAME, _SHORT_NAME, _NAME), f"{each.path}__substg1.0_{_DATA:04X}000D/"
        if folder.file.exists(inner + _PROPERTIES):
            attached = _message(_Folder(folder.source, folder.file, inner, 24, folder.charset))
            message.attachments.append((f"{name.removesuffix('.msg') or 'message'}.msg", attached))
        elif not (shown_as := each.text(_CONTENT_ID)) or f"cid:{shown_as}" not in message.html:  # or it is a logo
            message.attachments.append((name or "attachment", each.data(_DATA) or None))
    return message


def _person(folder: _Folder, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
    """Within Exchange, an address may be a directory path that is of no use to a reader."""
    name, address = header_text(folder.source, folder.text(*names)).strip("'"), tidy(folder.text(*addresses))
    return f"{name} <{address}>".lstrip() if "@" in address and address != name else name


def _sent(folder: _Folder) -> datetime.datetime | None:
    ticks = next(filter(None, map(folder.numbers.get, (_SENT, _DELIVERED, _CREATED))), 0)
    start = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)
    return start + datetime.timedelta(seconds=ticks // 10**7) if 0 < ticks < 4 * 10**17 else None
