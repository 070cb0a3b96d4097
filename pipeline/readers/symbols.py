"""Fonts that keep Greek letters, bullets, ticks and crosses at the codes of ordinary letters."""

import re
from functools import lru_cache

_PRIVATE = 0xF000  # Windows moves these fonts' codes up by this much


def _table(*runs: tuple[int, str], rest: str = "•") -> dict[int, str]:
    """Each run gives the signs from a code on. A picture that is not listed is an ornament, and reads as a bullet."""
    signs = dict.fromkeys(range(0x21, 0x100), rest) | {0x20: " "}
    signs |= {code: sign for start, run in runs for code, sign in enumerate(run, start)}
    return signs | {_PRIVATE + code: sign for code, sign in signs.items()}


_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩"
_FONTS = {
    r"^symbol(?:mt|ps|std|,|-|$)|^standardsym": _table(
        (0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"),
        (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
        (0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
        rest=" ",
    ),
    r"wingdings[ -]?2": _table(
        (0x27, "☎"), (0x4F, "✗✓☒☑☒☒"), (0x6A, _CIRCLED), (0x75, _CIRCLED), (0x99, "○○"), (0xA3, "☐☐"), (0xCD, "✗✗✗✗✗✗✗")
    ),
    r"wingdings[ -]?3": _table((0x21, "←→↑↓"), (0x66, "←→↑↓"), (0x70, "▲▼"), (0xC5, "←→↑↓"), (0xD1, "←→↑↓")),
    r"wingdings": _table(
        (0x28, "☎☎✉✉"),
        (0x4A, "☺•☹"),
        (0x6D, "○•☐☐☐☐"),
        (0x78, "☒"),
        (0x81, _CIRCLED),
        (0x8C, _CIRCLED),
        (0xA1, "○○○◉◉○•☐"),
        (0xAB, "★"),
        (0xDF, "←→↑↓"),
        (0xE7, "←→↑↓"),
        (0xEF, "⇦⇨⇧⇩"),
        (0xFB, "✗✓☒☑"),
    ),
    r"webdings": _table((0x33, "◀▶▲▼"), (0x61, "✓"), (0x63, "☐"), (0x72, "✗")),
    r"dingbats|monotype ?sorts": _table(
        (0x25, "☎☎"),
        (0x29, "✉"),
        (0x33, "✓✓✗✗✗✗"),
        (0x48, "★☆"),
        (0x6D, "○•☐☐☐☐▲▼"),
        (0xAC, _CIRCLED * 4 + "→→↔↕"),
    ),
}


@lru_cache(256)
def signs_of(font: str) -> dict[int, str]:
    """A table for `str.translate`, which is empty for an ordinary font."""
    return next((table for name, table in _FONTS.items() if re.search(name, font, re.IGNORECASE)), {})
