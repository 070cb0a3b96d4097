"""Names must stand in the sources. The entailment model overlooks one that is added, or spelled nearly alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from pipeline.language.quantities import CODE, quantities, unit_at
from pipeline.scripts import HANGUL, is_korean

_WORD = re.compile(r"(?:[A-Z]\.){2,}|[A-Za-z]+")
_CAPITALISED_RUN = re.compile(r"(?!The )[A-Z][a-z]+(?: (?:of |and )?[A-Z][a-z]+)+")
_BEFORE_A_SENTENCE = re.compile(r"(?:\A|[.!?:|–—]|\s-)[\W\d]*\Z")
_LABEL = re.compile(r"(?:\A|(?<=[:|] ))[^:|]{1,60}:")  # as in "Fees And Charges: none apply"
_ENDINGS = ("s", "es", "n", "an", "ian", "ese")  # Mondays, Asian, Japanese
_SHORTEST_STEM = 3
_LONGEST_JOINER = 3  # letters, as in "Bank of Ellery"
# Hangul has no capitals. There a name shows as a bare noun, with no particle or ending, before another: 김민수 팀장.
_NOT_BARE = (
    "은는이가을를에의도로와과서고면며게지만나한할된인간어아해야터"
    "까랑든던적다요히데른운란러려니때후전중기용식님록라테진여"
)
_BARE_NOUN = re.compile(rf"\b([{HANGUL}]{{3,20}})(?<![{_NOT_BARE}]) (?=([{HANGUL}]{{2}}))")


class Names:
    """The names that a text gives."""

    def __init__(self, text: str) -> None:
        words = _words(text)
        self._stems = {stem for word in set(words) for stem in _stems(word)}
        self._acronyms = {word for word in words if word.isupper()}
        self._initials = "".join(w[0] if w[0].isupper() else " " * (len(w) > _LONGEST_JOINER) for w in words)
        self._unspaced = "".join(text.split())
        self._before: dict[str, set[str]] = defaultdict(set)
        for noun, following in _BARE_NOUN.findall(text):
            self._before[following].add(noun)

    def missing_from(self, claim: str) -> str | None:
        """The claim's first name that the text lacks. Initials may stand for the words, either way."""
        for name in _names(_CAPITALISED_RUN.sub(self._unless_abbreviated, _without_accents(claim))):
            if not _stems(name) & self._stems and name.removesuffix("s") not in self._initials:
                return name
        nouns = _BARE_NOUN.findall(claim)
        return next((noun for noun, following in nouns if self._replaces(noun, following, claim)), None)

    def _replaces(self, noun: str, following: str, claim: str) -> bool:
        """Whether a new noun stands where the text has another. 서울시 for 서울특별시 is not new."""
        others = self._before.get(following, set())
        is_known = noun in self._unspaced or any(len(each) != len(noun) and each[:2] == noun[:2] for each in others)
        return bool(others) and not is_known and not any(each in claim for each in others)

    def _unless_abbreviated(self, run: re.Match[str]) -> str:
        return run[0].lower() if "".join(re.findall("[A-Z]", run[0])) in self._acronyms else run[0]


def is_translation(claim: str, source: str) -> bool:
    """A translator also translates names, or spells them by ear. Korean keeps those in Latin letters as they are."""
    plain = [word for word in _words(claim) if word.islower()]
    known = {word.lower() for word in _words(source)}
    return not is_korean(claim) and 4 * sum(word in known for word in plain) < len(plain)


def _names(claim: str) -> Iterator[str]:
    """Any word may have a capital at the start of a sentence or in a label. Codes and months are checked as such."""
    text, has_capitals = CODE.sub(lambda code: "0" * len(code[0]), claim), not is_korean(claim)
    exempt = [(each.start, each.end) for each in quantities(text)]
    exempt += [each.span() for each in _LABEL.finditer(text) if has_capitals and _is_title(each[0])]
    for word in _WORD.finditer(text):
        name = word[0].replace(".", "")
        opens = has_capitals and _BEFORE_A_SENTENCE.search(text[max(0, word.start() - 20) : word.start()])
        is_exempt = opens or unit_at(name, whole=True) or any(start <= word.start() < end for start, end in exempt)
        if len(name) > 1 and not name.islower() and not is_exempt:
            yield name


def _is_title(label: str) -> bool:
    return all(word[0].isupper() or len(word) <= _LONGEST_JOINER + 1 for word in _words(label))


def _stems(word: str) -> set[str]:
    stems = (word.lower().removesuffix(ending) for ending in _ENDINGS)
    return {word.lower(), *(stem for stem in stems if len(stem) >= _SHORTEST_STEM)}


def _words(text: str) -> list[str]:
    return [word.replace(".", "") for word in _WORD.findall(_without_accents(text))]


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))
