"""Whether one reply is right."""

import re
import unicodedata
from typing import Literal

from pipeline.evaluation.cases import Case
from pipeline.evaluation.spreadsheet_forms import typed_forms
from pipeline.language.quantities import quantities
from pipeline.language.words import content_stems, words
from pipeline.records import Route

Judgement = Literal["right", "wrong", "missed", "unjudged"]

JUDGED_CHARACTERS = 600  # so that a reply earns nothing by its length
LONG_ANSWER = 8  # words


def judge(case: Case, route: Route, response: str, web_tried: bool) -> Judgement:
    """ "Wrong" is an answer that is not right; "missed" is no answer where there is one.

    "Unjudged" is a reply of which the case cannot tell: one that needed the web, or avoids a known wrong answer.
    """
    if route != "none" and case.wrong_answer and holds(response, case.wrong_answer):
        return "wrong"
    if case.route is None or (case.route == "web" and route == "none" and not web_tried):
        return "unjudged"
    if route == "none":
        return "right" if case.route == "none" else "missed"
    if case.answers and case.route != "none":
        return "right" if any(holds(response, answer) for answer in case.answers) else "wrong"
    return "right" if route == case.route else "wrong"


def holds(response: str, answer: str, characters: int = JUDGED_CHARACTERS) -> bool:
    """The answer's words stand in the reply in order, or most of a long answer's do. Its numbers must all be there."""
    response = re.sub(r"\[\d+\]", " ", unicodedata.normalize("NFKC", response))[:characters]
    answer = unicodedata.normalize("NFKC", answer).strip()
    if any(_has_words(response, form) or _has_values(response, form) for form in typed_forms(answer)):
        return True
    if is_contradicted(response, answer):
        return False
    return _has_words(response, answer) or _has_values(response, answer) or _has_gist(response, answer)


def is_contradicted(response: str, answer: str) -> bool:
    """The reply has a number's digits, but only with another sign, currency or unit."""
    stated = quantities(response)
    for wanted in quantities(answer):
        alike = [each for each in stated if abs(each.value) == abs(wanted.value)]
        if alike and not any(map(wanted.agrees_with, alike)):
            return True
    return False


def _has_words(response: str, answer: str) -> bool:
    said, wanted = _spelled_alike(response), _spelled_alike(answer)
    if not wanted:
        return answer in response
    # Korean joins particles to a word, and spaces its compounds freely.
    loosely = r"(?<![\d.])" + " ?".join(map(re.escape, wanted.replace(" ", "")))
    return f" {wanted} " in f" {said} " or (not wanted.isascii() and bool(re.search(loosely, said)))


def _has_values(response: str, answer: str) -> bool:
    """However numbers and units are spelled: "3" is "three", and "$160" is "160 dollars". A clock time is no number."""
    wanted = _by_value(answer)
    return bool(wanted) and ":" not in answer and f" {wanted} " in f" {_by_value(response)} "


def _has_gist(response: str, answer: str) -> bool:
    stems, stated = content_stems(answer), quantities(response)
    if len(words(answer)) < LONG_ANSWER or not all(any(map(each.agrees_with, stated)) for each in quantities(answer)):
        return False
    return len(stems & content_stems(response)) >= 0.8 * len(stems) > 0


def _by_value(text: str) -> str:
    pieces, position = [], 0
    for each in quantities(text):
        value = f"{each.value.normalize():f}"
        named = [f"month:{value}"] if each.unit == "month of the year" else [value, each.unit]
        pieces += [*_folded(text[position : each.start]), *named]
        position = each.end
    pieces += _folded(text[position:])
    return " ".join("1" if piece == "one" else piece for piece in pieces if piece)


def _spelled_alike(text: str) -> str:
    """English stems, with each number in one spelling: "1,200.00" and "1200" are the same, "2" and "2.5" are not."""
    pieces, position = [], 0
    for number in re.finditer(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?", text):
        digits = number[0].replace(",", "")
        pieces += _folded(text[position : number.start()])
        pieces.append(digits.rstrip("0").rstrip(".") if "." in digits else digits)
        position = number.end()
    return " ".join([*pieces, *_folded(text[position:])]).casefold()


def _folded(text: str) -> list[str]:
    return [word.stem if word.text.isascii() else word.text for word in words(text)]
