"""Large pictures inside a document, which may be scans or screenshots."""

import io
from collections.abc import Callable, Iterable

from pipeline.readers.outline import Outline
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.image import flattened, open_image
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.prose import Mender
from pipeline.readers.tables.rows import add_table

_LARGE = 150_000  # pixels; less is a logo or an icon
_CAPTION = 20  # characters for each picture; with no more text than this, the pictures are the content


def add_pictures(
    outline: Outline, scanner: ocr.Scanner, files: Iterable[bytes], characters: int, number: int | None = None
) -> None:
    """Reads the pictures that carry the content or seem to hold text.

    They go by `number` where they share a slide, and otherwise by their order.
    """
    large = [data for data in files if _is_large(data)]
    for count, data in enumerate(large, 1):
        picture, beside_text = flattened(open_image(io.BytesIO(data))), characters > _CAPTION * len(large)
        wanted = not beside_text or scanner.wants(picture, number or count)
        for item in scanner.read(picture, number or count, sure=beside_text) if wanted else ():
            join: Callable[[Iterable[str]], str] = Mender([]).join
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
