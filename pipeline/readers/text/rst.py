"""reStructuredText, as docutils renders it. What only Sphinx knows is kept as its text."""

import re
from collections.abc import Sequence
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives, languages, roles

from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.text.html import add_element, parse
from pipeline.records import Extraction

_SETTINGS = {
    **dict.fromkeys(("file_insertion_enabled", "raw_enabled", "doctitle_xform", "docinfo_xform"), False),
    **{"_disable_config": True, "report_level": 5, "halt_level": 5, "syntax_highlight": "none"},
    **{"embed_stylesheet": False, "initial_header_level": 1, "line_length_limit": 10**7, "math_output": "LaTeX"},
}
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?)::")
_ROLE = re.compile(r":([\w.+-]+(?::[\w.+-]+)?):`")
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode")
_WITHOUT_TEXT = ("toctree", "index", "highlight", "contents", "include", "literalinclude", "raw", "currentmodule")
_OPTION = re.compile(r":[\w-]+:(?: |$)")


class _Other(Directive):
    """Its first line and options come as part of its content."""

    has_content = True

    def run(self) -> Sequence[nodes.Node]:
        if self.name.lower() in _WITHOUT_TEXT:
            return []
        argument = self.block_text.partition("::")[2].partition("\n")[0].strip()
        body = self.content[bool(argument) :]
        while body and _OPTION.match(body[0]):
            body = body[1:]
        if self.name.lower() in _CODE:
            return [nodes.literal_block(text="\n".join(body))]
        box = nodes.container()
        if argument:
            box += nodes.paragraph("", "", *self.state.inline_text(argument, self.lineno)[0])
        self.state.nested_parse(body, self.content_offset, box)
        return [box]


def _other_role(name: str, raw: str, text: str, *_: Any, **__: Any) -> tuple[list[nodes.Text], list[Any]]:
    """A reference shows its label, not its target."""
    return [nodes.Text(re.sub(r"\s<[^<>]*>$", "", text).lstrip("~!"))], []


def read(source: Source) -> Extraction:
    outline, text = Outline(source), source.text()
    english = languages.get_language("en")
    for name in {name.lower() for name in _DIRECTIVE.findall(text)}:
        if name not in english.directives or name in _CODE or name in _WITHOUT_TEXT:
            directives.register_directive(name, _Other)
    for name in {name.lower() for name in _ROLE.findall(text)} - set(english.roles):
        roles.register_local_role(name, _other_role)
    page = parse(publish_parts(text, writer="html5", settings_overrides=_SETTINGS)["body"])
    if page is not None:
        for title in page.iterfind(".//p[@class='admonition-title']"):
            title.text = f"{(title.text or '').rstrip('!:')}:"
        add_element(outline, page)
    outline.title = next((block.text for block in outline.blocks if block.kind == "heading"), "")
    return outline.finish()
