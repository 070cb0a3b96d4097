"""Photographs and scans, and the pictures inside other documents."""

from collections.abc import Iterator
from typing import IO

from PIL import ExifTags, Image, ImageOps, ImageSequence

from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.dates import first_date
from pipeline.readers.outline import Outline
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.layout.assembly import add_pages
from pipeline.readers.pdf.layout.geometry import NOWHERE
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.source import Source
from pipeline.records import Extraction

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")
_PAGE_PIXELS = 8.3 * 11.7 * ocr.DPI**2
_MOST_ENLARGED = 2.5


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner()
    pages = []
    with source.path.open("rb") as file, open_image(file) as image:
        outline.date = first_date(str(image.getexif().get(ExifTags.Base.DateTime)).replace(":", "-"))
        for number, picture in enumerate(_pages(image), 1):
            # With no bounds, a page has no margins in which to look for running heads.
            pages.append(Page(number, NOWHERE, scanner.read(picture, number)))
            source.progress()
    add_pages(outline, pages)
    outline.warnings += scanner.warnings()
    return outline.finish()


def open_image(file: IO[bytes]) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None  # `flattened` refuses in our own words
    return Image.open(file, formats=_FORMATS)


def flattened(image: Image.Image) -> Image.Image:
    """Upright, on white, and near the size that OCR reads best."""
    limits.refuse_over(limits.MAX_PIXELS, image.width * image.height, note("pixels"))
    picture = ImageOps.exif_transpose(image)
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda level: level / 256)
    picture = picture.convert("LA" if picture.has_transparency_data else "L")
    scale = min(_MOST_ENLARGED, (_PAGE_PIXELS / (picture.width * picture.height)) ** 0.5)
    picture = ImageOps.scale(picture, scale)
    sheet = Image.new("L", picture.size, "white")
    sheet.paste(picture, mask=picture if picture.mode == "LA" else None)
    return sheet


def _pages(image: Image.Image) -> Iterator[Image.Image]:
    """Only a TIFF's frames are pages; those of other formats are animations or previews."""
    if image.format != "TIFF":
        return map(flattened, [image])
    limits.refuse_over(limits.MAX_PAGES, getattr(image, "n_frames", 1), limits.PAGES)
    return map(flattened, ImageSequence.Iterator(image))
