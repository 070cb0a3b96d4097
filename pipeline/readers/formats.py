"""Which reader takes which file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePath

from pipeline.errors import ReadError
from pipeline.notes import Note, Worded, counted, listed, note
from pipeline.readers import limits
from pipeline.readers.source import Source, WrongFormat
from pipeline.readers.text.decoding import name_of
from pipeline.records import Extraction

VERSION = 5  # raised when a reader improves, so that stored documents are read again

# By module name, so that a parser is imported only when a file needs it.
_READERS = {
    "text.markdown": ".md .markdown",
    "text.plain_text": ".txt .text",
    "text.log": ".log",
    "text.rst": ".rst",
    "pdf.document": ".pdf",
    "office.docx": ".docx",
    "office.pptx": ".pptx",
    "tables.xlsx": ".xlsx .xlsm",
    "tables.xls": ".xls",
    "office.old_office": ".doc .ppt",
    "office.odf": ".odt .ods .odp",
    "office.rtf": ".rtf",
    "tables.delimited": ".csv .tsv",
    "text.html": ".html .htm .xhtml",
    "text.epub": ".epub",
    "office.hwp": ".hwp .hwpx",
    "mail.messages": ".eml .msg .mbox",
    "text.subtitles": ".srt .vtt .ass .ssa",
    "text.notebook": ".ipynb",
    "text.json_data": ".json .jsonl .ndjson",
    "text.yaml_data": ".yaml .yml",
    "text.xml_data": ".xml",
    "text.code": ".py .js .jsx .ts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .go .rs .rb .php .swift .dart .lua "
    ".pl .r .sql .sh .ps1 .bat .css .toml .ini .cfg .conf",
    "pdf.image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    "zipped": ".zip",
}
_READER_OF = {suffix: reader for reader, suffixes in _READERS.items() for suffix in suffixes.split()}
_SAVE_AS = {".pages": "DOCX", ".key": "PPTX", ".xlsb": "XLSX", ".numbers": "XLSX", ".heic": "JPEG"}
_TOO_DEEP = note("The file is over the limit of {limit} levels of nesting.", limit=limits.MAX_NESTING)


def is_supported(name: str) -> bool:
    return PurePath(name).suffix.lower() in _READER_OF


def unsupported_files(names: Iterable[str]) -> Note:
    """One line for them all, such as "3 unsupported files (.exe, .mp4)"."""
    counts = Counter(PurePath(name).suffix.lower() for name in names)
    kinds = [kind or note("no ending") for kind, _ in counts.most_common(8)] + ["…"] * (len(counts) > 8)
    return counted(
        "{count:,} unsupported file ({kinds})",
        "{count:,} unsupported files ({kinds})",
        counts.total(),
        kinds=listed(kinds, ", "),
    )


def check(path: Path, name: str) -> None:
    """Refuses what can be refused without opening the file."""
    suffix = PurePath(name).suffix.lower()
    if suffix in _SAVE_AS:
        raise ReadError(
            note(
                "{suffix} files cannot be read. Save the file as {other} and add that.",
                suffix=suffix,
                other=_SAVE_AS[suffix],
            )
        )
    if not suffix:
        raise ReadError(
            note("A file without an ending is not supported. Save it as PDF, DOCX, XLSX or text, and add that.")
        )
    if suffix not in _READER_OF:
        raise ReadError(
            note("{suffix} files are not supported. Save it as PDF, DOCX, XLSX or text, and add that.", suffix=suffix)
        )
    if not path.is_file():
        raise ReadError(note("The file does not exist, or is not an ordinary file."))
    size = path.stat().st_size
    if not size:
        raise ReadError(note("The file is empty."))
    limits.refuse_over_size(limits.MAX_FILE_BYTES, size, note("MB in size"))


def extract(source: Source, name: str) -> Extraction:
    """Reads in this process, with no bound on time or memory."""
    suffix = PurePath(name).suffix.lower()
    reader = import_module(f"pipeline.readers.{_READER_OF[suffix]}")
    try:
        extraction: Extraction = reader.read(source)
    except ReadError:
        raise
    except Exception as error:  # parsers raise anything at all on a damaged file
        raise explained(error, suffix, {str(source.path): name}) from error
    if not extraction.blocks:
        if extraction.locked and not source.within:
            raise source.locked()
        raise ReadError(listed(extraction.warnings) if extraction.warnings else note("The file holds no text."))
    warnings = list(dict.fromkeys(extraction.warnings))
    if source.encodings:
        names = listed(map(name_of, source.encodings), ", ")
        warnings.insert(
            0, Worded(note("Read as {encoding}. If letters look wrong, choose another encoding.", encoding=names))
        )
    return replace(extraction, warnings=warnings, encoding=next(iter(source.encodings), extraction.encoding))


def explained(error: Exception, suffix: str, names: dict[str, str] | None = None) -> ReadError:
    """A parser's error, fit to show. `names` replace the paths of copies. Running out of memory is raised again."""
    if isinstance(error, MemoryError):
        raise error
    if isinstance(error, ReadError):
        return error
    if isinstance(error, RecursionError) or "Excessive depth" in str(error):
        return ReadError(_TOO_DEEP)
    if isinstance(error, PermissionError):
        return ReadError(note("The file cannot be opened: permission denied."))
    said = str(error)
    for path, name in (names or {}).items():
        said = said.replace(path, name)
    said = " ".join(said.split())[:160].rstrip(".") or type(error).__name__
    detail = error.args[0] if isinstance(error, WrongFormat) else said
    return ReadError(
        note("The file is damaged or is not a {suffix} file ({detail}). Save it again.", suffix=suffix, detail=detail)
    )
