"""A zip of documents, read as one document in which each passage names its file."""

import zipfile
from pathlib import PurePosixPath

from pipeline.errors import ReadError
from pipeline.readers import formats
from pipeline.readers.bundle import Bundle
from pipeline.readers.clutter import is_clutter, is_tool_folder
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import ENCRYPTED, ZIP_PASSWORD, Archive, open_archive
from pipeline.readers.source import Source
from pipeline.readers.text.decoding import decode
from pipeline.records import Extraction

_UTF8_NAME = 0x800
_AES = 99  # as a part's method of compression
_OF_NAMES = ("cp850", "cp949", "cp932")  # Windows writes names in its DOS code page


def read(source: Source) -> Extraction:
    bundle = Bundle(source)
    with open_archive(source) as archive:
        parts = [part for part in archive.parts() if not part.is_dir()]
        paths = [PurePosixPath(name.replace("\\", "/")) for name in _names(parts, source.encoding)]
        tools = {path.parent for path in paths if is_tool_folder([path.name])}
        for path, part in sorted(zip(paths, parts, strict=True), key=lambda each: each[0]):
            cluttered = any(is_clutter(name) for name in path.parts if name != "..")
            if not cluttered and tools.isdisjoint(path.parents) and bundle.wants(path.name):
                try:
                    data = _unpacked(source, archive, part)
                except ReadError as error:
                    bundle.pass_over(str(path), error)
                else:
                    bundle.add_file(str(path), data, saved=first_date("{}-{}-{}".format(*part.date_time)))
    return bundle.finish()


def _unpacked(source: Source, archive: Archive, part: zipfile.ZipInfo) -> bytes:
    if part.compress_type == _AES:
        raise ReadError(ZIP_PASSWORD)
    try:
        return archive.read_part(part, source.password)
    except Exception as error:  # each method of compression has errors of its own
        if part.flag_bits & ENCRYPTED and not isinstance(error, ReadError):
            raise source.locked() from error
        raise formats.explained(error, PurePosixPath(part.filename).suffix.lower()) from error


def _names(parts: list[zipfile.ZipInfo], chosen: str) -> list[str]:
    """Windows writes names in the computer's own code page, and macOS in UTF-8 without saying so."""
    # From Python 3.12 on, `filename` may come from a Unicode field instead of those bytes.
    plain = (part.orig_filename for part in parts if not part.flag_bits & _UTF8_NAME)
    unmarked = [name for name in plain if not name.isascii()]
    decoded, _ = decode("\n".join(unmarked).encode("cp437"), chosen, _OF_NAMES, errors="replace")
    spelt = dict(zip(unmarked, decoded.split("\n"), strict=False))
    return [spelt.get(part.filename, part.filename) for part in parts]
