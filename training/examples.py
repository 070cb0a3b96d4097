"""What a judge is shown for one question: its answer, near misses made from the answer, and the search's rivals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from training.corpus import Searched
from training.libraries import Question, Text

CHOICES = 7
_NUMBER = re.compile(r"\b[A-Za-z]*-?\d[\d.,]*\d(?![\d.,])")
_SHORTEST_REST = 40  # characters
_SAME_DOCUMENT = 12  # characters of a context


@dataclass(frozen=True)
class Pair:
    """`passage` is the text's place in the question's library, unless a change has made it a negative."""

    question: str
    text: Text
    passage: int | None = None
    answers: bool = False
    needed: Sequence[int] = ()


def choices_for(searched: Searched, number: int, everything: Sequence[Searched], random: Random) -> list[Pair]:
    """Always `CHOICES` of them, of which one answers at most."""
    question, texts = searched.library.questions[number], searched.library.texts
    asked = _retyped(question, searched, random)

    def stranger() -> Pair:
        return Pair(asked, random.choice(random.choice(everything).library.texts))

    pairs = [Pair(asked, texts[each], each) for each in question.near[:1]]
    if question.answers:
        pairs += _from_the_answer(asked, question, texts, random)
    if random.random() < 0.25:  # rivals are all on the topic, and a real library has much that is not
        pairs.append(stranger())
    rivals = [each for each in searched.candidates[number] if each not in {*question.related, *question.near[:1]}]
    turns = {each: random.expovariate(1) * (rank + 2) for rank, each in enumerate(rivals)}  # mostly the likeliest
    for rival in sorted(rivals, key=turns.__getitem__)[: CHOICES - len(pairs)]:
        pairs.append(_widened(Pair(asked, texts[rival], rival), question, texts, random))
    return pairs + [stranger() for _ in range(CHOICES - len(pairs))]


def _retyped(question: Question, searched: Searched, random: Random) -> str:
    text, previous = question.text, question.previous
    if random.random() < (0.3 if searched.is_public else 0.15):  # so that tidy typing tells nothing
        text = text.lower().rstrip("?") if text.endswith("?") else f"{text[0].upper()}{text[1:]}?"
    if not previous and random.random() < 0.05:  # a change of subject, which must do no harm
        previous = random.choice(searched.library.questions).text
    return str(Question(text, previous))


def _from_the_answer(asked: str, question: Question, texts: list[Text], random: Random) -> Iterator[Pair]:
    passage, needed = random.choice(list(question.answers.items()))
    answer = _widened(Pair(asked, texts[passage], passage, True, needed), question, texts, random)
    if random.random() < 0.9:  # otherwise the search missed it
        yield _thinned(answer, random) if needed and random.random() < 0.25 else answer
    rest = tuple(each for number, each in enumerate(answer.text.sentences) if number not in answer.needed)
    if needed and len(" ".join(rest)) > _SHORTEST_REST and random.random() < 0.35:
        yield Pair(asked, replace(answer.text, sentences=rest))
    said = str(texts[passage])
    old = next((each for each in _NUMBER.findall(question.text) if each in said and each in asked), None)
    if old and random.random() < 0.3:
        new = f"{old[:-1]}{(int(old[-1]) + random.randint(1, 9)) % 10}"
        if new not in said:
            yield Pair(asked.replace(old, new), texts[passage])


def _widened(pair: Pair, question: Question, texts: list[Text], random: Random) -> Pair:
    """Now and then with a neighbour, so that a judge suits longer passages too."""
    assert pair.passage is not None
    own, other = pair.text, pair.passage + random.choice((-1, 1))
    is_row = sum(": " in each for each in own.sentences) > 0.6 * len(own.sentences)
    if random.random() > 0.25 or is_row or other in question.related or other not in range(len(texts)):
        return pair
    neighbour = texts[other]
    if neighbour.context[:_SAME_DOCUMENT] != own.context[:_SAME_DOCUMENT]:
        return pair
    if other > pair.passage:
        return replace(pair, text=Text(own.context, own.sentences + neighbour.sentences))
    needed = [len(neighbour.sentences) + each for each in pair.needed]
    return replace(pair, text=Text(neighbour.context, neighbour.sentences + own.sentences), needed=needed)


def _thinned(pair: Pair, random: Random) -> Pair:
    """Without some sentences after the answer, so that a gap or a short text does not give the negatives away."""
    kept = tuple(each for n, each in enumerate(pair.text.sentences) if n <= max(pair.needed) or random.random() < 0.4)
    return replace(pair, text=replace(pair.text, sentences=kept))
