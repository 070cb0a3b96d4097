"""Plans a question for some cells of the rows that it names, or a comparison of those rows."""

from pipeline.notes import note
from pipeline.tables.choosing import Chooser
from pipeline.tables.columns import Column
from pipeline.tables.dates import looks_like_a_date
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.mentions import Mention, Reading
from pipeline.tables.plan import Condition, Plan
from pipeline.tables.selecting import matching

_MOST_NAMESAKES = 4
_MOST_COLUMNS = 3  # that one name may stand for
_LONGEST_CELL = 300  # characters; the search picks the sentence from a longer one


def names_its_rows(reading: Reading, where: list[Condition]) -> bool:
    """Whether it asks for cells of rows that it names, rather than for something worked out."""
    sheet, operations = reading.sheet, {each.label for each in reading.of("operation")}
    if not where or any(each.relation != "=" for each in where) or (operations and reading.of("rows")):
        return False
    rows = matching(sheet, where, with_totals=True)
    for condition in where:
        column = sheet.column(condition.column)
        is_counted = operations and column not in sheet.labels and not reading.amounts()  # "how many by Ada"
        if column.tells_rows_apart and len(rows) <= len(condition.values) and not is_counted:
            is_a_family = len(condition.values) > 1 and not reading.of("join")  # "the heaviest Ford"
            return not (is_a_family and reading.of("operation", "order"))
    is_one_each = len(rows) == max(len(each.values) for each in where)
    is_worked_out = operations - {"sum"} or reading.of("order") if len(rows) == 1 else operations
    return is_one_each and not is_worked_out and bool(reading.of("column", "word"))


def look_up(reading: Reading, where: list[Condition], chooser: Chooser) -> Plan:
    sheet = reading.sheet
    naming = [each for each in where if sheet.column(each.column).tells_rows_apart][:1]
    checked = [sheet.column(each.column) for each in where if naming and each not in naming]
    rows = matching(sheet, where, with_totals=True)
    if not rows and all(each.holds_names for each in checked) and not reading.of("column"):
        where, rows = naming, matching(sheet, naming, with_totals=True)  # "Is Ada in Sales?"
    if not rows or not where:
        raise NotInTable("No row has all of that.")
    order, chooser.row = next(iter(reading.of("order")), None), rows[0]
    if any(each.label in ("average", "median") for each in reading.of("operation")) and len(rows) == 1:
        chooser.doubt(*reading.of("operation"))
    chooser.doubt(*reading.of("rule", "not"))
    if order and len(rows) == 1:
        chooser.doubt(order)
    if reading.of("word"):  # the "shipping" of "shipping cost" begins many names
        chooser.doubt(*(each for each in reading.of("column") if not each.exact and len(each.columns) > _MOST_COLUMNS))
    columns = [column for part in _parts(reading) for column in _columns_for(part, checked, where, chooser)]
    if not columns or any(len(each.cells[row]) > _LONGEST_CELL for each in columns for row in rows):
        raise NotInTable("It asks for no short cell.")
    chooser.vouch()
    if not any(each.cells[row] for each in columns for row in rows):
        raise Doubt(note("The cell for {column} is empty there.", column=columns[0].name))
    if len(rows) > _MOST_NAMESAKES and not reading.of("join"):
        names = ", ".join(map(sheet.label, rows[:8])) + ", …" * (len(rows) > 8)
        raise Doubt(note("Which one do you mean: {rows}?", rows=names))
    plan = Plan(table=sheet.table.id, columns=list(dict.fromkeys(each.name for each in columns))[:12], where=where)
    is_ranked = order and order.label != "either" and len(rows) > 1 and columns[0].is_measure
    return plan.model_copy(update={"order": order.label}) if order and is_ranked else plan


def _parts(reading: Reading) -> list[list[Mention]]:
    """ "Price and stock" asks for two things, and each must be found."""
    parts: list[list[Mention]] = [[]]
    for mention in reading.mentions:
        if (
            mention.kind == "join"
            and mention.label == "and"
            and any(each.kind in ("column", "word") for each in parts[-1])
        ):
            parts.append([])
        else:
            parts[-1].append(mention)
    return [part for part in parts if part is parts[0] or any(each.kind in ("column", "word") for each in part)]


def _columns_for(part: list[Mention], checked: list[Column], where: list[Condition], chooser: Chooser) -> list[Column]:
    sheet = chooser.reading.sheet
    given = {each.column for each in where} - {each.name for each in checked}
    fitting = [each for each in sheet.columns if each.name not in given and _is_of_the_kind(each, part)]
    named = list(dict.fromkeys(each.columns for each in part if each.kind == "column"))
    named = [each for each in named if each != (sheet.labels[0],)] or named
    if asked := [kept for each in named if (kept := [column for column in each if column in fitting])]:
        is_qualified = any(each.kind == "word" for each in part)
        return [
            c
            for each in asked
            for c in (each if len(each) <= _MOST_COLUMNS and not is_qualified else [chooser.narrow(each)])
        ]
    chooser.doubt(*(each for each in part if each.kind == "column" and each.columns != (sheet.labels[0],)))
    part = [each for each in chooser.reading.mentions if part[0].start <= each.start <= part[-1].start] if part else []
    quality = next((each.quality for each in part[::-1] if each.quality), "")
    if not (named or any(each.kind == "word" and each != chooser.subject for each in part)):
        label = [each for each in sheet.labels[:1] if each.name not in given]
        if (checked or label) and quality in ("", "person"):
            return checked or label  # "Who is 1009?"
        if not any(each.kind in ("asks", "operation", "order") for each in part):
            return []
    return [chooser.choose(fitting, quality, among=part)]


def _is_of_the_kind(column: Column, part: list[Mention]) -> bool:
    """ "When" is not answered by a name, nor "how many" by a yes."""
    wants = {each.label for each in part if each.kind in ("asks", "operation", "order")}
    has_digits = any(letter.isdigit() for cell in column.sample[:5] for letter in cell)
    if "date" in wants:
        return any(map(looks_like_a_date, column.sample[:5])) or (has_digits and not column.is_measure)
    if any(each.quality == "person" for each in part) and not any(each.kind in ("order", "join") for each in part):
        return not column.is_date
    return has_digits or not wants & {"count", "amount", "highest", "lowest"}
