"""Several documents in one file, as in a zip or a message with attachments."""

import tempfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

from pipeline.errors import ReadError
from pipeline.language.dates import date_stated
from pipeline.notes import Note, Worded, listed, note
from pipeline.readers import formats, limits
from pipeline.readers.outline import left_out_note, tidy
from pipeline.readers.source import LockedError, Source
from pipeline.readers.text.decoding import EncodingError
from pipeline.records import PATH_SEPARATOR, Block, Extraction

DEEPEST = 3  # files within files
TOO_DEEP = note("It is packed too deep. Unpack it and add it separately.")

_MOST_WARNINGS = 20


class Bundle:
    """The limits on text hold for all its documents together."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._blocks: list[Block] = []
        self._warnings: list[Note | str] = []
        self._unsupported: list[str] = []
        self._locked: list[str] = []
        self._encoding = ""
        self._characters = 0

    def add(self, found: Extraction, place: str = "", owner: str = "", date: str | None = None) -> None:
        """`place` starts each block's location, and `owner` its path. `date` is for the blocks that have none."""
        self._warnings += [listed([place, warning], ": ") for warning in found.warnings]
        self._blocks += [_within(block, place, owner, date) for block in found.blocks]
        self._locked += [f"{place}, {each}" for each in found.locked]
        self._encoding = self._encoding or found.encoding
        self._characters += sum(len(block.text) for block in found.blocks)
        self.check_limits()
        self._source.progress()

    def check_limits(self) -> None:
        limits.refuse_over(limits.MAX_CHARACTERS, self._characters, limits.CHARACTERS)
        limits.refuse_over(limits.MAX_BLOCKS, len(self._blocks), limits.BLOCKS)

    def wants(self, name: str) -> bool:
        """Whether the file is of a supported format. Any other is counted in a warning."""
        if formats.is_supported(name):
            return True
        self._unsupported.append(name)
        return False

    def add_file(
        self,
        name: str,
        data: bytes,
        place: str = "",
        owner: str = "",
        sent: str | None = None,
        saved: str | None = None,
    ) -> None:
        """A file that cannot be read is named in the warnings. Its date is when it was `sent`, its own, or `saved`."""
        name = tidy(name)
        place = ", ".join(filter(None, (place, name)))
        try:
            found = self._read(name, data)
        except ReadError as error:
            self.pass_over(place, error)
        else:
            self.add(found, place, joined_path(owner, name), sent or date_stated(name) or found.date or saved)

    def pass_over(self, name: Note | str, error: ReadError) -> None:
        why = error.message
        if isinstance(error, LockedError):
            # The file around it is added all the same, so nothing would ask for the password.
            self._locked.append(str(name))
            why = note("It is protected by a password. Save it as a file of its own, and add that with its password.")
        elif isinstance(error, EncodingError):
            self._encoding = self._encoding or "utf-8"  # so that another can be chosen
        self.warn(note("{name} was not read. {why}", name=name, why=why))

    def warn(self, warning: Note, first: bool = False) -> None:
        self._warnings.insert(0 if first else len(self._warnings), warning)

    def finish(self, title: str = "", date: str | None = None) -> Extraction:
        warnings = self._warnings[:_MOST_WARNINGS]
        if more := len(self._warnings) - len(warnings):
            warnings.append(
                note("There are {more:,} more such notes. Add the files separately to see them.", more=more)
            )
        if self._unsupported:
            warnings.append(left_out_note(formats.unsupported_files(self._unsupported)))
        return Extraction(self._blocks, title, date, [Worded(each) for each in warnings], self._encoding, self._locked)

    def _read(self, name: str, data: bytes) -> Extraction:
        suffix, around = PurePosixPath(name).suffix.lower(), (*self._source.within, self._source.path.suffix.lower())
        if len(around) > DEEPEST or (suffix == ".zip" and suffix in around):
            raise ReadError(TOO_DEEP)
        with tempfile.TemporaryDirectory() as folder:  # within the library: see `read_document`
            path = Path(folder, f"part{suffix}")  # the name itself is not trusted as a path
            path.write_bytes(data)
            formats.check(path, name)
            return formats.extract(replace(self._source, path=path, within=around, encodings={}), name)


def joined_path(*names: str) -> str:
    return PATH_SEPARATOR.join(filter(None, names))


def _within(block: Block, place: str, owner: str, date: str | None) -> Block:
    """A page's number stays in the location only, since the stored original has no such page to show."""
    row = block.row
    if row and place:
        row = row.copy()
        row["table"] = f"{place}, {row['table']}"
    location = ", ".join(filter(None, (place, block.location)))
    heading = joined_path(owner, block.heading)
    return replace(block, location=location, heading=heading, page=None, row=row, date=block.date or date)
