"""Documents, web pages and questions with known answers, generated from a seed. All of them grow with `scale`."""

import random
import re
from dataclasses import dataclass, field

_SYLLABLES = ("bar", "cor", "del", "fen", "gar", "hol", "kel", "lan", "mor", "nor", "pel", "ros", "tal", "ven", "wick")
_GOODS = ("timber", "flour", "paint", "cable", "glass", "tiles", "paper", "wool", "salt", "rope", "copper", "seed")
_TEAMS = ("The night shift", "The repair crew", "The audit team", "The sales office", "The drivers", "The new staff")
_DEEDS = ("inspected", "shipped", "counted", "returned", "repacked", "ordered", "insured", "relabelled")
_MONTHS = ("January", "March", "April", "June", "July", "September", "October", "December")
_REGIONS = ("North", "South", "East", "West")
AMOUNTS = ("monthly rent", "deposit", "cleaning fee", "parking fee")  # one for each interface's grid
OLD_TERMS, NEW_TERMS = "terms.md", "revised-terms.md"
CASES = 3  # of a fact, a total and a follow-up


@dataclass(frozen=True)
class Case:
    """It is answered rightly by `route`, with `needed` of the `expected` texts, or by default all of them."""

    query: str
    expected: list[str]
    route: str = "local"
    earlier: str | None = None
    needed: int | None = None

    def is_met_by(self, route: str, response: str) -> bool:
        held = sum(each in response for each in self.expected)
        return route == self.route and held >= (self.needed or len(self.expected))


@dataclass
class Inputs:
    documents: dict[str, bytes] = field(default_factory=dict)
    pages: dict[str, str] = field(default_factory=dict)
    cases: dict[str, list[Case]] = field(default_factory=dict)
    leases: dict[str, dict[str, str]] = field(default_factory=dict)  # each one's amounts, by their names
    revised: list[str] = field(default_factory=list)  # the figures that only the new terms have


class Author:
    """No name comes twice, so nothing that it writes has been embedded before."""

    def __init__(self, seed: int, scale: int) -> None:
        self._chance, self._scale, self._used = random.Random(seed), scale, set[str]()

    def inputs(self) -> Inputs:
        made = Inputs()
        made.documents["depots.md"], made.cases["fact"], made.cases["follow-up"] = self._depots(20 * self._scale)
        made.documents["kit.md"], made.cases["list"] = self._kit(4 * self._scale)
        made.documents["sales.csv"], made.cases["total"] = self.sales(100 * self._scale)
        made.documents["annual-report.md"], made.cases["summary"] = self._report(10 * self._scale)
        made.pages, made.cases["web"] = self._web(10 * self._scale)
        for _ in range(2 * self._scale):
            name, amounts = self._name(), {each: str(self._chance.randint(100, 999)) for each in AMOUNTS}
            clauses = (f"## {each.capitalize()}\n\nThe {each} is {amounts[each]} euros." for each in AMOUNTS)
            made.documents[f"lease-{name}.md"] = "\n\n".join([f"# Lease of {name} House", *clauses]).encode()
            made.leases[f"lease-{name}.md"] = amounts
        made.documents[OLD_TERMS], made.documents[NEW_TERMS], made.revised = self._versions(40 * self._scale)
        return made

    def web_page(self) -> tuple[str, str]:
        """Its title and its text."""
        return f"{self._name()} yard", "\n\n".join(self._paragraph() for _ in range(30 * self._scale))

    def long_document(self) -> bytes:
        return self._sections(50 * self._scale).encode()

    def notes(self) -> dict[str, bytes]:
        return {f"note-{self._name()}.md": self._sections(2).encode() for _ in range(15 * self._scale)}

    def sales(self, count: int) -> tuple[bytes, list[Case]]:
        pick = self._chance.choice
        rows = [(f"A{row:06}", pick(_REGIONS), pick(_GOODS), self._chance.randint(10, 999)) for row in range(count)]
        text = "\n".join(["Order,Region,Product,Revenue", *(",".join(map(str, row)) for row in rows)])
        totals = {region: sum(row[3] for row in rows if row[1] == region) for region in _REGIONS[:CASES]}
        cases = [Case(f"What is the total revenue in the {each} region?", [f"{totals[each]:,}"]) for each in totals]
        return text.encode(), cases

    def _depots(self, count: int) -> tuple[bytes, list[Case], list[Case]]:
        depots = [(self._name(), self._chance.randint(10_000, 99_999), self._name()) for _ in range(count)]
        text = "\n\n".join(
            f"## {name} depot\n\nThe door code of the {name} depot is {code}. "
            f"The depot is managed by Ms {manager}. {self._sentence()}"
            for name, code, manager in depots
        )
        asked = "What is the door code of the {} depot?".format
        chosen = self._chance.sample(depots, 2 * CASES)
        facts = [Case(asked(name), [str(code)]) for name, code, _ in chosen[:CASES]]
        follow_ups = [Case("Who manages it?", [manager], earlier=asked(name)) for name, _, manager in chosen[CASES:]]
        return text.encode(), facts, follow_ups

    def _versions(self, count: int) -> tuple[bytes, bytes, list[str]]:
        """Every twentieth clause has another figure in the second."""
        old = self._sections(count).split("\n\n")
        figures = {at: str(self._chance.randint(1000, 9999)) for at in range(1, len(old), 40)}
        new = [re.sub(r"\d+", figures[at], each, count=1) if at in figures else each for at, each in enumerate(old)]
        return "\n\n".join(old).encode(), "\n\n".join(new).encode(), list(figures.values())

    def _kit(self, count: int) -> tuple[bytes, list[Case]]:
        items = [f"{self._name()} {self._chance.choice(('lamp', 'spade', 'gauge', 'flask'))}" for _ in range(count)]
        text = "# Survey kit\n\nThe survey kit contains these items:\n\n" + "\n".join(f"- {each}" for each in items)
        return text.encode(), [Case("Which items does the survey kit contain?", items)]

    def _report(self, count: int) -> tuple[bytes, list[Case]]:
        text = f"# Annual report\n\n{self._sections(count)}"
        lines = (line for line in text.splitlines() if line and not line.startswith("#"))
        sentences = [each for line in lines for each in line.removesuffix(".").split(". ")]
        return text.encode(), [Case("Summarise the annual report", sentences, needed=3)]

    def _web(self, paragraphs: int) -> tuple[dict[str, str], list[Case]]:
        pages, cases = {}, []
        for _ in range(CASES):
            name, height = self._name(), self._chance.randint(1000, 4000)
            text = [self._paragraph() for _ in range(paragraphs)]
            text.insert(paragraphs * 4 // 5, f"Mount {name} is {height} metres high.")
            pages[f"Mount {name}"] = "\n\n".join(text)
            cases.append(Case(f"How high is Mount {name}?", [str(height)], route="web"))
        return pages, cases

    def _sections(self, count: int) -> str:
        return "\n\n".join(f"## {self._name()} project\n\n{self._paragraph()}" for _ in range(count))

    def _paragraph(self) -> str:
        return " ".join(self._sentence() for _ in range(3))

    def _sentence(self) -> str:
        team, deed, goods, month = map(self._chance.choice, (_TEAMS, _DEEDS, _GOODS, _MONTHS))
        return f"{team} {deed} {self._chance.randint(12, 980)} crates of {goods} in {month}."

    def _name(self) -> str:
        name = "".join(self._chance.sample(_SYLLABLES, 3)).capitalize()
        while name in self._used:
            name += self._chance.choice(_SYLLABLES)
        self._used.add(name)
        return name
