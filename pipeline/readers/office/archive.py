"""The zip files that Office, EPUB and HWPX documents are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.source import Source, WrongFormat

Element = Any  # lxml has no types of its own

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
ENCRYPTED = 1  # among a part's flags
ZIP_PASSWORD = note("The file is encrypted with a zip password. Add an unprotected copy.")
SAFE_XML = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}
_MANIFEST = "META-INF/manifest.xml"


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        parts = file.infolist()
        limits.refuse_over(limits.MAX_PARTS, len(parts), note("parts"))
        limits.refuse_over_size(
            limits.MAX_UNPACKED_BYTES, sum(part.file_size for part in parts), note("MB once unpacked")
        )
        self._file = file
        self._parts = {part.filename.lower(): part for part in parts}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def parts(self) -> list[zipfile.ZipInfo]:
        return self._file.infolist()

    def open(self, name: str, limit: int = limits.MAX_PART_BYTES) -> IO[bytes]:
        if name not in self:
            raise WrongFormat(note("it has no {part}", part=name))
        if self._parts[name.lower()].flag_bits & ENCRYPTED:
            raise ReadError(ZIP_PASSWORD)
        limits.refuse_over_size(limit, self._parts[name.lower()].file_size, limits.ONE_PART)
        return self._file.open(self._parts[name.lower()])

    def read(self, name: str) -> bytes:
        with self.open(name) as part:
            return part.read()

    def read_part(self, part: zipfile.ZipInfo, password: str | None) -> bytes:
        """Unlike `read`, it tells apart names that differ only in case."""
        limits.refuse_over_size(limits.MAX_PART_BYTES, part.file_size, limits.ONE_PART)
        with self._file.open(part, pwd=(password or "").encode()) as file:
            return file.read(part.file_size + 1)

    def xml(self, name: str) -> Element:
        with self.open(name) as part:
            return etree.parse(part, etree.XMLParser(**SAFE_XML)).getroot()

    def has_encrypted_parts(self) -> bool:
        """As the manifest of an OpenDocument or HWPX file declares them."""
        return _MANIFEST in self and self.xml(_MANIFEST).find(".//{*}encryption-data") is not None

    def links(self, name: str = "") -> dict[str, tuple[str, str]]:
        """An Office part's relationships by id: their kind, such as "slide", and the part that they lead to."""
        return {
            link.get("Id"): (link.get("Type").rsplit("/")[-1], resolve(name, link.get("Target")))
            for link in self._relationships(name)
            if link.get("TargetMode") != "External"
        }

    def addresses(self, name: str) -> dict[str, str]:
        """Where a part's links to the outside lead, by id."""
        outward = (link for link in self._relationships(name) if link.get("TargetMode") == "External")
        return {link.get("Id"): link.get("Target", "") for link in outward}

    def linked(self, name: str, *kinds: str) -> list[str]:
        return [target for kind, target in self.links(name).values() if kind in kinds and target in self]

    def _relationships(self, name: str) -> list[Element]:
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        return list(self.xml(listing)) if listing in self else []


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    with zipfile.ZipFile(decrypted(source) if source.starts_with(OLE_SIGNATURE) else source.path) as file:
        yield Archive(file)


def is_encrypted(source: Source) -> bool:
    import msoffcrypto

    with source.path.open("rb") as file:
        return bool(msoffcrypto.OfficeFile(file).is_encrypted())


def decrypted(source: Source) -> io.BytesIO:
    """Office wraps a password-protected document in its older container."""
    import msoffcrypto
    from msoffcrypto.exceptions import DecryptionError, InvalidKeyError

    plain = io.BytesIO()
    with source.path.open("rb") as file:
        office = msoffcrypto.OfficeFile(file)
        if not office.is_encrypted():
            raise WrongFormat(note("it is in the Office format of before 2007"))
        if not source.password:
            raise source.locked()
        try:
            office.load_key(password=source.password)
            office.decrypt(plain)
        except (DecryptionError, InvalidKeyError) as error:
            raise source.locked() from error
    return plain


def resolve(base: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(base), unquote(target))).lstrip("/")


def tag(element: Element) -> str:
    """Without its namespace, which differs between a format's versions."""
    return str(element.tag).rpartition("}")[2]


def word_value(element: Element, path: str) -> str | None:
    """Word keeps a setting in the `val` attribute of a child."""
    return attribute(element.find("{*}" + path), "val")


def attribute(element: Element | None, name: str) -> str | None:
    """By its name in any namespace, and so not the plain attribute of the same name."""
    if element is None:
        return None
    return next((value for key, value in element.items() if key.endswith("}" + name)), None)
