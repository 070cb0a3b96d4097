"""E-mail: single messages, Outlook's files and mailboxes, with their attachments."""

import datetime
from dataclasses import replace

from pipeline.errors import ReadError
from pipeline.notes import counted, note
from pipeline.readers import formats
from pipeline.readers.bundle import DEEPEST, TOO_DEEP, Bundle, joined_path
from pipeline.readers.dates import first_date
from pipeline.readers.mail import mime, outlook, quoting
from pipeline.readers.mail.message import Message
from pipeline.readers.office.archive import OLE_SIGNATURE
from pipeline.readers.office.rtf import add_rtf
from pipeline.readers.outline import Outline, left_out_note
from pipeline.readers.source import Source
from pipeline.records import Block, Extraction

_QUOTED = "Quoted text"
_TELLING = 12  # letters and digits; a shorter text may be anyone's


def read(source: Source) -> Extraction:
    bundle = Bundle(source)
    if source.starts_with(OLE_SIGNATURE):
        message = outlook.parse(source)
    else:
        data = source.path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip()
        data = data if b"\n" in data else data.replace(b"\r", b"\n")  # as the old Mac ended its lines
        if data.startswith(b"From ") and not data[4:].lstrip().startswith(b":"):
            return _read_mailbox(source, bundle, data)
        message = mime.parse(source, data)
    _add(bundle, message, depth=len(source.within))
    return bundle.finish(message.subject, first_date(message.sent))


def _read_mailbox(source: Source, bundle: Bundle, data: bytes) -> Extraction:
    """One odd message costs only itself."""
    dates, deleted, title = [], [], ""
    for number, each in enumerate(mime.split_mailbox(data), 1):
        try:
            message = mime.parse(source, each)
            if message.is_deleted:
                deleted.append(str(number))
                continue
            _add(bundle, message, f"message {number}", depth=len(source.within))
        except Exception as error:  # the parser raises anything at all on a malformed message
            bundle.check_limits()
            bundle.pass_over(note("message {which}", which=number), formats.explained(error, ".eml"))
            continue
        dates.append(first_date(message.sent))
        title = message.subject if number == 1 else ""
    if deleted:
        what = counted("a deleted message", "deleted messages", len(deleted))
        bundle.warn(left_out_note(what, deleted), first=True)
    found = bundle.finish(title, max(filter(None, dates), default=None))
    return replace(found, blocks=_without_repeats(found.blocks))


def _add(bundle: Bundle, message: Message, place: str = "", around: str = "", depth: int = 0) -> None:
    """`around` is the path of the message that this one is attached to."""
    sent = message.sent if first_date(message.sent) else None
    subject = joined_path(around, message.subject[:200])
    owner = joined_path(subject, ", ".join(filter(None, (quoting.name_in(message.people["From"]), first_date(sent)))))
    header = Outline()
    fields = {**message.people, "Date": f"{sent:%Y-%m-%d %H:%M %z}" if sent else "", "Subject": message.subject}
    header.place = "header"
    header.add_lines("\n".join(f"{name}: {value}" for name, value in fields.items() if value))
    outline = _body(message)
    body, blocks = outline.finish(), []
    for block, quoted in quoting.by_author(body.blocks, outline.quote_depths, sent):
        whose = joined_path(subject, _label(quoted)) if quoted else owner
        date = _stamp(quoted.sent if quoted else sent)
        blocks.append(replace(block, heading=joined_path(whose, block.heading), date=date))
    bundle.add(header.finish(), place, owner, _stamp(sent))
    bundle.add(replace(body, blocks=blocks), place)
    if "\ufffd" in body.text or any("\ufffd" in each for each in fields.values()):
        garbled = note("Some characters of “{subject}” could not be read, and show as �.", subject=message.subject[:80])
        bundle.warn(garbled)
    for name, content in message.attachments:
        if content is None:
            bundle.warn(note("The attachment {name} was not read. Save it, and add it separately.", name=name))
        elif isinstance(content, Message) and depth >= DEEPEST:
            bundle.pass_over(name, ReadError(TOO_DEEP))
        elif isinstance(content, Message):
            _add(bundle, content, ", ".join(filter(None, (place, name))), joined_path(owner, name), depth + 1)
        elif bundle.wants(name):
            bundle.add_file(name, content, place, owner, sent=_stamp(sent))


def _body(message: Message) -> Outline:
    """HTML first, since only that shows what is struck out or raised. Some programs send it empty."""
    outline = Outline()
    outline.place = "body"
    quoting.add_html_body(outline, message.html)
    if not outline.blocks and not outline.left_out:
        quoting.add_plain_body(outline, message.text)
    if not outline.blocks and message.rtf:
        add_rtf(outline, message.rtf)
    return outline


def _label(quoted: quoting.Quoted) -> str:
    return ", ".join(filter(None, (_QUOTED, quoted.sender, first_date(quoted.sent) if quoted.is_dated else "")))


def _stamp(moment: datetime.datetime | None) -> str | None:
    """By this computer's clock, as uploads are dated, so that mail from any time zone sorts rightly."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}" if moment else None


def _without_repeats(blocks: list[Block]) -> list[Block]:
    """What a reply quotes from a message of the same mailbox is answered from that message, and has its date."""

    def words(block: Block) -> str:
        return "".join(filter(str.isalnum, block.text))

    written: dict[str, str] = {}
    for block in blocks:
        if block.date and _QUOTED not in block.heading and len(key := words(block)) >= _TELLING:
            written[key] = min(block.date, written.get(key, block.date))
    return [
        replace(block, kind="aside", row=None, date=min(date, block.date or date))
        if _QUOTED in block.heading and (date := written.get(words(block)))
        else block
        for block in blocks
    ]
