"""A grade's evidence in a sentence. It quotes only the question, so it stays when a document is erased."""

from pipeline.answers.flag.signals import Examination
from pipeline.language.scripts import in_language_of

_ON_TOPIC = -3.0  # reranker logits

# The first that applies is told.
_FAULTS = {
    "another code": ("is about another item, not “{}”", "“{}”이(가) 아닌 다른 항목에 관한 것입니다"),
    "another year or number": (
        "is about another year or number, not “{}”",
        "“{}”이(가) 아닌 다른 연도나 번호에 관한 것입니다",
    ),
    "another name": ("is about something else, not “{}”", "“{}”이(가) 아닌 다른 대상에 관한 것입니다"),
    "another sort": ("is about another sort, not “{}”", "“{}”이(가) 아닌 다른 종류에 관한 것입니다"),
    "a code is missing": ("does not mention “{}”", "“{}”을(를) 언급하지 않습니다"),
    "the subject is missing": ("does not mention “{}”", "“{}”을(를) 언급하지 않습니다"),
    "not the kind asked for": ("is on the right subject, but gives no {}", "주제는 맞지만 {} 정보가 없습니다"),
    "the opposite word": ("says the opposite of “{}”", "“{}”의 반대를 말합니다"),
    "words not in the sentence": (
        "is on the right subject, but does not mention “{}”",
        "주제는 맞지만 “{}” 내용이 없습니다",
    ),
}


def nothing_found(question: str) -> str:
    return in_language_of(question, "The search found no passage.", "검색된 구절이 없습니다.")


def why_not(question: str, best: Examination) -> str:
    fault = next((name for name in _FAULTS if name in best.lacks), None)
    if best.signals["relevance"] < _ON_TOPIC and not (best.has_the_name or (fault or "").startswith("another")):
        return in_language_of(question, "No passage is about what was asked.", "질문에 관한 구절이 없습니다.")
    english, korean = _FAULTS.get(
        fault or "", ("is on the subject, but does not clearly answer", "분명한 답을 주지 않습니다")
    )
    words = best.lacks.get(fault or "", "")
    in_korean = best.kind.korean if best.kind and fault == "not the kind asked for" else words
    return in_language_of(
        question, f"The best passage {english.format(words)}.", f"가장 가까운 구절은 {korean.format(in_korean)}."
    )


def why(question: str, winner: Examination, preferred_for: str | None) -> str:
    """`preferred_for` is "trust" or "date" where that put the winner ahead of a closer match."""
    kind, signals = winner.kind, winner.signals
    if kind and "not the kind asked for" not in winner.lacks:
        said = (
            f"The best passage is about what was asked, and gives a {kind.english}.",
            f"질문에 맞는 구절에 {kind.korean} 정보가 있습니다.",
        )
    elif signals["reader"] > 0:
        said = (
            "The best passage is about what was asked, and the reader finds the answer in it.",
            "구절에서 답을 찾았습니다.",
        )
    else:
        said = (
            "The best passage matches the question closely enough to answer it.",
            "질문에 답할 만큼 잘 맞는 구절이 있습니다.",
        )
    preference = {
        None: ("", ""),
        "trust": (" Of those that answer, it is the most trusted.", " 답이 있는 구절 중 신뢰도가 가장 높습니다."),
        "date": (" Of those that answer, it is the newest.", " 답이 있는 구절 중 가장 최근 것입니다."),
    }[preferred_for]
    return in_language_of(question, said[0] + preference[0], said[1] + preference[1])
