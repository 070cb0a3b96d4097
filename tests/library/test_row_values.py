from pipeline.records import Block, Extraction, Row
from tests.library.support import write


def test_a_rows_exact_values_are_stored_with_it(open_library, monkeypatch):
    rows = [
        Row(table="Hours", columns=["Name", "Hours"], cells=["Ada", "3"], values=[None, "2.8"]),
        Row(table="Hours", columns=["Name", "Hours"], cells=["Bo", "4"]),
    ]
    extraction = Extraction([Block(" ".join(row["cells"]), kind="row", row=row) for row in rows])
    monkeypatch.setattr("pipeline.readers.isolation.run_isolated", lambda *arguments, **options: extraction)
    library = open_library()
    library.add([write("hours.csv", "Name,Hours")])
    assert [passage["row"] for passage in library.passages([1, 2])] == rows
