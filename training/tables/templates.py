"""Questions generated from templates.txt. They add sentence forms to the written ones, and are never measured on."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pipeline.language.dates import MONTHS
from pipeline.scripts import is_korean
from pipeline.tables.computing import compute
from pipeline.tables.doubts import Stop
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.sheet import Sheet
from training.files import DATA
from training.tables.labels import Case, key_of_column, plan_of

_EACH = {"en": 32, "ko": 70}  # questions a table
_THINGS = {"en": ["rows", "entries", "records", "items", "lines"], "ko": ["항목", "건", "내역", "거", "데이터"]}
_AFTER_A_VOWEL = {"은": "는", "이": "가", "을": "를", "과": "와", "이랑": "랑"}

Slots = dict[str, tuple[str, str]]  # as a label has it, and as a question does
Template = list[list[str]]  # a label with its wordings, and perhaps those of a follow-up


def cases(sheets: Mapping[tuple[str, str], Sheet]) -> Iterator[Case]:
    pick, templates = random.Random(0), _templates()
    for (library, table), sheet in sheets.items():
        language = "ko" if is_korean(" ".join(sheet.table.columns)) else "en"
        found: list[Case] = []
        for _ in range(10 * _EACH[language]):
            with suppress(LookupError, Stop):  # the table has no column of a kind that the template needs
                slots, template = _slots(sheet, language, pick), pick.choice(templates[f"questions {language}"])
                own = _filled(template, templates[f"filters {language}"], slots, pick)
                if all(compute(plan_of(label, sheet), sheet).rows for label, _ in own):
                    found.append(first := Case(library, table, *own[0], None))
                    found += [Case(library, table, *each, first) for each in own[1:] if pick.random() < 0.6]
            if len(found) >= min(_EACH[language], 2 * len(sheet.passages)):
                break
        yield from found


def _templates() -> dict[str, list[Template]]:
    found, section = defaultdict(list[Template]), ""
    for line in (DATA / "tables/templates.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            section = line[2:]
        elif line.startswith(">"):
            found[section][-1].append(line[1:].split("|"))
        else:
            found[section].append([line.split("|")])
    return found


def _filled(template: Template, filters: list[Template], slots: Slots, pick: random.Random) -> list[tuple[str, str]]:
    """{F} stands for up to two filters, and {G} for at least one. A follow-up keeps them."""
    wordings = [pick.choice(each[1:]) for each in template]
    count = pick.choice([0, 1, 1, 1, 2]) if "{F}" in wordings[0] else pick.choice([1, 1, 2]) * ("{G}" in wordings[0])
    usable = [each for (each,) in filters if set(re.findall(r"{(\w+)}", each[0])) <= slots.keys()]
    chosen = pick.choices(usable, [4 if each[0] == "@{c}={v}" else 1 for each in usable], k=count) if count else []
    columns = [each.partition("}")[0] for each in (*(one[0] for one in chosen), *template[0][0].split()[1:])]
    if len(set(columns[:count])) < count or set(columns[:count]) & set(columns[count:]):
        raise LookupError("two filters on one column")
    said = " ".join(pick.choice(each[1:]) for each in chosen)
    found = []
    for (label, *_), wording in zip(template, wordings, strict=True):
        label = " ".join([label, *(each[0] for each in chosen)]).format_map({k: v[0] for k, v in slots.items()})
        question = re.sub(r"{[FG]}", said, wording).format_map({name: each[1] for name, each in slots.items()})
        found.append((label, " ".join(re.sub(r"(.)\((은|이|을|과|이랑)\)", _with_particle, question).split())))
    return found


def _with_particle(found: re.Match[str]) -> str:
    ends_in_a_vowel = (ord(found[1]) - ord("가")) % 28 == 0
    return found[1] + (_AFTER_A_VOWEL[found[2]] if ends_in_a_vowel else found[2])


def _slots(sheet: Sheet, language: str, pick: random.Random) -> Slots:
    named = [
        each for each in sheet.columns if each.sample and not each.name.startswith("Column ") and len(each.name) < 30
    ]
    measures = [each for each in named if each.is_measure and not each.is_yes_or_no]
    kinds = {
        "m m2": measures,
        "c g": [
            each
            for each in named
            if each.holds_names and not each.is_numeric and 1 < len(each.values) < 0.6 * len(each.cells)
        ],
        "x y": [each for each in named if each not in sheet.labels],
        "l": [each for each in sheet.labels[:1] if each.names_rows],
        "d": [each for each in named if each.is_date][:1],
        "b": [each for each in named if each.is_yes_or_no],
        "t": [each for each in named if "" in each.groups],
    }
    columns = {
        slot: each
        for slots, own in kinds.items()
        for slot, each in zip(slots.split(), pick.sample(own, len(own)), strict=False)
    }
    columns |= {"u": pick.choice([each for each in measures if each is not columns.get("m2")])} if measures else {}
    slots = {slot: (key_of_column(each), each.title.lower()) for slot, each in columns.items()}
    things = pick.choice(
        [*_THINGS[language], *[sheet.subject.lower().split()[0]] * 3, *[slots.get("l", ("", ""))[1]] * 2]
    )
    slots |= {"things": ("", things), "k": (str(limit := pick.choice([2, 3, 3, 5, 5, 10])),) * 2}
    for slot, names in (("c", "v w"), ("g", "h"), ("l", "r s"), ("u", "n o"), ("d", "p q")):
        if slot in columns:
            with suppress(Stop, ValueError):
                slots |= dict(zip(names.split(), _values(columns[slot], language, pick), strict=False))
    return slots if limit < len(sheet.passages) else {name: each for name, each in slots.items() if name != "k"}


def _values(column: Column, language: str, pick: random.Random) -> list[tuple[str, str]]:
    """Two of them; numbers and periods in their order."""
    if column.is_measure:
        numbers = {float(f"{each:.2g}") for each in column.scale[:300] if 0 < each < 1e12}
        spelled = (f"{each:f}".rstrip("0").rstrip(".") for each in sorted(pick.sample(sorted(numbers), 2)))
        return [(each, each) for each in spelled]
    if column.is_date:
        length = pick.choice([1, 2, 2, 3])
        periods = {
            tuple(filter(None, each[:length])) for each in column.dates(range(len(column.cells))).values() if each[0]
        }
        has_one_year = len({each[0] for each in periods}) == 1
        return [_period(each, language, has_one_year) for each in sorted(pick.sample(sorted(periods), 2))]
    values = [each for each in column.values.values() if len(each) < 36 and not re.search(r"[;|@%$:{}]", each)]
    return [(each, pick.choice([each, each, each.lower()])) for each in pick.sample(values, 2)]


def _period(date: tuple[int, ...], language: str, has_one_year: bool) -> tuple[str, str]:
    year, month, day = (*date, 0, 0)[:3]
    if language == "ko":
        said = [f"{year}년" * (not (has_one_year and month)), f"{month}월" * bool(month), f"{day}일" * bool(day)]
    else:
        said = [str(day or ""), MONTHS[month - 1] * bool(month), str(year) * (not (has_one_year and month))]
    return "-".join(f"{each:02}" for each in date), " ".join(filter(None, said))
