"""What a chat client would make of some Markdown."""

import re

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_BARE_ADDRESS = re.compile(r"\w+://\S|www\.\w|\w@\w+\.\w|\w\.(?:com|org)\b")  # linked once the escapes are undone


def _tokens(markdown):
    return [token for block in _PARSER.parse(markdown) for token in block.children or [block]]


def active_parts(markdown):
    """The links, images and HTML."""
    found = []
    for token in _tokens(markdown):
        if token.type in ("link_open", "image", "html_inline", "html_block"):
            found.append(token.attrs.get("href") or token.attrs.get("src") or token.content)
        elif token.type == "text":
            found += _BARE_ADDRESS.findall(token.content)
    return found


def shown_words(markdown):
    return "".join(each.content if each.type in ("text", "code_inline") else " " for each in _tokens(markdown)).split()
