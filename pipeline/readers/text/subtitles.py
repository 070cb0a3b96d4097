"""Subtitles, joined into sentences and placed by time."""

import html
import re
from collections.abc import Iterator

import pysubs2

from pipeline.readers.outline import Outline, tidy
from pipeline.readers.source import Source
from pipeline.readers.text.wrapping import join_lines
from pipeline.records import Extraction

_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^<>]+)>")
_NAMED = re.compile(r"([^\W\d][^:\n]{1,30}): ")
_TAG = re.compile(r"</?(?:[a-zA-Z]|\d+:\d\d)[^<>]*>")
_LONGEST_PARAGRAPH = 400  # characters; automatic captions have no stops
_A_PLACE = 60_000  # milliseconds


def read(source: Source) -> Extraction:
    outline, placed = Outline(source), -_A_PLACE
    for start, speaker, text in _paragraphs(source.text()):
        if not 0 <= start - placed < _A_PLACE and not (outline.blocks and outline.blocks[-1].text.endswith("?")):
            seconds, placed = start // 1000, start
            outline.place = f"from {seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        outline.add_paragraph(f"{speaker}: {text}" if speaker else text)
    return outline.finish()


def _paragraphs(content: str) -> Iterator[tuple[int, str, str]]:
    """When each starts, who speaks it, and its text."""
    run: list[str] = []
    began, voice = 0, ""
    for start, speaker, lines in _cues(content):
        length = sum(map(len, run))
        ended = length > _LONGEST_PARAGRAPH * (1 if run and run[-1][-1] in ".!?。" else 2)
        if run and (speaker != voice or ended or start - began > _A_PLACE):
            yield began, voice, join_lines(run)
            run = []
        began, voice = began if run else start, speaker
        run += lines
    if run:
        yield began, voice, join_lines(run)


def _cues(content: str) -> Iterator[tuple[int, str, list[str]]]:
    shown: list[str] = []
    content = re.sub(r"\r\n?", "\n", content).strip()
    if "-->" in content:  # the library would take a cue's name, or a note, for the end of the cue before it
        timed = (re.search(r"(?m)^.*-->(?s:.*)", part) for part in re.split(r"\n\s*\n", content))
        cues = "".join(f"{found[0]}\n\n0\n" for found in timed if found)  # and it drops a last line that is a number
        events = pysubs2.SSAFile.from_string(
            cues, format_="srt" if re.search(r",\d+ *-->", cues) else "vtt", keep_html_tags=True
        )
    else:
        events = pysubs2.SSAFile.from_string(content)
    for event in (event for event in events if not event.is_comment):
        text = html.unescape(_TAG.sub("", event.plaintext)).strip()
        named = _VOICE.search(event.text) or _NAMED.match(text)
        speaker = tidy(named[1] if named else event.name)
        lines = list(filter(None, map(tidy, text.removeprefix(f"{speaker}: ").splitlines())))
        rolls = bool(shown) and lines[:1] == shown[-1:] and len(lines[0]) > 12  # captions that scroll repeat a line
        yield event.start, speaker, lines[rolls:]
        shown = lines or shown
