"""What a PDF says of its own structure: the tags of its text, and its bookmarks."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_ROLE = re.compile(r"H[1-6]|Table|TOC")
_DEEPEST = 20
_MOST_BOOKMARKS = 20_000
_MOST_TAGGED_PAGES = 600  # PDFium goes through the whole file's tags for each page
_RUN_OF_GAPS = 100


def bookmarks(document: pdfium.PdfDocument) -> dict[int, list[tuple[str, int]]]:
    """The titles that point to each page, and their depths from 1."""
    found = defaultdict(list)
    for bookmark in islice(document.get_toc(), _MOST_BOOKMARKS):
        if (place := bookmark.get_dest()) and (index := place.get_index()) is not None:
            found[index + 1].append((bookmark.get_title(), bookmark.level + 1))
    return found


class Tags:
    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._tagged = document.is_tagged() and len(document) <= _MOST_TAGGED_PAGES
        self._resume: dict[int, int] = {}
        self._buffer = (ctypes.c_ushort * 32)()

    def roles(self, page: pdfium.PdfPage) -> dict[int, str]:
        """By content id: "H1" to "H6", "Table", "TOC", or "P" for anything else."""
        roles: dict[int, str] = {}
        if self._tagged and (tree := raw.FPDF_StructTree_GetForPage(page)):
            for root in self._children(tree, raw.FPDF_StructTree_CountChildren, raw.FPDF_StructTree_GetChildAtIndex):
                self._collect(root, "P", roles, 0)
            raw.FPDF_StructTree_Close(tree)
        return roles

    def _collect(self, element: Any, role: str, roles: dict[int, str], depth: int) -> None:
        length = raw.FPDF_StructElement_GetType(element, self._buffer, ctypes.sizeof(self._buffer))
        name = bytes(self._buffer)[: max(0, length - 2)].decode("utf-16-le", "replace")
        role = name if _ROLE.fullmatch(name) else role
        count, child = raw.FPDF_StructElement_CountChildren, raw.FPDF_StructElement_GetChildAtIndex
        if 0 < (children := count(element)) <= _RUN_OF_GAPS:
            ids = (raw.FPDF_StructElement_GetChildMarkedContentID(element, n) for n in range(children))
            roles.update((content, role) for content in ids if content >= 0)
        for each in self._children(element, count, child) if depth < _DEEPEST else ():
            self._collect(each, role, roles, depth + 1)

    def _children(self, parent: Any, count: Any, child: Any) -> Iterator[Any]:
        """Other pages' children come as gaps. So a long list is taken up where the page before left it."""
        total = count(parent)
        start = self._resume.get(total, 0)
        gaps = -total
        for number in chain(range(start, total), range(start)):
            if found := child(parent, number):
                gaps = 0
                if total > _RUN_OF_GAPS:
                    self._resume[total] = number
                yield found
            elif (gaps := gaps + 1) > _RUN_OF_GAPS:
                return
