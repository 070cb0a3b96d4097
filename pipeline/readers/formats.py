"""Which reader takes which file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePath

from pipeline.errors import ReadError
from pipeline.readers import limits
from pipeline.readers.source import Source
from pipeline.records import Extraction

VERSION = 3  # raised when a reader improves, so that stored documents are read again

# By module name, so that a parser is imported only when a file needs it.
_READERS = {
    "markdown": ".md .markdown",
    "plain_text": ".txt .text",
    "log": ".log",
    "rst": ".rst",
    "pdf": ".pdf",
    "docx": ".docx",
    "pptx": ".pptx",
    "xlsx": ".xlsx .xlsm",
    "xls": ".xls",
    "old_office": ".doc .ppt",
    "odf": ".odt .ods .odp",
    "rtf": ".rtf",
    "delimited": ".csv .tsv",
    "html": ".html .htm .xhtml",
    "epub": ".epub",
    "hwp": ".hwp .hwpx",
    "mail": ".eml .msg .mbox",
    "subtitles": ".srt .vtt .ass .ssa",
    "notebook": ".ipynb",
    "json_data": ".json .jsonl .ndjson",
    "yaml_data": ".yaml .yml",
    "xml_data": ".xml",
    "code": ".py .js .jsx .ts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .go .rs .rb .php .swift .dart .lua .pl .r "
    ".sql .sh .ps1 .bat .css .toml .ini .cfg .conf",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    "zipped": ".zip",
}
_READER_OF = {suffix: reader for reader, suffixes in _READERS.items() for suffix in suffixes.split()}
_SAVE_AS = {".pages": "DOCX", ".key": "PPTX", ".xlsb": "XLSX", ".numbers": "XLSX", ".heic": "JPEG"}
_TOO_DEEP = f"The file is over the limit of {limits.MAX_NESTING} levels of nesting."

SUFFIXES = frozenset(_READER_OF)


def is_supported(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def unsupported_files(names: Iterable[str]) -> str:
    """One line for them all, such as "3 unsupported files (.exe, .mp4)"."""
    counts = Counter(PurePath(name).suffix.lower() or "no ending" for name in names)
    kinds = ", ".join(kind for kind, _ in counts.most_common(8)) + ", …" * (len(counts) > 8)
    return f"{counts.total():,} unsupported file{'s' * (counts.total() > 1)} ({kinds})"


def check(path: Path, name: str) -> None:
    """Refuses what can be refused without opening the file."""
    suffix = PurePath(name).suffix.lower()
    if suffix in _SAVE_AS:
        raise ReadError(f"{suffix} files cannot be read. Save the file as {_SAVE_AS[suffix]} and add that.")
    if suffix not in SUFFIXES:
        kind = f"{suffix} files are" if suffix else "A file without an ending is"
        raise ReadError(f"{kind} not supported. Save it as PDF, DOCX, XLSX or text, and add that.")
    if not path.is_file():
        raise ReadError("The file does not exist, or is not an ordinary file.")
    size = path.stat().st_size
    if not size:
        raise ReadError("The file is empty.")
    limits.refuse_over_size(limits.MAX_FILE_BYTES, size, "in size")


def extract(source: Source, name: str) -> Extraction:
    """Reads in this process, with no bound on time or memory."""
    suffix = PurePath(name).suffix.lower()
    reader = import_module(f"pipeline.readers.{_READER_OF[suffix]}")
    try:
        extraction: Extraction = reader.read(source)
    except (ReadError, MemoryError):
        raise
    except RecursionError as error:
        raise ReadError(_TOO_DEEP) from error
    except PermissionError as error:
        raise ReadError("The file cannot be opened: permission denied.") from error
    except Exception as error:  # parsers raise anything at all on a damaged file
        if "Excessive depth" in str(error):
            raise ReadError(_TOO_DEEP) from error
        detail = " ".join(str(error).replace(str(source.path), name).split())[:160] or type(error).__name__
        raise ReadError(f"The file is damaged or is not a {suffix} file ({detail}). Save it again.") from error
    if not extraction.blocks:
        raise ReadError(" ".join(extraction.warnings) or "The file holds no text.")
    return replace(extraction, warnings=list(dict.fromkeys(extraction.warnings + source.doubts)))
