"""What a sentence says beyond its numbers and names: negation, opposites, swapped words and added matter."""

import re
from itertools import pairwise

from pipeline.answers.checks.evidence import Evidence
from pipeline.answers.checks.statements import Statement
from pipeline.answers.checks.vocabulary import FRAMING, NEGATION, OPPOSITES, SYNONYMS
from pipeline.language.words import Word, words

MOST_NEW_WORDS = 0.25  # as a share of a sentence's telling words
_ON_CONDITION = re.compile(r"(?i)\b(?:only|if|with|needs?|requires?|required|must)\b|경우|필요|[아어해]야|[으하]면")
_DERIVED = re.compile(r"(?:e?r|or|al|ship|ance|ence|ure|able|ive)")


def changed_negation(claim: Statement, evidence: Evidence) -> str | None:
    if evidence.translated:
        changed = claim.is_negated != evidence.chosen[0].statement.is_negated
    else:
        sources = [pair for sentence in evidence.sentences for pair in _polarities(sentence.statement)]
        changed = any(
            _negation_differs(clause, negations, sources) or _scope_differs(clause, negations, claim, sources)
            for clause, negations in _polarities(claim)
        )
    return "it and the passage differ by a “not”" if changed else None


def wrong_yes_or_no(says_yes: bool, claim: Statement, evidence: Evidence, question: Statement) -> str | None:
    """A "yes" needs a sentence that affirms what was asked, and a "no" one that denies or corrects it."""
    if question.is_negated:
        return "its “yes” or “no” to a negative question cannot be checked"
    denies = bool(_polarities(claim)[0][1])
    corrects = any(not any(map(each.agrees_with, claim.quantities)) for each in question.quantities) or any(
        question.holds(asked) and claim.holds(said) for asked, said in OPPOSITES
    )
    repeats = 2 * sum(map(claim.holds, question.telling)) > len(question.telling)
    if says_yes:
        within_a_limit = bool(claim.bounds)
        wrong = denies or (corrects and not within_a_limit) or _asks_what_is_denied(question, evidence)
    else:
        wrong = not claim.is_negated and not corrects and repeats and "only" not in claim.text
    return f"the passage does not bear out its “{'yes' if says_yes else 'no'}”" if wrong else None


def _asks_what_is_denied(question: Statement, evidence: Evidence) -> bool:
    sources = [pair for sentence in evidence.sentences for pair in _polarities(sentence.statement)]
    return _scope_differs(question, 0, question, sources)


def _negation_differs(clause: Statement, negations: int, sources: list[tuple[Statement, int]]) -> bool:
    likeness = [clause.likeness(source) for source, _ in sources]
    closest = max(likeness, default=0)
    if closest < 1:
        return bool(negations) and not any(count for _, count in sources)
    # "Not allowed without consent" is "allowed with consent".
    fitting = {negations, 2} if not negations and _ON_CONDITION.search(clause.text) else {negations}
    return all(count not in fitting for each, (_, count) in zip(likeness, sources, strict=True) if each == closest)


def _scope_differs(clause: Statement, negations: int, claim: Statement, sources: list[tuple[Statement, int]]) -> bool:
    """It affirms a word that the passage only denies, or denies more: "no effects" for "no serious effects"."""
    for source in (source for source, count in sources if count == 1 and not source.is_korean):
        negation = NEGATION.search(source.text)
        denied = [word for word in source.words if word.start >= (negation.end() if negation else 0)]
        if negations:
            pairs = ((a, b) for a, b in pairwise(denied) if a.end + 1 == b.start and a.stem not in FRAMING)
            if any(clause.holds(noun.stem) and not _is_supported(qualifier, claim) for qualifier, noun in pairs):
                return True
            continue
        # What stands before the "not" is denied only together with what follows it.
        repeated = source.words if denied and all(_is_supported(word, clause) for word in denied) else denied
        for word in (word for word in repeated if word.stem not in FRAMING and clause.holds(word.stem)):
            if all(count == 1 for other, count in sources if other.holds(word.stem)):
                return True
    return False


def _polarities(sentence: Statement) -> list[tuple[Statement, int]]:
    """Each clause with its number of negations. The later items of "does not cover theft, loss and fire" have one."""
    found: list[tuple[Statement, int]] = []
    for clause in sentence.clauses:
        inherited = found[-1][1] if found and _is_an_item(clause) else 0
        found.append((clause, len(NEGATION.findall(clause.text)) or inherited))
    return found


def _is_an_item(clause: Statement) -> bool:
    return len(words(clause.text.removeprefix("or "))) <= 2 and ":" not in clause.text and not clause.quantities


def opposite_word(claim: Statement, evidence: Evidence) -> str | None:
    if evidence.translated:
        return None
    for clause in claim.clauses:
        source = max(evidence.clauses, key=clause.likeness)
        for said, opposite in OPPOSITES:
            if {said, opposite} & clause.stems == {said} and {said, opposite} & source.stems == {opposite}:
                return "it says the opposite of the passage"
    return None


def new_words(claim: Statement, evidence: Evidence, question: Statement) -> str | None:
    """A few words of the writer's own are fine, unless they run together or take the place of the passage's."""
    if evidence.translated:
        return None
    telling = [word for word in claim.words if word.stem not in FRAMING]
    new = [word for word in telling if not _is_supported(word, evidence.whole)]
    replacing = (word for word in new if _replaces_a_word(word, claim, evidence))
    if swapped := next(replacing, None) or _other_subject(claim, evidence):
        return f"the passage has another word in place of “{swapped.text}”"
    own = [word for word in new if not question.holds(word.stem)]
    run_together = any(first in own and second in own for first, second in pairwise(claim.words))
    whole_clause = any(each.telling and each.telling <= {word.stem for word in own} for each in claim.clauses)
    may_be_a_name = any(not word.text.isascii() and not _is_korean_verb(word) for word in own)
    if run_together or whole_clause or may_be_a_name or len(own) > MOST_NEW_WORDS * len(telling):
        return f"the passage does not say “{' … '.join(word.text for word in own[:3])}”"
    return None


def _is_supported(word: Word, source: Statement) -> bool:
    if any(map(source.holds, SYNONYMS.get(word.stem, {word.stem}))):
        return True
    if word.stem.isascii():
        return any(_are_kin(*sorted((word.stem, stem), key=len)) for stem in source.stems)
    return _is_korean_verb(word) and source.holds(word.text[: max(1, len(word.text) - 3)])


def _are_kin(shorter: str, longer: str) -> bool:
    """ "Lead" and "leader", or "manufacturer" and "manufacturing"."""
    if len(shorter) >= 6:
        return shorter[:6] == longer[:6]
    return len(shorter) >= 3 and longer.startswith(shorter) and bool(_DERIVED.fullmatch(longer, len(shorter)))


def _is_korean_verb(word: Word) -> bool:
    return bool(re.search(r"(?:[다요며고면야]|[하되][는여어]?|[한할된될])$", word.text)) and "입니다" not in word.text


def _other_subject(claim: Statement, evidence: Evidence) -> Word | None:
    """ "The landlord shall pay", of a passage that has a landlord too, but says "the tenant shall pay"."""
    source = evidence.chosen[0].statement
    if min(len(claim.words), len(source.words)) < 3 or claim.is_korean:
        return None
    (said, *after), (meant, *following) = claim.words[:3], source.words[:3]
    same_after = [word.stem for word in after] == [word.stem for word in following]
    differs = not _is_supported(said, source) and not claim.holds(meant.stem) and meant.stem not in FRAMING
    return said if same_after and differs and not evidence.labels.holds(said.stem) else None


def _replaces_a_word(word: Word, claim: Statement, evidence: Evidence) -> bool:
    """Whether the passage has, beside one of the word's neighbours, a word that the claim has dropped."""
    index = claim.words.index(word)
    for step in (-1, 1):
        if not 0 <= index + step < len(claim.words):
            continue
        neighbour = claim.words[index + step]
        for sentence in evidence.chosen:
            for beside, other in pairwise(sentence.statement.words[::-step]):
                if beside.stem == neighbour.stem and other.stem not in FRAMING and not claim.holds(other.stem):
                    return True
    return False
