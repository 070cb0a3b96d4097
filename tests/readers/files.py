"""Builds the files that the tests read."""

import gzip
import io
import zipfile
from pathlib import Path

import pypdfium2
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

KOREAN_FONT = "HYSMyeongJo-Medium"
pdfmetrics.registerFont(UnicodeCIDFont(KOREAN_FONT))


def texts(extraction):
    return [block.text for block in extraction.blocks]


def placed(extraction):
    return [(block.location, block.text) for block in extraction.blocks]


def records(extraction):
    rows = (block.row for block in extraction.blocks if block.row)
    return [dict(zip(row["columns"], row["cells"], strict=True)) for row in rows]


def saved(document, *arguments):
    file = io.BytesIO()
    document.save(file, *arguments)
    return file.getvalue()


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pdf(*pages, **options):
    """A page is a function that draws on a canvas."""
    canvas = Canvas(None, pagesize=A4, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    return canvas.getpdfdata()


def lines(*rows, left=72, top=720, font="Helvetica", size=11):
    def draw(canvas):
        canvas.setFont(font, size)
        for number, row in enumerate(rows):
            canvas.drawString(left, top - number * size * 1.25, row)

    return draw


def together(*drawings):
    return lambda canvas: [draw(canvas) for draw in drawings]


def scan(*rows, font=None):
    """The top of a sheet of paper, at 100 dots an inch."""
    picture = Image.new("L", (830, 400), "white")
    font = font or ImageFont.load_default(22)
    ImageDraw.Draw(picture).multiline_text((60, 60), "\n".join(rows), font=font, spacing=10)
    return picture


def scanned(picture):
    return lambda canvas: canvas.drawImage(ImageReader(picture), 0, 500, A4[0], A4[0] * picture.height / picture.width)


def rotated(data, degrees):
    document = pypdfium2.PdfDocument(data)
    for page in document:
        page.set_rotation(degrees)
    return saved(document)


def odf(kind, body, styles=""):
    """`kind` is text, spreadsheet or presentation. The prefix o: stands for every one of the format's namespaces."""
    content = f'<content xmlns="urn:o" xmlns:o="urn:o"><styles>{styles}</styles>'
    content += f"<body><{kind}>{body}</{kind}></body></content>"
    return zipped({"content.xml": content})


def sample(name):
    """Files that no library writes, saved from LibreOffice."""
    return gzip.decompress(Path(__file__).with_name("samples").joinpath(f"{name}.gz").read_bytes())


def word(body, parts=None, addresses=None):
    """`parts` are XML by the kind of their link from the document, and `addresses` are links' targets by their id."""
    spaces = 'xmlns="urn:w" xmlns:w="urn:w"'
    links = [f'<Relationship Id="{kind}" Type="x/{kind}" Target="{kind}.xml"/>' for kind in parts or {}]
    links += [
        f'<Relationship Id="{key}" Type="x/hyperlink" Target="{address}" TargetMode="External"/>'
        for key, address in (addresses or {}).items()
    ]
    return zipped(
        {
            "_rels/.rels": '<a><Relationship Id="a" Type="x/officeDocument" Target="document.xml"/></a>',
            "_rels/document.xml.rels": f"<a>{''.join(links)}</a>",
            "document.xml": f"<document {spaces}><body>{body}</body></document>",
            **{f"{kind}.xml": f"<a {spaces}>{content}</a>" for kind, content in (parts or {}).items()},
        }
    )


def run(text):
    return f"<r><t>{text}</t></r>"


def field(instruction, result="", data=""):
    """One of Word's, which runs from mark to mark."""
    start = f'<r><fldChar w:fldCharType="begin">{data}</fldChar></r><r><instrText>{instruction}</instrText></r>'
    return f'{start}<r><fldChar w:fldCharType="separate"/></r>{result}<r><fldChar w:fldCharType="end"/></r>'


def hangul(body, parts=None):
    package = '<package><item href="section0.xml"/></package>'
    sections = {"section0.xml": f"<sec>{body}</sec>", **(parts or {})}
    return zipped({"Contents/content.hpf": package, "Contents/header.xml": "<head/>", **sections})
