"""Large pictures inside a document, which may be scans or screenshots."""

import io
from collections.abc import Iterable

from pipeline.readers.outline import Outline
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.image import flattened, open_image
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.prose import LineJoiner
from pipeline.readers.tables.rows import add_table

_LARGE = 150_000  # pixels; less is a logo or an icon
_CAPTION = 20  # characters for each picture; with no more text than this, the pictures are the content


def add_pictures(outline: Outline, files: Iterable[bytes]) -> None:
    """All of a document's pictures, once its text is in the outline. Warnings name them by their order."""
    scanner = ocr.Scanner("picture")
    add_pictures_on(outline, scanner, files, outline.characters)
    outline.warnings += scanner.warnings()


def add_pictures_on(
    outline: Outline, scanner: ocr.Scanner, files: Iterable[bytes], characters: int, number: int | None = None
) -> None:
    """Those of the slide or sheet with this `number`, which has so many `characters` of text.

    A picture is read if it carries the content, or seems to hold text.
    """
    large = [data for data in files if _is_large(data)]
    beside_text, join = characters > _CAPTION * len(large), LineJoiner([]).join
    for count, data in enumerate(large, 1):
        try:
            picture = flattened(open_image(io.BytesIO(data)))
        except (OSError, SyntaxError):  # Pillow raises either for a damaged picture
            scanner.skip(number or count)
            continue
        if not beside_text or scanner.wants(picture, number or count):
            for item in scanner.read(picture, number or count, sure=beside_text):
                if isinstance(item, Grid):
                    add_table(outline, item.texts(join))
                else:
                    outline.add_paragraph(join(item.lines))
        outline.progress()


def _is_large(data: bytes) -> bool:
    try:
        width, height = open_image(io.BytesIO(data)).size
    except OSError:  # a drawing such as EMF or SVG
        return False
    return width * height >= _LARGE
