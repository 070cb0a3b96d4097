"""How another passage stands to the one that answers best."""

from pipeline.judging.grades import Relation
from pipeline.judging.readings import Reading
from pipeline.judging.signals import JUDGE, SIFTER, has_another_code
from pipeline.language.passages import document_of, in_context
from pipeline.language.terms import query_terms, terms
from pipeline.models.local import Models
from pipeline.models.protocols import probability
from pipeline.records import Passage
from pipeline.search.precedence import are_versions, is_preferred, one_overrules

# Cosines of two sentences, above that of a shared topic
_SAME_STATEMENT = 0.2
_SAME_MATTER = 0.06
_MAY_REVERSE = -0.07

# Log-odds
_ABOUT_EQUAL = 1.5
_SURE = 1.0
_MAY_ANSWER = -0.5

_BEYOND_DOUBT = 0.9
_CONTRADICTS = {True: 0.6, False: 0.9}  # for a later version of the same file, and for any other document
_ALIKE = 0.4  # the share of their terms that two sentences have in common


def relation(question: str, other: Reading, best: Reading, threshold: float, models: Models) -> Relation:
    """Trust and date choose among rivals, so a rival must speak of the same matter.

    Where neither overrules the other, and only their files' times differ, it must make the very same kind of statement.
    """
    first, second = best.passage, other.passage
    is_meant = one_overrules(first, second)
    if _is_sibling(question, other, best, is_meant):
        return "sibling"
    if (first["source"], first["date"]) == (second["source"], second["date"]) or probability(best.log_odds) < threshold:
        return None
    log_odds = other.by_itself if is_meant else other.log_odds
    answers = probability(log_odds) >= threshold and log_odds >= min(best.log_odds - _ABOUT_EQUAL, _SURE)
    may_answer = JUDGE in other.signals and (answers or (is_meant and log_odds >= _MAY_ANSWER))
    may_reverse = is_meant and is_preferred(second, first) and _bears_on_it(other, first)
    if not (may_answer or may_reverse):
        return None
    said, own = models.embedder.embed_passages([best.sentence, other.sentence])
    likeness = said @ own - models.embedder.related
    if may_answer and (likeness >= _SAME_STATEMENT or run_alike(best.sentence, other.sentence)):
        return "rival"
    if may_answer and answers and is_meant and (likeness >= _SAME_MATTER or probability(log_odds) >= _BEYOND_DOUBT):
        return "rival"
    return "rival" if may_reverse and likeness >= _MAY_REVERSE and _reverses(other, best, models) else None


def _bears_on_it(other: Reading, answering: Passage) -> bool:
    return are_versions(other.passage, answering) or max(other.signals.get(JUDGE, -1), other.signals[SIFTER]) >= 0


def _reverses(other: Reading, best: Reading, models: Models) -> bool:
    """The judge often misses that "pets are no longer allowed" answers a question in the words of the old rule."""
    (inferred,) = models.entailment.judge([(best.sentence, other.sentence)])
    return inferred.contradicted >= _CONTRADICTS[are_versions(other.passage, best.passage)]


def _is_sibling(question: str, other: Reading, best: Reading, is_meant: bool) -> bool:
    """It is of another date or document than the question names, or says the like about something else."""
    text, best_text = in_context(other.passage), in_context(best.passage)
    if best.passage.get("is_of_date") and not other.passage.get("is_of_date"):
        return True
    if are_versions(other.passage, best.passage):
        return has_another_code(question, document_of(other.passage)) and lacks(question, text, best_text)
    if not is_meant and lacks(question, text, document_of(best.passage)):
        return True
    return lacks(question, text, best_text) and run_alike(best.sentence, other.sentence)


def run_alike(first: str, second: str) -> bool:
    said, own = set(terms(first)), set(terms(second))
    return len(said & own) >= _ALIKE * len(said | own)


def lacks(question: str, text: str, beside: str) -> bool:
    """Whether `text` lacks a term of the question that `beside` has."""
    return bool(set(query_terms(question)) & set(terms(beside)) - set(terms(text)))
