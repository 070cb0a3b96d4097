"""Finds e-mail addresses, keys and identifying numbers in a query."""

import re
from typing import Literal

_EMAIL = re.compile(
    r"(?i)[\w+-] ?(?:@|\[at\]|\(at\)|골뱅이) ?[\w-]++ ?(?:\.|[\[(]dot[\])] ?)[a-z]|\w at \w++ dot (?:com|net|org)"
)
_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|pk|rk|gh[opsur]|github_pat|glpat|xox[abprs]|hf|tvly|npm|pypi)[-_][\w-]{8}"
    r"|AKIA[A-Z0-9]{8}|AIza[\w-]{8}|eyJ[\w-]{8})|PRIVATE KEY--|ssh-(?:rsa|ed25519) \w|://[^\s/:@]++:[^\s/@]++@"
)
# A value after its label, which counts if it does not look like an ordinary word.
_LABELLED_SECRET = re.compile(
    r"(?i)(?:(?<![a-z])(?:pass(?:word|wd|code|phrase)|pwd?|pin|otp|cv[vc]|secret|token|bearer|api[ _-]?key"
    r"|(?:access|door|gate|security|verification|recovery|licen[cs]e|product) (?:code|key))(?![a-z])"
    r"|비밀 ?번호|비번|암호|패스워드|인증 ?번호|토큰|api ?키)"
    r"(?: ?[:=] ?[!-~]{3}|(?: is| was| for \w++ is|[은는이가])? ['\"]?(?=[!-~]{4})[!-~]{0,30}?[0-9#$%&*@])"
)
_TOKEN = re.compile(
    r"[A-Za-z0-9+=/_-]{32,}|[A-Za-z0-9+=]{16,}|(?:[A-Z0-9]{4,6}-){3,8}[A-Z0-9]{4,6}|(?:[0-9a-f]{4,8}-){4}[0-9a-f]{12}"
)
_DIGIT_GROUPS = re.compile(r"\d++(?:(?:[ .-]|\) ?| - | ?\()\d++)*+")
_YEAR = r"(?:1\d|20)\d\d"
_NOT_AN_IDENTIFIER = re.compile(
    rf"(?:\d\d? )?{_YEAR}(?:[ -]++(?:{_YEAR}|\d\d?))?"  # 4 1776, 1939-1945
    rf"|(?:19|20)\d\d(?:[ -]++(?:19|20)\d\d)++"
    rf"|{_YEAR}[ .-]\d\d?[ .-]\d\d?(?: \d\d?)?|\d\d?[ .-]\d\d?[ .-]{_YEAR}"  # dates
    r"|\d{1,4}\.\d++|[1-9]\d{0,2}(?:[ .]?000)++|[1-9]\d?0{5,}"  # decimals and round amounts
)
_LABELLED_NUMBER = re.compile(
    r"(?i)(?:\b(?:account|acct|card|passport|ssn|employee|customer|patient|member|policy|order|invoice|case|claim"
    r"|ticket|booking|serial|tracking|phone|tel|id|badge|plate)(?: (?:number|no\.?|id|ending(?: in)?|ref\w*+))?(?: is)?"
    r"|계좌|카드|여권|사번|학번|주문|송장|고객|회원|환자|전화)(?: ?번호)?[은는이가]?[ :#]*+[a-z]{0,4}-?\d(?:-?\d){4}"
    r"|\bnumber [a-z]{1,3}(?: ?\d){5}|\bending in \d{4}\b|\b\d{6}-[1-4]\*|\b\d{3}-\d{4}\b"
    r"|(?<!\d)\d{2,3}[가-허] ?\d{4}(?![\d년])"  # a Korean number plate
)
_LONG = 7  # digits: a local telephone number


def find_identifier(query: str) -> Literal["email", "key", "number"] | None:
    if _KEY.search(query):
        return "key"
    if _EMAIL.search(query):
        return "email"
    if _LABELLED_SECRET.search(query) or any(map(_looks_random, _TOKEN.findall(query))):
        return "key"
    if _LABELLED_NUMBER.search(query) or any(map(_is_long_number, _DIGIT_GROUPS.findall(query))):
        return "number"
    return None


def _looks_random(token: str) -> bool:
    """Letters and digits mixed, or the case changing more often than in a class name."""
    mixed = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", token))
    return mixed >= 2 or len(re.findall(r"[a-z][A-Z]", token)) > len(token) / 5


def _is_long_number(number: str) -> bool:
    return sum(map(str.isdigit, number)) >= _LONG and not _NOT_AN_IDENTIFIER.fullmatch(number)
