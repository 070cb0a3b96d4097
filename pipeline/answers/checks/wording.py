"""What a sentence says beyond its numbers and names: negation, opposites, swapped words and added matter."""

from itertools import pairwise

from pipeline.answers.checks.evidence import Evidence
from pipeline.answers.checks.statements import Statement
from pipeline.answers.checks.vocabulary import FRAMING, OPPOSITES
from pipeline.answers.words import Word, words

MOST_NEW_WORDS = 0.25  # as a share of a sentence's telling words


def changed_negation(claim: Statement, evidence: Evidence) -> str | None:
    if evidence.translated:
        changed = claim.is_negated != evidence.chosen[0].statement.is_negated
    else:
        sources = [pair for sentence in evidence.sentences for pair in _polarities(sentence.statement)]
        changed = any(_negation_differs(clause, negated, sources) for clause, negated in _polarities(claim))
    return "it and the passage differ by a “not”" if changed else None


def _negation_differs(clause: Statement, negated: bool, sources: list[tuple[Statement, bool]]) -> bool:
    likeness = [clause.likeness(source) for source, _ in sources]
    closest = max(likeness, default=0)
    if closest < 1:
        return negated and not any(polarity for _, polarity in sources)
    return all(polarity != negated for each, (_, polarity) in zip(likeness, sources, strict=True) if each == closest)


def _polarities(sentence: Statement) -> list[tuple[Statement, bool]]:
    """Each clause, and whether it is negated, as the later items of "does not cover theft, loss and fire" are."""
    found: list[tuple[Statement, bool]] = []
    for clause in sentence.clauses:
        found.append((clause, clause.is_negated or (bool(found) and found[-1][1] and _is_an_item(clause))))
    return found


def _is_an_item(clause: Statement) -> bool:
    return len(words(clause.text.removeprefix("or "))) <= 2 and ":" not in clause.text and not clause.quantities


def opposite_word(claim: Statement, evidence: Evidence) -> str | None:
    if evidence.translated:
        return None
    for clause in claim.clauses:
        source = max(evidence.clauses, key=clause.likeness)
        for said, opposite in OPPOSITES:
            if clause.holds(said) and source.holds(opposite) and not (source.holds(said) or clause.holds(opposite)):
                return "it says the opposite of the passage"
    return None


def new_words(claim: Statement, evidence: Evidence, question: Statement) -> str | None:
    """A few words of the writer's own are fine, unless they run together or take the place of the passage's."""
    if evidence.translated:
        return None
    telling = [word for word in claim.words if word.stem not in FRAMING]
    new = [word for word in telling if not _is_supported(word, evidence.whole)]
    if swapped := next((word for word in new if _replaces_a_word(word, claim, evidence)), None):
        return f"the passage has another word in place of “{swapped.text}”"
    own = [word for word in new if not question.holds(word.stem)]
    run_together = any(first in own and second in own for first, second in pairwise(claim.words))
    whole_clause = any(each.telling and each.telling <= {word.stem for word in own} for each in claim.clauses)
    if run_together or whole_clause or len(own) > MOST_NEW_WORDS * len(telling):
        return f"the passage does not say “{' … '.join(word.text for word in own[:3])}”"
    return None


def _is_supported(word: Word, source: Statement) -> bool:
    if source.holds(word.stem):
        return True
    if word.stem.isascii():  # "manufacturer" and "manufacturing"
        return len(word.stem) >= 6 and any(len(stem) >= 6 and stem[:6] == word.stem[:6] for stem in source.stems)
    is_verb = word.text[-1] in "다요며고" and word.stem[-1] == word.text[-1]
    return is_verb and source.holds(word.text[: max(1, len(word.text) - 3)])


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
