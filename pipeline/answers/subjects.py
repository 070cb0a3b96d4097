"""What a question is about, and the question that results when a follow-up leans on it. Words only, and no search."""

import re
from itertools import groupby

from pipeline.answers.flag.gaps import CODE, telling_words
from pipeline.language.scripts import is_korean
from pipeline.language.sentences import Span
from pipeline.language.words import Word, content_stems, words

_ELLIPSIS = re.compile(
    r"(?i)(?:(?:and|so|then|ok|okay),? )?(?:what|how) about (?P<about>.+?)\W*"
    r"|and (?!(?:wh\w+|how|is|are|was|were|do|does|did|can|could|will|would|should|has|have|if)\b)(?P<and>.+?)\W*"
    r"|(?:그럼|그러면|그리고),? (?P<then>.+?)[은는]요?\W*|(?P<polite>.+?)[은는]요\W*"
)
_OPENING = re.compile(r"(?i)^(?:and|but|so|also|then|그럼|그러면|그리고),? ")
_PRONOUN = re.compile(
    r"(?i)\b(?:(?P<person>he|she|him)|(?P<persons>his|her)|(?P<owner>its|their)|they|them"
    r"|it(?!(?:['’]s| is| was)? (?:\w+ ){1,2}?(?:to|that)\b)"  # not "is it possible to"
    r"|(?:this|that|these|those)(?: one)?(?=\W*$| (?:mean|cost|work|happen|take|apply)\b))\b"
    r"|(?<![가-힣])(?P<korean>그[는가녀]\w?|[그이](?:것|건|거|게|걸)\w?|그(?:때|곳|분)\w{0,2}"
    r"|거기\w{0,2}|그 사람\w?)(?![가-힣])"
)
_POINTING = re.compile(r"(?i)\b(?:this|these|those|the same|there\W*$)|(?<![가-힣])(?:그|해당) ")
# What is asked about a subject, and so no part of it.
_PREDICATES = content_stems(
    """cost weigh last start begin end open close work run lead supply deliver receive pay paid allow need stay live
    found build built launch made located do apply cover include hold keep day week month year hour minute policy"""
)
_LONGEST_ELLIPSIS = 5  # words


def named_in(text: str) -> list[Span]:
    """Codes, and runs of capitalised words that do not merely open a sentence."""
    if codes := [found.span() for found in CODE.finditer(text)]:
        return codes
    opens_a_sentence = {found.end() for found in re.finditer(r"^\W*|[.?!\]] +", text)}

    def is_name(word: Word) -> bool:
        return word.text[0].isupper() and word.is_content and (word.start not in opens_a_sentence or is_korean(text))

    runs = (list(run) for named, run in groupby(words(text), is_name) if named)
    return [(run[0].start, run[-1].end) for run in runs]


def subject_span(question: str) -> Span | None:
    """Its longest name, or else its longest phrase. A Korean question opens with its subject."""
    if named := named_in(question):
        return max(named, key=lambda span: span[1] - span[0])
    phrases: list[Span] = []
    for word in (each for each in telling_words(question) if each.stem not in _PREDICATES):
        end = word.end if word.text.isascii() else word.start + len(word.stem)
        joins = phrases and question[phrases[-1][1] : word.start] in (" ", "-")
        phrases.append((phrases.pop()[0] if joins else word.start, end))
    if is_korean(question):
        return next(iter(phrases), None)
    return max(reversed(phrases), key=lambda span: len(question[span[0] : span[1]].split()), default=None)


def subject_of(question: str) -> str:
    span = subject_span(question)
    return question[span[0] : span[1]] if span else ""


def subject_words(question: str) -> list[Word]:
    start, end = subject_span(question) or (0, 0)
    return [word for word in telling_words(question) if start <= word.start < end]


def with_subject(question: str, subject: str) -> str:
    question = _OPENING.sub("", question)
    if is_korean(question):
        return f"{subject} {question}"
    body = question.rstrip("?.! ")
    return f"{body} ({subject}){question[len(body) :]}"


def points_back(question: str) -> bool:
    return bool(_PRONOUN.search(question) or _POINTING.search(question))


def completed(query: str, previous: str, reply: str) -> str | None:
    """None unless the query's own wording leans on the previous question, or on the reply to it."""
    span = subject_span(previous)
    if span is None:
        return None
    ellipsis = _ELLIPSIS.fullmatch(query)
    new = ellipsis[ellipsis.lastgroup or 0] if ellipsis else ""
    if new and len(new.split()) <= _LONGEST_ELLIPSIS and not _PRONOUN.search(new):
        return _asked_again(previous, span, new)
    subject, pronoun = previous[span[0] : span[1]], _PRONOUN.search(query) or _POINTING.search(query)
    if pronoun is None or content_stems(subject) <= content_stems(query):
        return None
    before = query[: pronoun.start()]
    if named_in(before) or len(telling_words(before)) > 2:  # it points within the query
        return None
    if pronoun.lastgroup in ("person", "persons") and re.match(r"\W*[Ww]ho\b(?! (?:is|was) [A-Z])", previous):
        if not (person := _person_in(reply, previous)):
            return with_subject(query, subject)
        subject = person
    if pronoun.re is _POINTING:
        return with_subject(query, subject)
    owns = pronoun.lastgroup in ("persons", "owner") and query[pronoun.end() :].strip("?.! ")
    return _OPENING.sub("", before + subject + ("'s" if owns else "") + query[pronoun.end() :])


def _asked_again(previous: str, span: Span, new: str) -> str:
    """The previous question about a new subject, or a new question about the previous subject."""
    bare = re.sub(r"(?i)^(?:(?:in|for|at|on|with|from|to) )?(?:the |an? )?", "", new)
    is_named = bool(named_in(f"about {bare}"))
    shares_a_word = bool(content_stems(new) & content_stems(previous))
    if not named_in(previous) or (is_named and bool(CODE.search(new)) == bool(CODE.search(previous))):
        return previous[: span[0]] + bare + previous[span[1] :]
    if is_named or shares_a_word:
        return f"{new}?"
    subject = previous[span[0] : span[1]]
    particle = "은" if (ord(new[-1]) - ord("가")) % 28 else "는"  # by whether the last syllable ends in a consonant
    return f"{subject}의 {new}{particle}?" if is_korean(new) else f"What is the {bare} of {subject}?"


def _person_in(reply: str, question: str) -> str:
    first_sentence = re.split(r" ?\[\d+\]", reply)[0]
    names = re.findall(r"\b[A-Z][a-z]+(?: [A-Z](?:\.|[\w'’-]+))+", first_sentence)
    return next((name for name in names if not content_stems(name) & content_stems(question)), "")
