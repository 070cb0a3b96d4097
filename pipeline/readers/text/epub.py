"""EPUB books, chapter by chapter."""

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import Archive, open_archive, resolve
from pipeline.readers.outline import Outline
from pipeline.readers.pdf.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.text.html import add_element, parse
from pipeline.records import Extraction

_ENCRYPTION = "META-INF/encryption.xml"


def read(source: Source) -> Extraction:
    outline = Outline(source)
    with open_archive(source) as archive:
        name = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = archive.xml(name)
        outline.title = package.findtext(".//{*}title") or ""
        modified = package.findtext(".//{*}meta[@property='dcterms:modified']")
        outline.date = first_date(package.findtext(".//{*}date"), modified)
        items = {item.get("id"): item for item in package.iter("{*}item")}
        chapters = [resolve(name, items[each.get("idref")].get("href")) for each in package.iter("{*}itemref")]
        if _encrypted(archive) & set(chapters):
            raise ReadError(note("The book is copy-protected (DRM). Add an unprotected copy."))
        for number, chapter in enumerate(chapters, 1):
            outline.start_section()
            if chapter in archive:
                _add_chapter(outline, source.markup(archive.read(chapter)))
            else:
                outline.warnings.append(
                    note("Chapter {number} ({name}) is missing from the file.", number=number, name=chapter)
                )
            source.progress()
        outline.start_section()
        pictures = [
            resolve(name, x.get("href")) for x in items.values() if x.get("media-type", "").startswith("image/")
        ]
        add_pictures(outline, (archive.read(x) for x in pictures if x in archive))
    return outline.finish()


def _add_chapter(outline: Outline, markup: str) -> None:
    if (page := parse(markup)) is not None:
        for link in page.xpath(".//a[@href and not(contains(@href, ':'))]"):  # other chapters are the same document
            link.set("href", f"#{link.get('href')}")
        add_element(outline, page)


def _encrypted(archive: Archive) -> set[str]:
    references = archive.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in archive else ()
    return {resolve("", reference.get("URI")) for reference in references}
