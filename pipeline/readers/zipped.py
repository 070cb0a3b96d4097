"""A zip of documents, read as one document in which each passage names its file."""

import zipfile
from pathlib import PurePosixPath

from pipeline.errors import ReadError
from pipeline.readers.bundle import Bundle
from pipeline.readers.clutter import is_clutter, is_tool_folder
from pipeline.readers.office.archive import open_archive
from pipeline.readers.source import Source
from pipeline.readers.text.decoding import decode_names
from pipeline.records import Extraction

_UTF8_NAME = 0x800


def read(source: Source) -> Extraction:
    bundle = Bundle(source)
    with open_archive(source) as archive:
        parts = [part for part in archive.parts() if not part.is_dir()]
        paths = [PurePosixPath(name.replace("\\", "/")) for name in _names(parts)]
        tools = {path.parent for path in paths if is_tool_folder([path.name])}
        for path, part in sorted(zip(paths, parts, strict=True), key=lambda each: each[0]):
            cluttered = any(is_clutter(name) for name in path.parts if name != "..") or not tools.isdisjoint(
                path.parents
            )
            if not cluttered and bundle.wants(path.name):
                try:
                    data = archive.read_part(part)
                except (ReadError, zipfile.BadZipFile, NotImplementedError) as error:
                    bundle.pass_over(str(path), error)
                else:
                    bundle.add_file(str(path), data)
    return bundle.finish()


def _names(parts: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in the computer's own code page, and macOS in UTF-8 without saying so."""
    # From Python 3.12 on, `filename` may come from a Unicode field instead of those bytes.
    plain = (part.orig_filename for part in parts if not part.flag_bits & _UTF8_NAME)
    unmarked = [name for name in plain if not name.isascii()]
    decoded = decode_names([name.encode("cp437") for name in unmarked]) if unmarked else []
    spelt = dict(zip(unmarked, decoded, strict=False))
    return [spelt.get(part.filename, part.filename) for part in parts]
