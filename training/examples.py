"""What the judge is shown: for each question its answer, its rivals, and near misses made from the answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from pipeline.models.heads import after
from training.libraries import Library, Text

_NAME_OR_NUMBER = re.compile(r"(?<=\s)[A-Z][\w-]{2,}(?: [A-Z][\w-]+)*|\b[A-Za-z]*-?\d[\d.,]*\d(?![\d.,])")
_HEADING = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,2}")


@dataclass(frozen=True)
class Pair:
    question: str
    text: Text
    answers: bool
    needed: Sequence[int] = ()


def pairs_for(library: Library, number: int, random: Random) -> Iterator[Pair]:
    question, likeliest = library.questions[number], library.likeliest[number]
    previous = question.previous
    if not previous and random.random() < 0.06:  # a change of subject, which must do no harm
        previous = random.choice(library.questions).text
    asked = after(previous, question.text)
    if not library.is_quiz and random.random() < 0.15:  # so that tidy typing tells nothing
        asked = asked.lower().rstrip("?") if asked.endswith("?") else f"{asked[0].upper()}{asked[1:]}?"
    if random.random() < 0.25:  # rivals are all on the topic, and a real library has much that is not
        yield Pair(asked, library.strangers[number], False)
    rivals = [each for each in likeliest if each not in question.related and each not in question.near]
    if not question.answers:
        chosen = [*question.near[:1], *([random.choice(rivals[:3])] if rivals and random.random() < 0.6 else [])]
        yield from (Pair(asked, library.texts[each], False) for each in chosen or rivals[:1])
        return
    passage = random.choice(list(question.answers))
    text, needed = library.texts[passage], question.answers[passage]
    answer = Pair(asked, text, True, needed)
    yield _thinned(answer, random) if needed and random.random() < 0.25 else answer
    for among in (rivals[:2],) if library.is_quiz else (rivals[:2], rivals[2:10]):
        if among and random.random() < (0.8 if among[0] == rivals[0] else 0.5):
            yield Pair(asked, library.texts[random.choice(among)], False)
    rest = tuple(each for number, each in enumerate(text.sentences) if number not in needed)
    if needed and len(" ".join(rest)) > 40 and random.random() < 0.45:
        yield Pair(asked, replace(text, sentences=rest), False)
    if random.random() < 0.4 and (swapped := _swapped(question.text, text, library, random)):
        yield Pair(after(previous, swapped), text, False)


def topic_pairs(library: Library, random: Random) -> Iterator[Pair]:
    """A bare topic is answered by the start of its section, and by no passage of another library."""
    opening = [each for each in library.texts if len(each.sentences) > 1 and _HEADING.fullmatch(each.sentences[0])]
    for text in random.sample(opening, min(1, len(opening))):
        topic = text.sentences[0].lower()
        asked = random.choice(["{}", "tell me about {}"] if topic.isascii() else ["{}", "{} 알려줘"]).format(topic)
        yield Pair(asked, text, True, range(1, len(text.sentences)))
        yield Pair(asked, random.choice(library.strangers), False)


def _thinned(pair: Pair, random: Random) -> Pair:
    """Without some sentences after the answer, so that a gap or a short text does not give the negatives away."""
    kept = tuple(each for n, each in enumerate(pair.text.sentences) if n <= max(pair.needed) or random.random() < 0.4)
    return replace(pair, text=replace(pair.text, sentences=kept))


def _swapped(question: str, text: Text, library: Library, random: Random) -> str | None:
    """The question about another name, code or year than the passage is about."""
    whole, other = str(text), random.choice(library.texts)
    if library.is_quiz and text.context and text.context in question and other.context not in whole:
        return question.replace(text.context, other.context)
    shared = [each for each in _NAME_OR_NUMBER.findall(question) if each in whole]
    if not shared:
        return None
    old = random.choice(shared)
    if old[-1].isdigit():
        new = f"{old[:-1]}{(int(old[-1]) + random.randint(1, 9)) % 10}"
    elif library.is_quiz:
        names = [each for each in _NAME_OR_NUMBER.findall(" ".join(other.sentences)) if not each[-1].isdigit()]
        new = random.choice(names or [old])
    else:  # in a handbook a name is often the owner's own, and the rule holds without it
        return None
    return None if new in whole else question.replace(old, new)
