"""Tells a request to summarise a document from a request to summarise a topic, and finds the document."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

from pipeline.language.sentences import sentences
from pipeline.language.words import content_stems
from pipeline.library.library import Library
from pipeline.library.records import Document
from pipeline.records import Message, Scope

WHICH_ONE = ("Which document shall I summarise?", "어느 문서를 요약할까요?")

_LONGEST = 400  # characters
_RECENT_MESSAGES = 6
_POLITE = (
    r"(?:(?:now|and|please|briefly|quickly|(?:can|could|would|will) you|i(?: want| need|['’]d like)(?: you to)?) )*"
)
_MANNER = (
    r"(?:,? (?:please|for me|briefly|in (?:brief|short|english|korean|bullet points)"
    r"|in (?:a few|a|one|two|three|five|\d+) (?:words|sentences?|paragraphs?|bullets?|bullet points|lines?)))*"
)
_GIST = r"(?:(?:short|brief|quick) )?(?:summary|overview|gist|tl;?dr|recap|(?:main|key) (?:points|ideas|takeaways))"
_KOREAN_DO = (
    r"(?:[을를]? ?(?:좀 )?(?:해 ?(?:줘요?|주세요|주실래요|줄래요?|봐|주시겠어요|줄 수 있[가-힣]+)?"
    r"|하세요|부탁[가-힣]*))?"
)
_KOREAN_MANNER = (
    r"(?:(?:좀|전체[를을]?|내용을?|간단히|간단하게|짧게|간략히|간략하게|한국어로"
    r"|(?:\d+|한|두|세) ?(?:줄|문장)(?:으?로)?) )*"
)
_REQUESTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_POLITE}(?:summari[sz]e|sum up)(?: (?P<what>.+?))??{_MANNER}",
        rf"{_POLITE}(?:(?:give|show|tell|write|make|provide)(?: me)? |what(?:['’]s| is| are) |can i (?:get|have) )?"
        rf"(?:an? |the )?{_GIST}(?:(?: (?:of|for|from|in)|(?<=dr):?) (?P<what>.+?))??{_MANNER}",
        r"what(?:['’]s| is| are) (?P<what>(?:the|this|these|my) .+?)(?: all)? about",
        rf"(?:(?P<what>.+?) )??{_KOREAN_MANNER}(?:요약|정리){_KOREAN_DO}",
    )
]
# These also ask about ordinary things, so they count only of "this file" or a file's exact name.
_LOOSE_REQUESTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"what(?:['’]s| is| are) (?P<what>.+?)(?: all)? about",
        r"what(?:['’]s| is) in (?P<what>.+)",
        r"what does (?P<what>.+?) (?:say|cover|contain)",
        r"(?:tell me about|describe) (?P<what>.+)",
        r"(?P<what>.+?) (?:(?:무슨|어떤) 내용[가-힣]*"
        r"|(?:주요 |핵심 )?내용[이은을]? (?:뭐[가-힣]*|무엇[가-힣]*|알려 ?주?[가-힣]+))",
    )
]
_A_FILE = re.compile(
    r"(?i)(?<![a-z])(?:file|doc|document|pdf|upload|attachment|spreadsheet|workbook)s?(?![a-z])|문서|파일|자료"
)
_GENERAL = content_stems(
    """file doc document pdf upload uploaded attached attachment spreadsheet workbook whole entire full content just
    all everything called named 문서 파일 자료 전체 내용 방금 올린 업로드한 첨부 이거 이것 이걸 그거 그것 해당 내 제"""
)
_GENRES = content_stems(
    """report paper article text book manual handbook guide contract presentation deck slides sheet table
    보고서 논문 계약서 설명서 글 책 표"""
)
_FILE_NAME = re.compile(r"(?i)\S+\.(?:pdf|docx|pptx|xlsx?|[ct]sv|html?|epub|hwpx?|md|txt)")


def documents_to_summarise(
    query: str, history: Sequence[Message], library: Library, scope: Scope | None
) -> list[Document] | None:
    """None where no summary of a document is asked for. Otherwise the one that is meant, or those it may be."""
    text = " ".join(unicodedata.normalize("NFC", query[: _LONGEST + 1]).split()).rstrip("?.! ")
    if len(query) > _LONGEST:
        return None
    if history and history[-1]["content"].startswith(WHICH_ONE) and (named := _named(text, library.documents(scope))):
        return named
    plain = _first_match(_REQUESTS, text)
    request = plain or _first_match(_LOOSE_REQUESTS, text)
    if request is None:
        return None
    what = request["what"] or ""
    documents = library.documents(scope)
    if named := (_named if plain else _named_exactly)(what, documents):
        return named
    if content_stems(what) <= _GENERAL | _GENRES and (plain or _A_FILE.search(what)):
        several = re.search(r"(?i)\b(?:all|everything|files|documents|docs)\b", what)
        return documents if several or len(documents) < 2 else _from_chat(history, documents, library, scope)
    return [] if plain and _FILE_NAME.fullmatch(what) else None


def _first_match(patterns: list[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)


def _named_exactly(what: str, documents: list[Document]) -> list[Document]:
    name = re.sub(r"^(?:the )?(?:file |document )?|(?<=[a-z])[을를은는의이가]$", "", what.casefold()).strip("\"'“”‘’`")
    whole = [each for each in documents if each.name.casefold() == name]
    return whole or [each for each in documents if PurePosixPath(each.name).name.casefold() == name]


def _named(what: str, documents: list[Document]) -> list[Document]:
    """Every word must be in the document's name or title, or else it is a topic that is asked about."""
    if exact := _named_exactly(what, documents) or _named_exactly(what.partition(" for ")[0], documents):
        return exact
    asked = content_stems(what) - _GENERAL
    names = [(each, content_stems(str(PurePosixPath(each.name).with_suffix("")))) for each in documents if asked]
    for wanted in filter(None, (asked, asked - _GENRES)):
        same = [each for each, stems in names if wanted in (stems - _GENERAL, content_stems(each.title))]
        if found := same or [each for each, stems in names if wanted <= stems]:
            return found
    # "The employee handbook" is handbook.pdf, but "the leave rules in the handbook" are a topic.
    genre = re.fullmatch(r"(?i)(?:the|this|my|our) \w+ (\w+)", what)
    kind = content_stems(genre[1]) & _GENRES if genre else None
    return [each for each, stems in names if stems == kind]


def _from_chat(
    history: Sequence[Message], documents: list[Document], library: Library, scope: Scope | None
) -> list[Document]:
    """The one document that the chat last named or quoted; all of them where there is no such one."""
    for message in reversed(history[-_RECENT_MESSAGES:]):
        named = [each for each in documents if each.name in message["content"]]
        named = [each for each in named if not any(each.name in other.name for other in named if other is not each)]
        if not named and message["role"] == "assistant" and "[1]" in message["content"]:
            source = _source_of(message["content"].partition("[1]")[0], library, scope)
            return [each for each in documents if each.name == source] or documents
        if named:
            return named
    return documents


def _source_of(answer: str, library: Library, scope: Scope | None) -> str | None:
    cited = "".join(sentences(answer)[-1:])
    said = content_stems(cited)
    best = library.passages(number for number, _ in library.keyword_search(cited, 1, scope)) if said else []
    return best[0]["source"] if best and len(said & content_stems(best[0]["text"])) >= 0.7 * len(said) else None
